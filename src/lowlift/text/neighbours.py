"""Finding the texts that are a few keystrokes apart, also where all pairs would be too many."""

from collections.abc import Iterator
from itertools import batched

import polars as pl
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from lowlift.text.edits import nearby

MOST_PAIRS = 50_000_000
LONGEST_INDEXED = 60
_TEXTS_AT_ONCE = 256


def neighbours(texts: pl.Series, others: pl.Series) -> pl.DataFrame:
    """Each `text` with an `other` that is near, and the `edits` between them.

    Beyond `MOST_PAIRS`, two texts are near only if dropping at most a letter from each makes them
    equal. That covers any one slip.
    """
    compare = _by_all_pairs if len(texts) * len(others) <= MOST_PAIRS else _by_deletions
    schema = {"text": pl.String, "other": pl.String, "edits": pl.Int64}
    return pl.concat([pl.DataFrame(schema=schema), *compare(texts, others)])


def _by_all_pairs(texts: pl.Series, others: pl.Series) -> Iterator[pl.DataFrame]:
    anchors = others.to_list() if len(texts) else []
    for batch in map(list, batched(texts, _TEXTS_AT_ONCE, strict=False)):
        first, second, edits = nearby(batch, anchors)
        yield pl.DataFrame(
            {"text": pl.Series(batch)[first], "other": others[second], "edits": edits}
        )


def _by_deletions(texts: pl.Series, others: pl.Series) -> Iterator[pl.DataFrame]:
    wanted = pl.concat(_deletions(texts.alias("text")))
    pairs = pl.concat(one.join(wanted, on="rest") for one in _deletions(others.alias("other")))
    pairs = pairs.select("text", "other").unique().filter(pl.col("text") != pl.col("other"))
    if len(pairs):
        edits = cpdist(pairs["text"].to_list(), pairs["other"].to_list(), scorer=OSA.distance)
        yield pairs.with_columns(edits=pl.Series(edits, dtype=pl.Int64))


def _deletions(texts: pl.Series) -> Iterator[pl.DataFrame]:
    """The texts with a hash of their `rest`: first whole, and then without each letter in turn."""
    text, left = pl.col(texts.name), texts.to_frame()
    yield left.with_columns(rest=text.hash())
    for at in range(LONGEST_INDEXED):
        if (left := left.filter(text.str.len_chars() > at)).is_empty():
            return
        yield left.with_columns(rest=(text.str.head(at) + text.str.slice(at + 1)).hash())
