"""The one grammar of numbers. In `-$1,234.5M` or `(12 kg)`, a number has these parts, in order:

| Part | Examples |
|---|---|
| a sign or an opening bracket, before or after the prefix | `-`, `(` |
| a prefix | `$`, `US$`, `EUR` |
| digits | `1234.5`, `1.234,5`, `12,34,567`, `1e6` |
| a multiple | `K`, `million` |
| a suffix | `kg`, `%`, `€` |

`read` takes one text apart, whatever its unit. A `Grammar` parses a whole column in one unit. The
patterns suit both Python and Polars.
"""

import re
from collections.abc import Collection, Iterable
from decimal import Decimal
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Floats
from lowlift.text.searching import contains

type DecimalMark = Literal[".", ","]
type Extra = Literal["brackets", "lakhs", "multiples", "typographic"]
"""What a column may have beyond plain numbers: (12.50), 12,34,567, 19M, or a typeset minus."""

DECIMAL_MARKS: tuple[DecimalMark, ...] = (".", ",")
EXTRAS: tuple[Extra, ...] = ("brackets", "lakhs", "multiples", "typographic")
SPACES = " \u00a0\u202f"
TYPESET_MINUS, TYPESET_APOSTROPHE = "\u2212", "\u2019"
CURRENCY_SIGNS = "$¢£¥€₹₩₽₺₪₫₱₦฿₴"
MULTIPLES = {  # with their powers of ten
    **dict.fromkeys(["k", "K", "thousand"], 3),
    **dict.fromkeys(["lakh", "lakhs", "Lakh", "Lakhs"], 5),
    **dict.fromkeys(["m", "M", "MM", "mn", "million", "Million"], 6),
    **dict.fromkeys(["cr", "Cr", "crore", "crores", "Crore"], 7),
    **dict.fromkeys(["b", "B", "bn", "billion", "Billion"], 9),
    **dict.fromkeys(["tn", "trillion", "Trillion"], 12),
}
PLAIN = r"-?(?:\d+|\d*\.\d+)"
"""A number as a program writes it."""
WITHIN_TEXT = r"(?:\B-)?(?:\d+|\B\.\d+)(?:[.,]\d+)*"
"""Finds a number in a longer text, and never a mere part of it, whichever its decimal mark."""

_GAP = f"[{SPACES}]*"
_EXPONENT = "[eE][-+]?[0-9]+"
_PREFIX = rf"[A-Z]{{0,2}}[{CURRENCY_SIGNS}]|[A-Z]{{3}}|Rs\.?"
_WORD = r"[^\W\d_]{1,12}"
_SUFFIX = rf"(?:{_WORD}\.?|[%‰{CURRENCY_SIGNS}]|°[CF]?)(?:/{_WORD})?"


def any_of(choices: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(pl.escape_regex, choices))})"


def grouped_pattern(marks: str) -> str:
    """A pattern for whole numbers with one of the marks between their thousands."""
    return f"[1-9][0-9]{{0,2}}(?:[{marks}][0-9]{{3}})+"


def grouped(whole: str, mark: str, in_lakhs: bool = False) -> str:
    """Put the mark between the thousands of a whole number, or between its lakhs and crores."""
    groups = r"(\d\d)*\d{3}" if in_lakhs else r"(\d{3})+"
    return re.sub(rf"(?<=\d)(?={groups}$)", mark, whole)


class Grammar(NamedTuple):
    """The numbers that one column may hold. Each must have the prefix and the suffix."""

    decimal_mark: DecimalMark = "."
    extras: Collection[Extra] = ()
    prefix: str = ""
    suffix: str = ""

    @property
    def group_marks(self) -> str:
        other_mark = "," if self.decimal_mark == "." else "."
        return f"{SPACES}'{other_mark}" + TYPESET_APOSTROPHE * ("typographic" in self.extras)

    @property
    def signs(self) -> str:
        return "-+" + TYPESET_MINUS * ("typographic" in self.extras)

    @property
    def has_lakhs(self) -> bool:
        return "lakhs" in self.extras and self.decimal_mark == "."

    def digits_pattern(self, exponent: str = f"(?:{_EXPONENT})?") -> str:
        mark = f"[{self.decimal_mark}]"
        groups = grouped_pattern(self.group_marks)
        groups += "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" * self.has_lakhs
        ungrouped = f"[0-9]+(?:{mark}[0-9]*)?|{mark}[0-9]+"
        return f"(?:(?:{groups})(?:{mark}[0-9]+)?|(?:{ungrouped}){exponent})"

    @property
    def pattern(self) -> str:
        body = self.digits_pattern()
        if "multiples" in self.extras:
            body = f"(?:{body}|{self.digits_pattern(exponent='')}{_GAP}{any_of(MULTIPLES)})"
        body += self.suffix and _GAP + pl.escape_regex(self.suffix)
        prefix = self.prefix and pl.escape_regex(self.prefix) + _GAP
        ends = [(f"[{self.signs}]?", ""), *[(r"\(", r"\)")] * ("brackets" in self.extras)]
        choices = (f"(?:{sign}{prefix}|{prefix}{sign}){body}{close}" for sign, close in ends)
        return f"^(?:{'|'.join(choices)})$"

    def parse(self, texts: pl.Series) -> Floats:
        """Each text as a number; NaN where it does not fit."""
        texts = texts.str.strip_chars()
        has_unit = self.prefix or self.suffix
        numbers = np.full(len(texts), np.nan) if has_unit else self._parse_ungrouped(texts)
        # Most columns have nothing left for the slower way.
        if len(rest := np.flatnonzero(np.isnan(numbers))):
            rest = rest[np.flatnonzero(contains(texts[rest], self.pattern).to_numpy())]
        if len(rest):
            numbers[rest] = self._parse_fitting(texts[rest])
        return numbers

    def _parse_ungrouped(self, texts: pl.Series) -> Floats:
        if self.decimal_mark == ",":
            texts = texts.str.replace(".", "x", literal=True).str.replace(",", ".", literal=True)
        numbers = texts.cast(pl.Float64, strict=False).to_numpy()
        return np.where(np.isfinite(numbers), numbers, np.nan)

    def _parse_fitting(self, texts: pl.Series) -> Floats:
        if self.prefix:
            texts = texts.str.replace(self.prefix, "", literal=True).str.strip_chars_start()
        is_negative = contains(texts, f"^[-({TYPESET_MINUS}]").to_numpy()
        digits = texts.str.strip_chars(f"(){SPACES}{self.signs}").str.strip_suffix(self.suffix)
        digits = digits.str.replace_many(list(self.group_marks), [""])
        if "multiples" in self.extras:  # As an exponent, since 1.1 * 1e6 is not quite 1.1e6.
            exponents = [f"e{power}" for power in MULTIPLES.values()]
            multiples = digits.str.extract(r"(\pL+)$").fill_null("")
            digits = digits.str.replace(r"\pL+$", "") + multiples.replace(
                list(MULTIPLES), exponents
            )
        numbers = self._parse_ungrouped(digits)
        return np.where(is_negative, -numbers, numbers)


class Reading(NamedTuple):
    """A number's text, taken apart. It is `before + digits + after`."""

    before: str
    digits: str
    after: str
    sign: str  # "-" also for brackets
    prefix: str
    whole: str  # without the marks between its thousands
    fraction: str
    exponent: str
    multiple: str
    suffix: str
    group_marks: str  # each mark in `digits` before the fraction

    def __float__(self) -> float:
        return float(self._plain)

    @property
    def _plain(self) -> str:
        return f"{self.sign}0{self.whole}.{self.fraction}{self.exponent}"

    @property
    def exact(self) -> Decimal:
        """The number as written, without its multiple."""
        return Decimal(self._plain)

    @property
    def decimals(self) -> int:
        return max(len(self.fraction) - int(self.exponent[1:] or 0), 0)

    @property
    def has_unit(self) -> bool:
        return bool(self.prefix or self.suffix)

    @property
    def extras(self) -> set[Extra]:
        text = self.before + self.digits
        shown: dict[Extra, object] = {
            "brackets": "(" in self.before,
            "lakhs": re.search(r",[0-9]{2},", self.digits),
            "multiples": self.multiple,
            "typographic": TYPESET_MINUS in text or TYPESET_APOSTROPHE in text,
        }
        return {extra for extra, is_shown in shown.items() if is_shown}


def read(text: str, decimal_mark: DecimalMark) -> Reading | None:
    """Take a number apart, whatever its unit and extras, or return None for any other text."""
    parts = _any_number(decimal_mark).fullmatch(text)
    if not parts:
        return None
    sign = parts["sign"] + parts["inner_sign"]
    if len(sign) > 1 or (sign == "(") != bool(parts["close"]):
        return None
    mantissa, _, exponent = parts["digits"].lower().partition("e")
    if len(exponent) > 4:  # Such as the code 12E34567.
        return None
    whole, _, fraction = mantissa.partition(decimal_mark)
    is_ungrouped = whole.isdecimal()
    prefix, multiple, suffix = parts["prefix"] or "", parts["multiple"] or "", parts["suffix"] or ""
    if multiple in ("m", "b", "MM") and not (prefix or suffix):  # 5 m is more often a length.
        multiple, suffix = "", multiple
    return Reading(
        before=text[: parts.start("digits")],
        digits=parts["digits"],
        after=text[parts.end("digits") :],
        sign=sign if sign in "+" else "-",
        prefix=prefix,
        whole=whole if is_ungrouped else re.sub(r"\D", "", whole),
        fraction=fraction,
        exponent=exponent and f"e{exponent}",
        multiple=multiple,
        suffix=suffix,
        group_marks="" if is_ungrouped else re.sub(r"\d", "", whole),
    )


@cache
def _any_number(decimal_mark: DecimalMark) -> re.Pattern[str]:
    grammar = Grammar(decimal_mark, EXTRAS)
    sign = f"[{grammar.signs}(]?"
    return re.compile(
        f"(?P<sign>{sign})(?:(?P<prefix>{_PREFIX}){_GAP})?(?P<inner_sign>{sign})"
        f"(?P<digits>{grammar.digits_pattern()})"
        rf"(?:{_GAP}(?P<multiple>{any_of(MULTIPLES)})\b)?"
        rf"(?:{_GAP}(?P<suffix>{_SUFFIX}))?(?P<close>\)?)"
    )
