"""Keeping every detector from doubting the spelling of a value that a reference has."""

import numpy as np
import polars as pl

from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.patterns import Pattern
from lowlift.findings.topics import IS_ABOUT_VALUE
from lowlift.scanning.stages import IS_TAUGHT, IS_VIOLATION
from lowlift.text.loose import loose


def without_vouched(
    patterns: list[Pattern], cells: pl.DataFrame, table: ProfiledTable
) -> pl.DataFrame:
    """Drop the candidates that doubt a valid value in itself, and not for the row that it is in.

    Its case, accents or spaces may still be mended, unless it is spelt just as in the reference.
    """
    if not table.references:
        return cells
    kinds = pl.Series([one.kind for one in patterns]).gather(cells["pattern"])
    doubts = cells.with_columns(kind=kinds).with_row_index("at")
    doubts = doubts.filter(IS_ABOUT_VALUE, ~IS_TAUGHT, ~IS_VIOLATION)
    is_kept, value = np.ones(len(cells), np.bool_), pl.col("value")
    for reference in table.references:
        for name, valid in zip(reference.column_names, reference.valid.spellings, strict=True):
            if (own := doubts.filter(column=(at := table.dataset.position(name)))).is_empty():
                continue
            dataset, texts = table.dataset, table.columns[at].texts
            codes = dataset.column_items(own["row"].to_numpy(), at) - dataset.offsets[at]
            is_other = loose(pl.col("suggestion")).ne_missing(loose(value))
            vouched = own.with_columns(value=texts[codes]).filter(
                loose(value).is_in(valid["key"].implode()),
                is_other | value.is_in(valid["text"].implode()),
            )
            is_kept[vouched["at"].to_numpy()] = False
    return cells.filter(is_kept)
