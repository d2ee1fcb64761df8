"""`lowlift check`."""

from dataclasses import replace
from pathlib import Path
from typing import Unpack

import lowlift
from lowlift.cli.common import OptionalOutput, running
from lowlift.cli.flags import with_flags
from lowlift.cli.summary import describe_check, show
from lowlift.cli.terminal import notice
from lowlift.options import FailOnUnseen, RulesFile, RunOptions, Table, Tolerance

VIOLATIONS = 1


def check(
    file: Table,
    /,
    *,
    rules: RulesFile,
    output: OptionalOutput = None,
    tolerance: Tolerance = "0",
    fail_on_unseen: FailOnUnseen = False,
    json: bool = False,
    **options: Unpack[RunOptions],
) -> int:
    """Test a table against stored rules. The exit status is 1 if it fails.

    Parameters
    ----------
    output
        Where to write all the violations.
    json
        Print the whole result as JSON.
    """
    with running(file, options, [output], [Path("-") if json else None], [rules]):
        result = lowlift.check(
            file, rules, tolerance=tolerance, fail_on_unseen=fail_on_unseen, **options
        )
        if output:
            result.write(output)
    notice(*result.notes)
    result = replace(result, notes=list(map(with_flags, result.notes)))
    show([result.to_json()] if json else describe_check(result), beside=[output])
    return 0 if result.passed else VIOLATIONS
