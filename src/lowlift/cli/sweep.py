"""`lowlift sweep`."""

from typing import Annotated, Unpack

from cyclopts import Parameter

import lowlift
from lowlift.cli.common import Format, running
from lowlift.cli.terminal import aligned
from lowlift.options import DEFAULT_TAUS, MaxSize, RunOptions, Table


def sweep(
    file: Table,
    /,
    *,
    tau: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    max_size: MaxSize = None,
    format: Format = "table",
    **options: Unpack[RunOptions],
) -> None:
    """Show how many itemsets and dirty rows each of several thresholds gives.

    Parameters
    ----------
    tau
        The thresholds. By default seven, from 0.001 to 0.1.
    format
        How to print the counts.
    """
    with running(file, options):
        counts = lowlift.sweep(file, tau or DEFAULT_TAUS, max_size=max_size, **options)
    if format == "table":
        rows = [[f"{number:,}" for number in row] for row in counts.iter_rows()]
        header = ["tau", "itemsets", "dirty rows", "most rows an itemset"]
        print(*aligned([header, *rows], right=range(1, 4)), sep="\n")
    else:
        print(counts.write_csv() if format == "csv" else counts.write_ndjson(), end="")
