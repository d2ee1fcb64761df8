"""`lowlift apply`."""

from pathlib import Path
from typing import Unpack

import lowlift
from lowlift.cli.common import Output, Overwrite, running
from lowlift.cli.summary import describe_created, show
from lowlift.cli.terminal import notice
from lowlift.options import Findings, RowKey, RunOptions, Table, Undo, WatchedRules, WatchedTau
from lowlift.phrases import counted


def apply(
    file: Table,
    findings: Findings,
    /,
    *,
    output: Output,
    undo: Undo = False,
    changes: Path | None = None,
    key: RowKey = None,
    rules: WatchedRules = None,
    tau: WatchedTau = None,
    overwrite: Overwrite = False,
    **options: Unpack[RunOptions],
) -> None:
    """Make exactly the changes that a findings table accepts, or take them back.

    Parameters
    ----------
    output
        Where to write the changed table.
    changes
        Where to write the log of changed cells.
    """
    with running(file, options, [output, changes], other_inputs=[findings, rules]):
        result = lowlift.apply(file, findings, undo=undo, rules=rules, tau=tau, key=key, **options)
        created = [] if undo else describe_created(result)
        result.write(output, changes, overwrite=overwrite)
    notice(*result.notes)
    cells = counted(len(result.changes), "cell")
    done = f"{'Restored' if undo else 'Changed'} {cells} and wrote {output}."
    show([*created, done], beside=[output, changes])
