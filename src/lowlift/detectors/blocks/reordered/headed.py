"""An appended export that has brought its own header, which tells where its cells belong."""

import numpy as np
import polars as pl

from lowlift.detectors.blocks.reordered.block import Reordered
from lowlift.detectors.candidates import Candidates
from lowlift.evidence.profiled import ProfiledTable
from lowlift.scoring.verdicts import Verdict

MOST_HEADERS = 200


def find_rows_under_other_header(table: ProfiledTable) -> Candidates:
    """Find the rows between a header in another order and the next header."""
    dataset, headers = table.dataset, _headers(table)
    rows, found = list(headers), []
    for row, end in zip(rows, [*rows[1:], dataset.height], strict=False):
        if homes := {at: home for at, home in enumerate(headers[row]) if at != home}:
            block = Reordered(np.arange(row + 1, end), homes)
            fault = "the row repeats the header in another order"
            found += [
                block.candidates(table, "below a second header", Verdict.PLAIN),
                Candidates.of_rows(np.array([row]), "misplaced", fault, Verdict.PLAIN),
            ]
    return Candidates.concatenate(found)


def _headers(table: ProfiledTable) -> dict[int, list[int]]:
    """The rows that hold all the columns' names, with the column that each of their cells names."""
    dataset = table.dataset
    names = [name.strip().lower() for name in dataset.names]
    at = int(np.argmin(list(map(len, dataset.counts))))
    codes = np.flatnonzero(_as_names(dataset.values[at]).is_in(names).to_numpy())
    # In a table of rankings, every row holds the names in some order.
    if not 0 < dataset.counts[at][codes].sum() <= min(MOST_HEADERS, dataset.height / 5):
        return {}
    rows, _ = dataset.rows_with((codes + dataset.offsets[at]).astype(np.int32))
    texts = _as_names(dataset.texts_of(dataset.take(rows).ravel())).to_numpy()
    return {
        int(row): [names.index(text) for text in own]
        for row, own in zip(rows, texts.reshape(len(rows), -1), strict=True)
        if len(set(own) & set(names)) == len(names)
    }


def _as_names(texts: pl.Series) -> pl.Series:
    return texts.str.strip_chars(" \ufeff").str.to_lowercase()
