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
    file: File,
    /,
    *,
    rules: Path,
    output: OptionalOutput = None,
    tolerance: str = "0",
    fail_on_unseen: bool = False,
    json: bool = False,
    common: Common = DEFAULTS,
) -> int:
    """Test a table against stored rules. The exit status is 1 if too many rows break them.

    Parameters
    ----------
    rules
        A rules file from scan --save-rules.
    output
        Where to write all the violations.
    tolerance
        How many rows may break the rules: a number, or a percentage such as 0.1%.
    fail_on_unseen
        Also fail on a value that the learned table did not have.
    json
        Print the whole result as JSON.
    """
    with common.running(file, output, Path("-") if json else None) as options:
        refuse_overwriting([rules], [output])
        result = lowlift.check(
            file, rules, tolerance=tolerance, fail_on_unseen=fail_on_unseen, **options
        )
        if output:
            result.write(output)
    notice(*result.notes)
    show([result.to_json()] if json else describe_check(result), beside=[output])
    return 0 if result.passed else VIOLATIONS
