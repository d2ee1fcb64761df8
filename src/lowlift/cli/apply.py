"""`lowlift apply`."""

from pathlib import Path
from typing import Unpack

import lowlift
from lowlift.cli.common import Output, Overwrite, running
from lowlift.cli.summary import describe_changed, describe_created, describe_steps, show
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
    """Make exactly the changes of a recipe, or those that findings accept, or take them back.

    Parameters
    ----------
    output
        Where to write the changed table.
    changes
        Where to write the log of changes.
    """
    with running(file, options, [output, changes], other_inputs=[findings, rules]):
        result = lowlift.apply(file, findings, undo=undo, rules=rules, tau=tau, key=key, **options)
        created = [] if undo else describe_created(result)
        result.write(output, changes, overwrite=overwrite)
    notice(*result.notes)
    if not undo:
        done = describe_changed(result)
    elif result._restored:
        done = "Restored the table"
    else:
        done = f"Restored {counted(len(result.changes), 'cell')}"
    steps = describe_steps(result.done, is_applied=True)
    show([*steps, *created, f"{done} and wrote {output}."], beside=[output, changes])
