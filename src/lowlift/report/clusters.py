"""The cells that hold the preferred spelling in each cluster of names.

They have no finding, but must change if a person picks another spelling on the page.
"""

import numpy as np
import polars as pl

from lowlift.findings import SCHEMA, locate
from lowlift.report.subject import Subject
from lowlift.table.editing import find_items

MOST_CELLS = 100_000


def preferred_name_cells(subject: Subject) -> pl.DataFrame:
    """Return the preferred names' cells as findings with no suggestion, up to `MOST_CELLS`."""
    dataset = subject.detection.analysis.respelled.dataset
    clusters = (
        subject.detection.named_cells.filter(scope="cluster").unique("pattern").sort("pattern")
    )
    items = find_items(dataset, clusters["column"].to_numpy(), clusters["suggestion"])
    sizes = dataset.supports[items]
    fits = (items >= 0) & (sizes <= MOST_CELLS / 2)
    fits &= (sizes * fits).cumsum() <= MOST_CELLS
    if not fits.any():
        return pl.DataFrame(schema=SCHEMA)
    distinct, firsts = np.unique(items[fits], return_index=True)
    rows, held = dataset.rows_with(distinct)
    cells = clusters.filter(fits)[firsts[held]].with_columns(
        row=rows, suggestion=None, effect=None, confidence=0.0, accept=False
    )
    return locate(cells, subject.source, subject.dataset, key=None)
