"""Truth values, as words or letters."""

import polars as pl

from lowlift.domains.cells import Cells

_WORDS = {"true": "true", "false": "false", "yes": "true", "no": "false"}
_LETTERS = ({"y": "true", "n": "false"}, {"t": "true", "f": "false"})
MOST_VALUES = 20
TRUTHS_SHARE = 0.95  # With more cells that say Maybe, that is a third answer.


def read_truths(cells: Cells) -> pl.Series | None:
    """Each value as true, false or null; or None if the column holds something else.

    Without its opposite, F may be a sex, N a direction and NO a country.
    """
    if len(cells.values) > MOST_VALUES:
        return None
    texts = cells.values.str.to_lowercase()
    seen = set(texts)
    meanings = dict(_WORDS) if seen & (_WORDS.keys() - {"no"}) else {}
    for letters in _LETTERS:
        if meanings or letters.keys() <= seen:
            meanings |= letters
    truths = texts.replace_strict(meanings, default=None, return_dtype=pl.String)
    read = cells.counts[truths.is_not_null().to_numpy()].sum()
    return truths if read >= TRUTHS_SHARE * cells.rows else None
