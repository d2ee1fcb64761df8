"""A text's *loose key*: what is left without letter case, accents, spaces and punctuation."""

import re
from functools import cache

import polars as pl

from lowlift.sql_text import sql

_SPACES = " \t\n\r\u00a0"
_MARKS = ".,:;'\"`()/\\_-\u00b4\u2018\u2019\u201c\u201d\u2013\u2014"
# A number keeps its sign and its decimal mark.
_IDLE = rf"(^-[0-9]|[.,][0-9])|[\u0300-\u036f{re.escape(_MARKS)}{_SPACES}]"
_UNMARKED = dict(zip("øłđð\u0131ßæœ", [*"olddi", "ss", "ae", "oe"], strict=True))
_LATIN_LETTERS = "".join(filter(str.isalpha, map(chr, range(0xC0, 0x180))))


def loose(text: pl.Expr) -> pl.Expr:
    plain = text.str.strip_chars(_SPACES).str.to_lowercase().str.normalize("NFD")
    return plain.str.replace_all(_IDLE, "$1").str.replace_many(_UNMARKED)


def loose_keys(texts: pl.Series) -> pl.Series:
    return pl.DataFrame({"text": texts}).select(loose(pl.col("text"))).to_series()


def loose_sql(texts: str) -> str:
    """WITH RECURSIVE clauses that give `lowlift_keys`: each trimmed `spelt` with its `loose` key.

    `texts` is a query with the one column `spelt`. The databases share no function for accents, so
    this takes one character at a time.
    """
    return (
        "lowlift_letters (spelt, rest, loose) AS ("
        f"SELECT spelt, spelt, CAST('' AS TEXT) FROM ({texts}) AS texts UNION ALL "
        f"SELECT spelt, substr(rest, 2), loose || {_first_letter_sql()} "
        "FROM lowlift_letters WHERE rest <> ''),\n    "
        "lowlift_keys AS MATERIALIZED (SELECT spelt, loose FROM lowlift_letters WHERE rest = '')"
    )


@cache
def _first_letter_sql() -> str:
    first = "substr(rest, 1, 1)"
    meant = {"": _SPACES + _MARKS}
    for letter, key in zip(_LATIN_LETTERS, loose_keys(pl.Series([*_LATIN_LETTERS])), strict=True):
        meant[key] = meant.get(key, "") + letter
    is_of_number = sql(
        t"({first:sql} IN ('.', ',') OR ({first:sql} = '-' AND rest = spelt)) "
        t"AND substr(rest, 2, 1) IN ({list('0123456789')})"
    )
    cases = (sql(t"WHEN trim({first:sql}, {some}) = '' THEN {key}") for key, some in meant.items())
    return f"CASE WHEN {is_of_number} THEN {first} {' '.join(cases)} ELSE lower({first}) END"
