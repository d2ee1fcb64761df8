"""`lowlift apply`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import lowlift
from lowlift.cli.common import (
    DEFAULTS,
    Common,
    File,
    Output,
    refuse_overwriting,
)
from lowlift.cli.summary import describe_created, show
from lowlift.cli.terminal import notice
from lowlift.phrases import counted


def apply(
    file: File,
    findings: Annotated[Path, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    output: Output,
    undo: bool = False,
    changes: Path | None = None,
    key: str | None = None,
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
    key
        The column that names a row, in a database's table with no primary key.
    rules
        Also report the combinations in this rules file that the changes create.
    tau
        The highest lift at which a created combination is reported. By default as for scan.
    """
    with common.running(file, output, changes, tables=[output, changes]) as options:
        refuse_overwriting([findings, rules], [output, changes])
        result = lowlift.apply(file, findings, undo=undo, rules=rules, tau=tau, key=key, **options)
        created = [] if undo else describe_created(result)
        result.write(output, changes)
    notice(*result.notes)
    cells = counted(len(result.changes), "cell")
    done = f"{'Restored' if undo else 'Changed'} {cells} and wrote {output}."
    show([*created, done], beside=[output, changes])
