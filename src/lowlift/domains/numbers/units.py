"""The ways to spell a unit, and the units between which a conversion is certain."""

import re
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

lazy from babel.numbers import get_currency_symbol

from lowlift.domains.headings import heading_words
from lowlift.domains.numbers.amounts import CURRENCY_CODES
from lowlift.domains.numbers.grammar import CURRENCY_SIGNS

# Each unit's name, with its other spellings.
_SPELLINGS = {
    "microgram": "mcg µg",
    "milligram": "mg",
    "gram": "g gm gms",
    "kilogram": "kg kgs kilo",
    "tonne": "",
    "pound": "lb lbs",
    "ounce": "oz",
    "millimeter": "mm millimetre",
    "centimeter": "cm cms centimetre",
    "meter": "m metre",
    "kilometer": "km kms kilometre",
    "inch": "in inches",
    "foot": "ft feet",
    "yard": "yd",
    "mile": "mi",
    "milliliter": "ml millilitre",
    "centiliter": "cl",
    "liter": "l litre",
    "millisecond": "ms",
    "second": "s sec",
    "minute": "min",
    "hour": "h hr hrs",
    "day": "",
    "week": "wk wks",
    "month": "mo",
    "year": "yr yrs",
    "hertz": "hz",
    "kilohertz": "khz",
    "megahertz": "mhz",
    "gigahertz": "ghz",
    "kph": "km/h kmh",
    "mph": "",
    "kibibyte": "kib",
    "mebibyte": "mib",
    "gibibyte": "gib",
    "tebibyte": "tib",
    "kilobyte": "kb",
    "megabyte": "mb",
    "gigabyte": "gb",
    "terabyte": "tb",
    "degC": "°c",
    "degF": "°f",
    "percent": "% pct",
}
_NAMES = {word: name for name, words in _SPELLINGS.items() for word in (name, *words.split())}
_POUND, _INCH, _HOUR = Fraction("453.59237"), Fraction("25.4"), 3_600_000
# Each unit in a small one of its kind, exactly. Pint has these too, but takes longer to load than a
# small table takes to scan, so it only checks them in the tests.
_SIZES: dict[str, Fraction | int] = {
    "microgram": Fraction(1, 10**6),
    "milligram": Fraction(1, 1000),
    "gram": 1,
    "kilogram": 1000,
    "tonne": 10**6,
    "pound": _POUND,
    "ounce": _POUND / 16,
    "millimeter": 1,
    "centimeter": 10,
    "meter": 1000,
    "kilometer": 10**6,
    "inch": _INCH,
    "foot": 12 * _INCH,
    "yard": 36 * _INCH,
    "mile": 63_360 * _INCH,
    "milliliter": 1,
    "centiliter": 10,
    "liter": 1000,
    "millisecond": 1,
    "second": 1000,
    "minute": 60_000,
    "hour": _HOUR,
    "day": 24 * _HOUR,
    "week": 7 * 24 * _HOUR,
    "month": 1,
    "year": 12,
    "hertz": 1,
    "kilohertz": 1000,
    "megahertz": 10**6,
    "gigahertz": 10**9,
    "kph": 10**6,
    "mph": 63_360 * _INCH,
    "kibibyte": 2**10,
    "mebibyte": 2**20,
    "gibibyte": 2**30,
    "tebibyte": 2**40,
    "kilobyte": 1000,
    "megabyte": 10**6,
    "gigabyte": 10**9,
    "terabyte": 10**12,
    "degC": 9,
    "degF": 5,
}
_ZEROS = {"degF": 32}  # what a unit shows where the others of its kind show 0
# A ton and a gallon have several sizes, and a month several lengths. Only beside pounds is an
# ounce surely no fluid ounce.
_CERTAIN = (
    "microgram milligram gram kilogram tonne pound",
    "pound ounce",
    "millimeter centimeter meter kilometer inch foot yard mile",
    "milliliter centiliter liter",
    "millisecond second minute hour day week",
    "month year",
    "hertz kilohertz megahertz gigahertz",
    "kph mph",
    "kibibyte mebibyte gibibyte tebibyte",
)
# These rest on an assumption, so they are converted only to a unit that the user gave.
_ASSUMED = {
    "kilobyte megabyte gigabyte terabyte": "a step between units of bytes is 1,000, not 1,024",
    "degC degF": "degrees are temperatures, not differences",
    "gram kilogram ounce": "an ounce is 28.35 g",
}
_MILLI_OR_MEGA = re.compile("[mM][A-Z][a-z]?")  # as in mW and MW


class Conversion(NamedTuple):
    factor: Fraction = Fraction(1)
    offset: Fraction = Fraction(0)
    assumption: str = ""


def unit_key(spelling: str) -> str:
    """A text that is the same for all spellings of a unit, such as KG, kg. and kilograms."""
    word = spelling.lower().removesuffix(".")
    singular = word.removesuffix("s") if len(word) > 3 and "/" not in word else word
    if name := _NAMES.get(word) or _NAMES.get(singular):
        return name
    if spelling.upper() in CURRENCY_CODES:
        return get_currency_symbol(spelling.upper(), "en")
    return spelling if is_currency(spelling) or _MILLI_OR_MEGA.fullmatch(spelling) else singular


def is_currency(spelling: str) -> bool:
    return spelling in CURRENCY_CODES or any(sign in spelling for sign in CURRENCY_SIGNS)


def is_measure(spelling: str) -> bool:
    return unit_key(spelling) in _SPELLINGS


def unit_in(heading: str, spellings: Iterable[str]) -> str:
    """The unit that a heading has: one of these spellings, or any known one in final brackets."""
    # In `Price in 2020` and `Owner's share`, in and s are no units.
    words = heading_words(heading.replace("'s", "")).split()
    words = [word for word in words[:-1] if word != "in"] + words[-1:]
    keys = {*map(unit_key, [*words, heading, *re.findall(r"°\w|[^\w\s]", heading)])}
    last = re.search(r"[(\[]([^()\[\]]+)[)\]]\s*$", heading)
    stated = last[1] if last else ""
    for spelling in spellings:
        if unit_key(spelling) in keys or spelling == stated:
            return spelling
    return stated if is_currency(stated) or is_measure(stated) else ""


def conversion(old: str, new: str) -> Conversion | None:
    """How to get from one unit to another, or None if nobody can be sure."""
    keys = unit_key(old), unit_key(new)
    if keys[0] == keys[1]:
        return Conversion()
    for family, assumption in (dict.fromkeys(_CERTAIN, "") | _ASSUMED).items():
        if set(keys) <= set(family.split()):
            factor = Fraction(_SIZES[keys[0]], _SIZES[keys[1]])
            offset = _ZEROS.get(keys[1], 0) - factor * _ZEROS.get(keys[0], 0)
            return Conversion(factor, offset, assumption)
    return None
