"""`lowlift check`."""

from pathlib import Path

import lowlift
from lowlift.cli.common import (
    DEFAULTS,
    Common,
    File,
    OptionalOutput,
    refuse_overwriting,
)
from lowlift.cli.summary import describe_check, show
from lowlift.cli.terminal import notice

VIOLATIONS = 1


def check(
    file: File, /, *, rules: Path, output: OptionalOutput = None, common: Common = DEFAULTS
) -> int:
    """Test a table against stored rules. The exit status is 1 if any row breaks them.

    Parameters
    ----------
    rules
        A rules file from scan --save-rules.
    output
        Where to write all the violations.
    """
    with common.running(file, output) as options:
        refuse_overwriting([rules], [output])
        result = lowlift.check(file, rules, **options)
        if output:
            result.write(output)
    notice(*result.notes)
    show(describe_check(result), beside=[output])
    return 0 if result.passed else VIOLATIONS
