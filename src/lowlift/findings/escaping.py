"""Keeping a findings file's text exact, and never a formula, on its way through a spreadsheet.

A text that a spreadsheet would run, such as =1+1, is escaped with an apostrophe. One that it might
only reformat, such as 007, is stored as it is. A percent-encoded copy of it (a *seal*) is appended
to the finding's fingerprint, where no spreadsheet touches it.
"""

import re
from decimal import Decimal
from urllib.parse import quote

import polars as pl

from lowlift.files.export import SHEET_CELL_CHARACTERS
from lowlift.findings.code_pages import has_other_letters, is_misread

BLANK = "(blank)"
# The report's script uses this too. XlsxWriter takes a text that starts with <r> as markup.
NEEDS_ESCAPE = r"^'*(\s*[=+@]|\s*-.*[^\d.,]|[\t\r\n]|-.*\n|#[A-Z].*[A!?]$|<r>|\(blank\)$)"

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_QUANTITY = rf"(?i)^(\W|\d|{_MONTH}|[ap]m?|[etz])+$"
_SMALL_WHOLE_NUMBER = r"^(0|-?[1-9]\d{0,9})$"
_ODD_TEXT = r"(?i)[^ -~]|^ | $|^(true|false)$"
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,3})?")
_SHORT_NUMBER = re.compile(r"-?\d{1,9}([.,]\d{1,6})?")
_SHEET_DIGITS = 15


def escaped(text: pl.Expr) -> pl.Expr:
    return pl.when(text.str.contains(NEEDS_ESCAPE)).then("'" + text).otherwise(text).name.keep()


def unescaped(text: pl.Expr) -> pl.Expr:
    """Reverse `escaped`. An empty cell becomes null, and `BLANK` becomes the empty text."""
    plain = pl.when(text.str.contains(NEEDS_ESCAPE)).then(text.str.strip_prefix("'"))
    return pl.when(text == BLANK).then(pl.lit("")).when(text != "").then(plain.otherwise(text))


def seals(texts: pl.Series) -> pl.Series:
    """Return a percent-encoded copy of each text that a spreadsheet might alter, or else ""."""
    # A longer text does not fit a spreadsheet at all.
    distinct = texts.filter(texts.str.len_chars() <= SHEET_CELL_CHARACTERS).unique()
    has = distinct.str.contains
    is_quantity = has(_QUANTITY) & has(r"\d") & ~has(_SMALL_WHOLE_NUMBER)
    fragile = distinct.filter(is_quantity | has(_ODD_TEXT) | has(NEEDS_ESCAPE))
    copies = {text: quote(text, safe="") for text in fragile}
    return texts.fill_null("").replace_strict({"": ""} | copies, default="")


def is_respelling(original: str, text: str) -> bool:
    """Whether the text is what a spreadsheet makes of the original, and means the same."""
    return _meaning(original) == _meaning(text) or is_misread(original, text)


def may_be_mangled(original: str, text: str) -> bool:
    """Whether a spreadsheet, rather than a person, may have put this text for the original."""
    if re.search(NEEDS_ESCAPE, original) or not text.strip("#"):
        return True
    if has_other_letters(original, text):
        return True
    if not original.isascii() and len(original) == len(text):
        return all(
            a == b or (b.isascii() > a.isascii()) for a, b in zip(original, text, strict=True)
        )
    if not all(re.search(_QUANTITY, one) and _digits(one) for one in (original, text)):
        return False
    if _digits(original)[: _SHEET_DIGITS - 1] == _digits(text)[: _SHEET_DIGITS - 1]:
        return True
    are_short = all(_SHORT_NUMBER.fullmatch(one) for one in (original, text))
    return not are_short and re.sub(r"\d", "9", original) != re.sub(r"\d", "9", text)


def _meaning(text: str) -> Decimal | str:
    folded = text.strip().lower()
    if _NUMBER.fullmatch(folded):
        return Decimal(folded.replace(",", "."))
    return folded if folded in ("true", "false") else text.replace("\r", "")


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text).strip("0")
