"""Reading a column's numbers exactly and in one unit, however each cell writes its own."""

from collections import Counter, defaultdict
from collections.abc import Collection
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.domains.cells import STRAY_SHARE
from lowlift.domains.headings import has_word
from lowlift.domains.numbers.amounts import has_true_unit
from lowlift.domains.numbers.compounds import in_single_units
from lowlift.domains.numbers.exact import from_words, scaled
from lowlift.domains.numbers.grammar import MULTIPLES, DecimalMark, Reading
from lowlift.domains.numbers.shapes import Shapes
from lowlift.domains.numbers.units import Conversion, conversion, is_currency, unit_in, unit_key

OUTWEIGH_ONE = 20  # Among so many texts that show the decimal mark, one with the other is a slip.
_FINISHED = r"^-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?$"
_MARK_IN_DOUBT = "with the decimal mark in doubt (give 'decimal')"
_SIZE_IN_DOUBT = "in a unit of several sizes (give 'unit' to convert)"
_UNIT_IN_DOUBT = "with another unit, or one in doubt"
_SHARE_IN_DOUBT = "that may be shares or percentages"
_MULTIPLE_IN_A_HEADING = "k|m|mn|bn|000s?|(?:thousand|million|billion|lakh|crore)s?"

type Readings = dict[int, Reading]  # by the code of a shape


class Quantities(NamedTuple):
    plain: pl.Series  # for each text; null if it was not read
    unit: str
    is_unit_new: bool  # It is neither given nor in the heading.
    conversions: dict[str, Conversion]  # by the other units' spellings
    doubts: dict[str, pl.Series]  # why some numbers were not read, with flags for their texts


class _Target(NamedTuple):
    """The unit that a column is read in."""

    unit: str
    is_stated: bool
    ways: dict[str, Conversion]  # to it, by spelling; "" is for bare numbers


def read_quantities(
    texts: pl.Series, counts: Ints, heading: str, given: str = "", mark: DecimalMark | None = None
) -> Quantities:
    """Read trimmed texts, in the `given` unit or else the column's own."""
    if not mark and (is_doubted := _may_be_grouped(texts)).any():
        doubts = {_MARK_IN_DOUBT: is_doubted}
        return Quantities(texts.set(is_doubted, None), given, False, {}, doubts)
    if mark != "," and texts.str.contains(_FINISHED).all():
        return Quantities(texts, given, False, {}, {})
    shapes = Shapes.of(singles := in_single_units(texts))
    mark, ambiguous = (mark, set[int]()) if mark else _decimal_mark(shapes)
    readings = _with_multiples_settled(shapes.readings[mark], given)
    unit, is_stated, ways = _target(
        readings, shapes.totals(counts), heading, given, has_compounds=not singles.equals(texts)
    )
    assumed = {own for own, way in ways.items() if way.assumption and not given}
    is_scaled = has_word(heading, _MULTIPLE_IN_A_HEADING) and not given
    doubted = {
        _MARK_IN_DOUBT: ambiguous,
        _SIZE_IN_DOUBT: {at for at, one in readings.items() if _unit(one) in assumed},
        _UNIT_IN_DOUBT: {
            at
            for at, one in readings.items()
            if _unit(one) not in ways or (one.multiple and is_scaled)
        },
    }
    left = set[int]().union(*doubted.values())
    sure = {at: one for at, one in readings.items() if at not in left}
    plain = _converted(shapes, sure, mark, ways)
    if "" in ways:
        plain = _with_words(plain, texts)
    doubts = {why: _having(shapes, own) for why, own in doubted.items() if own}
    if unit_key(unit) == "percent" and not given:
        is_bare = _having(shapes, [at for at, one in sure.items() if not one.has_unit])
        is_share = (is_bare & plain.cast(pl.Float64).abs().is_between(0, 1, "right")).fill_null(
            False
        )
        plain, doubts[_SHARE_IN_DOUBT] = plain.set(is_share, None), is_share
    made = {own: way for own, way in ways.items() if way != Conversion() and own not in assumed}
    return Quantities(plain, unit, bool(unit) and not is_stated, made, doubts)


def _target(
    readings: Readings, cells: list[int], heading: str, given: str, has_compounds: bool
) -> _Target:
    by_unit = Counter[str]()
    for at, one in readings.items():
        by_unit[_unit(one)] += cells[at]
    spellings = _spellings(readings, by_unit)
    stated = given or (unit_in(heading, spellings) if spellings else "")
    unit = stated or _usual_unit(spellings, by_unit)
    ways = {own: way for own in spellings if unit and (way := conversion(own, unit))}
    is_mixed = has_compounds or any(way != Conversion() for way in ways.values())
    # Among kilograms and pounds, a bare number may be either. Among 5M, it may be millions or not.
    if stated or not (is_mixed or unit in MULTIPLES.keys() - {"m"}):
        ways[""] = Conversion()
    return _Target(unit, bool(stated), ways)


def _unit(number: Reading) -> str:
    return f"{number.prefix} {number.suffix}".strip()


def _having(shapes: Shapes, codes: Collection[int]) -> pl.Series:
    return pl.Series(np.isin(shapes.codes, list(codes)))


def _may_be_grouped(texts: pl.Series) -> pl.Series:
    """Flag 1.200 beside 850: a program that wrote three decimals would have written 850.000."""
    has_point = texts.str.contains(".", literal=True)
    is_mixed = not has_point.all() and texts.filter(has_point).str.ends_with("0").any()
    fits = r"^-?(?:0|[1-9][0-9]{0,2}(?:\.[0-9]{3})?)$"
    return has_point & bool(is_mixed and texts.str.contains(fits).all())


def _decimal_mark(shapes: Shapes) -> tuple[DecimalMark, set[int]]:
    """The mark that most texts need. If others need its rival, also the shapes such as 1,250."""
    points, commas, texts = shapes.readings["."], shapes.readings[","], shapes.totals()
    for_point = sum(texts[at] for at in points.keys() - commas)
    for_comma = sum(texts[at] for at in commas.keys() - points)
    deciding = for_point + for_comma
    slips = max(STRAY_SHARE * deciding, deciding >= OUTWEIGH_ONE)
    is_contradicted = min(for_point, for_comma) > slips
    both = points.keys() & commas if is_contradicted else set()
    return "," if for_comma > for_point else ".", {at for at in both if points[at] != commas[at]}


def _with_multiples_settled(readings: Readings, given: str) -> Readings:
    """Let the column say whether a letter is a multiple. If it does not, the letter is a unit.

    That loses nothing: 1.5M becomes 1.5 under the heading (M), be it in millions or in metres.
    """
    letters = {at: one.multiple or one.suffix for at, one in readings.items()}
    letters = {at: letter for at, letter in letters.items() if letter in MULTIPLES}
    units = {given, *map(_unit, readings.values())} - {"", *MULTIPLES}
    is_money = any(map(is_currency, units))
    is_varied = len({MULTIPLES[letter] for letter in letters.values()}) > 1
    # 4K is a resolution and 2700K a temperature, where 60K and 1.5K are thousands.
    thousands = [readings[at] for at in letters if letters[at].lower() == "k"]
    are_thousands = any(one.fraction or len(one.whole) in (2, 3) for one in thousands)
    settled = dict(readings)
    for at, letter in letters.items():
        one = readings[at]
        if len(letter) > 2 or letter in ("bn", "mn", "tn") or (one.multiple and one.has_unit):
            continue
        is_shown = is_varied or (are_thousands and letter.lower() == "k")
        is_multiple = letter != given and (is_money or (is_shown and not units))
        settled[at] = one._replace(multiple=letter * is_multiple, suffix=letter * (not is_multiple))
    return settled


def _spellings(readings: Readings, cells: Counter[str]) -> list[str]:
    """The units, commonest first. Letters such as those of 1st and 12A count only if all agree."""
    found = [unit for unit, _ in cells.most_common() if unit]
    if len({*map(unit_key, found)}) == 1 and cells[""] < cells.total() / 2:
        return found
    true = {_unit(one) for one in readings.values() if has_true_unit(one)}
    return [unit for unit in found if unit in true]


def _usual_unit(spellings: list[str], cells: Counter[str]) -> str:
    """The commonest unit. A few cells cannot give theirs to many bare numbers, unless of money."""
    by_key = Counter[str]()
    for spelling in spellings:
        by_key[unit_key(spelling)] += cells[spelling]
    usual = max(spellings, key=lambda spelling: by_key[unit_key(spelling)], default="")
    return usual if by_key.total() >= cells[""] or is_currency(usual) else ""


def _converted(
    shapes: Shapes, readings: Readings, mark: DecimalMark, ways: dict[str, Conversion]
) -> pl.Series:
    plain = shapes.digits(readings, mark)
    changed = defaultdict[tuple[Fraction, Fraction], list[int]](list)
    for at, one in readings.items():
        factor, offset, _ = ways[_unit(one)]
        factor *= Fraction(10) ** MULTIPLES.get(one.multiple, 0)
        if factor != 1 or offset or one.exponent:
            changed[factor, offset].append(at)
    for (factor, offset), codes in changed.items():
        places = _having(shapes, codes).arg_true()
        plain = plain.scatter(places, scaled(plain.gather(places), factor, offset))
    return plain


def _with_words(plain: pl.Series, texts: pl.Series) -> pl.Series:
    unread = plain.is_null().arg_true()
    at = unread.filter(texts.gather(unread).str.contains(r"^[A-Za-z -]+$"))
    return plain.scatter(at, pl.Series(map(from_words, texts.gather(at)), dtype=pl.String))
