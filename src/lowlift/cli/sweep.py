"""`lowlift sweep`."""

from typing import Annotated

from cyclopts import Parameter

import lowlift
from lowlift.cli.common import DEFAULTS, Common, File, Format
from lowlift.cli.terminal import aligned
from lowlift.options import DEFAULT_TAUS


def sweep(
    file: File,
    /,
    *,
    tau: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    max_size: int | None = None,
    format: Format = "table",
    common: Common = DEFAULTS,
) -> None:
    """Show how many itemsets and dirty rows each of several thresholds gives.

    Parameters
    ----------
    tau
        The thresholds. By default seven, from 0.001 to 0.1.
    max_size
        The most values in an itemset.
    format
        How to print the counts.
    """
    with common.running(file) as options:
        counts = lowlift.sweep(file, tau or DEFAULT_TAUS, max_size=max_size, **options)
    if format == "table":
        rows = [[f"{number:,}" for number in row] for row in counts.iter_rows()]
        header = ["tau", "itemsets", "dirty rows", "most rows an itemset"]
        print(*aligned([header, *rows], right=range(1, 4)), sep="\n")
    else:
        print(counts.write_csv() if format == "csv" else counts.write_ndjson(), end="")
