"""The commands that use findings and rules: apply, check and export."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

import lowlift
from lowlift.cli.common import DEFAULTS, Common, File, Output
from lowlift.cli.summary import describe_check, describe_created, show
from lowlift.cli.terminal import notice
from lowlift.phrases import counted

VIOLATIONS = 1

OptionalOutput = Annotated[
    Path | None, Parameter(name=["--output", "-o"], allow_leading_hyphen=True)
]


def apply(
    file: File,
    findings: Annotated[Path, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    output: Output,
    undo: bool = False,
    changes: Path | None = None,
    rules: Path | None = None,
    tau: str | None = None,
    common: Common = DEFAULTS,
) -> None:
    """Make exactly the changes that a findings table accepts, or take them back.

    Parameters
    ----------
    findings
        Reviewed findings, or a log of changes.
    output
        Where to write the changed table.
    undo
        Take the changes back: FILE is the table that has them.
    changes
        Where to write the log of changed cells.
    rules
        Also report the combinations in this rules file that the changes create.
    tau
        The highest lift at which a created combination is reported. By default as for scan.
    """
    with common.running(file, output, changes) as options:
        refuse_overwriting([findings, rules], [output, changes])
        result = lowlift.apply(file, findings, undo=undo, rules=rules, tau=tau, **options)
        created = [] if undo else describe_created(result)
        result.write(output, changes)
    notice(*result.notes)
    cells = counted(len(result.changes), "cell")
    done = f"{'Restored' if undo else 'Changed'} {cells} and wrote {output}."
    show([*created, done], beside=[output, changes])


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


def export(
    rules: Path,
    /,
    *,
    to: Literal["sql", "holoclean"],
    table: str = "data",
    output: OptionalOutput = None,
) -> None:
    """Give stored rules as an SQL query, or as denial constraints for HoloClean.

    Parameters
    ----------
    rules
        A rules file from scan --save-rules.
    to
        The language.
    table
        The table that the query reads.
    output
        Where to write, in place of standard output.
    """
    from lowlift.files import atomic_output

    refuse_overwriting([rules], [output])
    exported = lowlift.export(rules, to, table=table)
    with atomic_output(output or "-") as temporary:
        temporary.write_bytes(exported.encode())
    notice(*exported.notes)


def refuse_overwriting(inputs: list[Path | None], outputs: list[Path | None]) -> None:
    from lowlift.files import check_outputs  # Loads Polars.

    check_outputs(inputs, outputs)
