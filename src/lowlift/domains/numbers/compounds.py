"""Quantities in several units, such as `2 hrs and 20 mins` and `5'11"`."""

import re
from fractions import Fraction
from itertools import pairwise

import polars as pl

from lowlift.domains.numbers.exact import scaled_text
from lowlift.domains.numbers.units import conversion, unit_key

_NUMBER = r"[0-9]+(?:\.[0-9]+)?"
_UNIT = "(?:[A-Za-z]+\\.?|''|['\"\u2032\u2033\u2019\u201d])"
_PART = re.compile(f"({_NUMBER}) ?({_UNIT})")
_MORE = f",?(?: and)? ?{_NUMBER} ?{_UNIT}"
SINGLE = f"^{_NUMBER} ?{_UNIT}$"
COMPOUND = f"^{_NUMBER} ?{_UNIT}(?:{_MORE})+$"
_FEET_AND_INCHES = dict.fromkeys("'\u2032\u2019", "ft") | dict.fromkeys(
    ["''", *'"\u2033\u201d'], "in"
)
_TIMES = {"m": "min", "d": "days", "w": "weeks"}  # Only beside other times is m no metre.

type Parts = list[tuple[Fraction, str]]


def in_single_units(texts: pl.Series) -> pl.Series:
    """Write each compound in the smallest unit of any, as `140 mins`. Other texts stay."""
    is_compound = texts.str.contains(COMPOUND)
    if not is_compound.any():
        return texts
    compounds = [_parts(text) for text in texts.filter(is_compound)]
    meanings = _meanings(compounds)
    spellings = {unit for parts in compounds for _, unit in parts}
    sizes = _sizes({meanings.get(unit, unit) for unit in spellings})
    if not sizes:
        return texts
    smallest = min(sorted(sizes), key=sizes.__getitem__)

    def rewritten(text: str) -> str:
        parts = [(number, meanings.get(unit, unit)) for number, unit in _parts(text)]
        units = [sizes.get(unit, 0) for _, unit in parts]
        if not all(units) or any(first <= second for first, second in pairwise(units)):
            return text
        total = sum(number * sizes[unit] for number, unit in parts)
        return f"{scaled_text('1', total / sizes[smallest], Fraction())} {smallest}"

    at = (is_compound | texts.str.contains(SINGLE)).arg_true()
    return texts.clone().scatter(at, [rewritten(text) for text in texts.gather(at)])


def _parts(text: str) -> Parts:
    return [(Fraction(number), unit.lower()) for number, unit in _PART.findall(text)]


def _meanings(compounds: list[Parts]) -> dict[str, str]:
    """What the column shows its marks and letters to mean. 4'30" is minutes and seconds."""
    parts = [part for own in compounds for part in own]
    if any(unit_key(unit) in ("hour", "second") for _, unit in parts):
        return _TIMES
    are_inches = all(number < 12 for number, unit in parts if _FEET_AND_INCHES.get(unit) == "in")
    return _FEET_AND_INCHES if are_inches else {}


def _sizes(units: set[str]) -> dict[str, Fraction]:
    """The size of each unit of the largest set between which conversions are certain."""

    def sizes_in(base: str) -> dict[str, Fraction]:
        ways = {unit: conversion(unit, base) for unit in units}
        return {unit: way.factor for unit, way in ways.items() if way and not way.assumption}

    sizes = max(map(sizes_in, sorted(units)), key=len)
    return sizes if len(set(sizes.values())) > 1 else {}
