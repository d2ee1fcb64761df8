"""`lowlift repair`."""

from pathlib import Path
from typing import Annotated, Literal

import lowlift
from lowlift.cli.common import DEFAULTS, RESEARCH, Common, File, Output, named_numbers
from lowlift.cli.terminal import notice, some_rows
from lowlift.options import SafetyName, SimilarityName
from lowlift.phrases import counted


def repair(
    file: File,
    /,
    *,
    tau: str,
    output: Output,
    changes: Path | None = None,
    key: str | None = None,
    max_size: int | None = None,
    safety: Annotated[SafetyName, RESEARCH] = "exact",
    block_size: Annotated[int | Literal["all"] | None, RESEARCH] = None,
    similarity: Annotated[SimilarityName, RESEARCH] = "lin",
    weight: Annotated[list[str] | None, RESEARCH] = None,
    common: Common = DEFAULTS,
) -> None:
    """Repair the rows that hold forbidden itemsets, and create no new ones.

    Parameters
    ----------
    tau
        The highest lift (rows seen over rows expected) that is forbidden, above 0 and below 1.
    output
        Where to write the repaired table.
    changes
        Where to write the log of changed cells.
    key
        The column that names a row, in a database's table with no primary key.
    max_size
        The most values in an itemset.
    safety
        The test that a repair must pass.
    block_size
        Rows a block, for the paper's test: a number or `all`. By default 1/(2 tau).
    similarity
        How the nearest donor is measured.
    weight
        A column's weight in the similarity, as COLUMN=NUMBER. May be repeated.
    """
    with common.running(file, output, changes, tables=[output, changes]) as options:
        result = lowlift.repair(
            file,
            tau,
            max_size=max_size,
            key=key,
            safety=safety,
            block_size=block_size,
            similarity=similarity,
            weights=named_numbers(weight, "--weight"),
            **options,
        )
        result.write(output, changes)
    rows, left = result.changes["row"].n_unique(), result.unrepaired
    cells = counted(len(result.changes), "cell")
    notice(*result.notes, f"Changed {cells} in {counted(rows, 'row')}; wrote {output}.")
    listed = f": {some_rows(left, len(left))}" if left else ""
    notice(f"{counted(len(left), 'row')} left unrepaired{listed}.")
