"""`lowlift repair`."""

from pathlib import Path
from typing import Unpack

import lowlift
from lowlift.cli.common import Output, Overwrite, running
from lowlift.cli.terminal import notice, some_rows
from lowlift.options import (
    BlockSize,
    MaxSize,
    RequiredTau,
    RowKey,
    RunOptions,
    Safety,
    Similarity,
    Table,
    Weights,
)
from lowlift.phrases import counted


def repair(
    file: Table,
    /,
    *,
    tau: RequiredTau,
    output: Output,
    changes: Path | None = None,
    key: RowKey = None,
    max_size: MaxSize = None,
    safety: Safety = "exact",
    block_size: BlockSize = None,
    similarity: Similarity = "lin",
    weights: Weights = None,
    overwrite: Overwrite = False,
    **options: Unpack[RunOptions],
) -> None:
    """Repair the rows that hold forbidden itemsets, and create no new ones.

    Parameters
    ----------
    output
        Where to write the repaired table.
    changes
        Where to write the log of changed cells.
    """
    with running(file, options, [output, changes]):
        result = lowlift.repair(
            file,
            tau,
            max_size=max_size,
            key=key,
            safety=safety,
            block_size=block_size,
            similarity=similarity,
            weights=weights,
            **options,
        )
        result.write(output, changes, overwrite=overwrite)
    rows, left = result.changes["row"].n_unique(), result.unrepaired
    cells = counted(len(result.changes), "cell")
    notice(*result.notes, f"Changed {cells} in {counted(rows, 'row')}; wrote {output}.")
    listed = f": {some_rows(left, len(left))}" if left else ""
    notice(f"{counted(len(left), 'row')} left unrepaired{listed}.")
