"""The valid values that a text could stand for, judged by the text alone.

Each function gives frames of a `text`, an `other` key that is valid, and the `points` for it: 2 if
the text leaves little doubt, and 1 for a hint. Fewer `edits` make a better reading.
"""

from collections.abc import Iterator

import polars as pl
lazy import ftfy

from lowlift.text.loose import loose
from lowlift.text.neighbours import neighbours

LETTERS_FOR_A_SLIP, LETTERS_FOR_A_HINT = 8, 4  # for each edit
MOST_WORDS = 6
MOST_INITIALS = 5
SHORTEST_PART = 4  # letters
MOST_COMPLETIONS = 200
READINGS = pl.Schema(
    {
        "text": pl.String,
        "other": pl.String,
        "points": pl.Int64,
        "edits": pl.Int64,
        "rest": pl.String,  # the key of what follows the value in the text
        "clue": pl.String,
    }
)

_SEPARATOR = r"\s*(?:[/\\,;()|]|\s-|-\s)\s*"
_WORD = r"[^\s/\\,;()|-]+"
_FIRST_WORD = r"^(\pL)\pL*[. ]+"
_LAST_RESORT = MOST_WORDS + 2  # edits, which put a reading after all parts
_TEXT, _KEY, _OTHER = pl.col("text"), pl.col("key"), pl.col("other")


def readings_of(texts: pl.Series, valid: pl.DataFrame) -> pl.DataFrame:
    """`valid` has each `text` of the reference's column with its `key`."""
    own = pl.DataFrame({"text": texts.unique()}).with_columns(key=loose(_TEXT))
    valid = valid.drop_nulls().rename({"key": "other"})
    found = [READINGS.to_frame()]
    if len(own):
        found += [*_slips(own, valid), *_parts(own, valid), *_shortenings(own, valid)]
        repairs = pl.concat(_repairs(own, valid), how="diagonal")
        found.append(repairs.with_columns(points=2, edits=0, clue=pl.lit("spelling")))
    return pl.concat(found, how="diagonal_relaxed")[READINGS.names()].cast(READINGS)


def _slips(own: pl.DataFrame, valid: pl.DataFrame) -> Iterator[pl.DataFrame]:
    near = neighbours(own["key"].unique(), valid["other"].unique()).rename({"text": "key"})
    letters = pl.max_horizontal(_KEY.str.len_chars(), _OTHER.str.len_chars()) / pl.col("edits")
    has_same_digits = _KEY.str.replace_all(r"\D", "") == _OTHER.str.replace_all(r"\D", "")
    loses_a_word = loose(_TEXT.str.replace(_FIRST_WORD, "")) == _OTHER
    yield own.join(near.filter(letters >= LETTERS_FOR_A_HINT), on="key").with_columns(
        points=1 + ((letters >= LETTERS_FOR_A_SLIP) & has_same_digits & ~loses_a_word),
        clue=pl.when(has_same_digits).then(pl.lit("spelling")).otherwise(pl.lit("digits")),
    )


def _repairs(own: pl.DataFrame, valid: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Values that a program has damaged: by dropping zeros, or by a wrong encoding."""
    padded = valid.filter(_OTHER.str.contains(r"^0\d+$"))
    yield own.join(padded.select("other", key=_OTHER.str.strip_chars_start("0")), on="key")
    if len(odd := own.filter(_TEXT.str.contains(r"[^\x00-\x7f]{2}"))):
        decoded = odd.with_columns(
            other=loose(pl.lit(pl.Series(map(ftfy.fix_encoding, odd["text"]))))
        )
        yield decoded.join(valid, on="other", how="semi")


def _parts(own: pl.DataFrame, valid: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Values with more beside them: the first words of a text, or a later piece of it."""
    pieces = _TEXT.str.replace_all(_SEPARATOR, "|").str.split("|")
    cuts = [own.select("text", part=pieces.list.slice(1), edits=MOST_WORDS + 1).explode("part")]
    for words in range(1, MOST_WORDS + 1):
        cut = _TEXT.str.extract_groups(
            rf"^((?:[^\w]*{_WORD}\b){{{words}}})[\s/\\,;(|-]+([^/,;(]+)"
        ).struct
        cuts.append(
            own.select("text", part=cut[0], edits=MOST_WORDS - words + 1, rest=loose(cut[1]))
        )
    parts = pl.concat(cuts, how="diagonal").with_columns(other=loose(pl.col("part")))
    yield parts.join(valid, on="other", how="semi").with_columns(points=1, clue=pl.lit("part"))


def _shortenings(own: pl.DataFrame, valid: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Values of several words, of which the text is a short form."""
    long = valid.filter(_TEXT.str.contains(r"\S\s+\S"))

    def matching(form: pl.Expr, wanted: pl.DataFrame) -> pl.DataFrame:
        found = long.head(len(long) if len(wanted) else 0).select("other", key=loose(form))
        found = found.join(wanted, on="key").filter(pl.len().over("text") <= MOST_COMPLETIONS)
        return found.with_columns(points=1, edits=_LAST_RESORT, clue=pl.lit("short"))

    added = _OTHER.str.len_chars() - _KEY.str.len_chars()
    for words in (r"^\S+", r"^\S+\s+\S+", r"\S+$", r"\S+\s+\S+$"):
        wanted = own.filter(_KEY.str.len_chars() >= SHORTEST_PART)
        yield matching(_TEXT.str.extract(words, 0), wanted).with_columns(pl.col("edits") + added)
    initials = _TEXT.str.replace_all(r"\b\p{Ll}{1,3}\b", "").str.replace_all(r"\B\w", "")
    yield matching(initials, own.filter(_KEY.str.len_chars().is_between(2, MOST_INITIALS)))
    # St Paul is Saint Paul, and N. Bay is North Bay.
    clipped = _TEXT.str.replace(_FIRST_WORD, "$1")
    wanted = own.filter(_TEXT.str.contains(r"^\pL{1,2}[. ]")).with_columns(key=loose(clipped))
    yield matching(clipped, wanted).with_columns(points=2, edits=0)
