"""Texts without what may not matter in them: spaces, letter case, punctuation or accents."""

import re
import unicodedata

import polars as pl

from lowlift.arrays import Flags
from lowlift.table.encoding import are_repeated

# The letters that Unicode does not take apart into a base and a mark.
_UNMARKED = str.maketrans("øØłŁđĐðÐ\u0131", "oOlLdDdDi")


def spaced(text: pl.Expr) -> pl.Expr:
    # Single spaces are passed over, since to replace them all is slow in a long text.
    return text.str.replace_all(r"[\s\p{Cf}]{2,}|[\s\p{Cf}--[ ]]", " ").str.strip_chars()


def folded(text: pl.Expr) -> pl.Expr:
    """The text without letter case or stray spaces."""
    return spaced(text).str.to_lowercase()


def unpunctuated(text: pl.Expr) -> pl.Expr:
    """The folded text without the punctuation of names. Marks beside digits have a meaning."""
    bare = folded(text.str.replace_all("[.,]", ""))
    return pl.when(text.str.contains(r"\d")).then(folded(text)).otherwise(bare)


def have_twins(texts: pl.Series) -> Flags:
    """Whether each text occurs again. A hash collision, which is very unlikely, counts too."""
    return are_repeated(texts.hash().to_numpy())


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    decomposed = unicodedata.normalize("NFD", text.translate(_UNMARKED))
    return "".join(letter for letter in decomposed if not "\u0300" <= letter <= "\u036f")


def are_spelt_alike(*texts: str) -> bool:
    """Whether they differ only in case, spaces, or punctuation that stands beside no digit."""
    return len({re.sub(r"\s|(?<!\d)[.,'’-](?!\d)", "", text.lower()) for text in texts}) == 1
