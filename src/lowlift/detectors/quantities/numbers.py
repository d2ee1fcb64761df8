"""Numbers with another decimal mark or grouping than their column's, or with a unit."""

import re
from collections.abc import Collection, Iterator

import numpy as np

from lowlift.detectors.suspects import Suspect, by_column, one_pattern
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.numbers.grammar import DECIMAL_MARKS, Reading, grouped, read
from lowlift.domains.numbers.style import NumberStyle
from lowlift.scoring.verdicts import Verdict
from lowlift.steps import DropZeros, Fix, ReformatNumbers
from lowlift.steps.numbers import NUMBER_STYLES
from lowlift.text.rewritings import Rewriting
from lowlift.text.searching import contains

FEWEST_FRACTIONS = 4  # Fewer, as in 1,2 and 2,3, may be lists.
LIST_FACTOR = 10
IDLE_SHARE = 0.3
FEWEST_WITH_UNIT = 3  # different values
# To drop one of these from a number would lose more than a unit.
_SCALES = re.compile(r"(?i)(k|m|mm|mn|b|bn|mil\w*|cr\w*)\.?|.*/.*")


@by_column
def find_number_formats(column: ProfiledColumn) -> Iterator[Suspect]:
    profile, style = column.profile, column.number_style
    if column.is_text or not style or not style.numbers or _has_unclear_mark(style):
        return
    is_odd = ~contains(column.texts, style.pattern).to_numpy() & ~column.is_missing
    plain: dict[int, str] = {}
    doubtful: dict[int, str] = {}
    with_unit: dict[int, Reading] = {}
    steps: list[Fix] = []
    for code, text in column.texts_by_code(np.flatnonzero(is_odd)).items():
        if not (readings := _readings(text, style)):
            continue
        likeliest, is_sole = _likeliest(readings, style)
        if not profile.is_quantity and (
            likeliest.has_unit or likeliest.fraction or "," not in text
        ):
            continue  # These may be codes, whose punctuation is no decimal mark.
        written = _restyled(likeliest, style)
        if likeliest.has_unit:
            with_unit[code] = likeliest
        elif written != text and not _may_be_list(likeliest, style):
            (plain if is_sole else doubtful)[code] = written
            steps += _steps(profile.name, likeliest, style) * is_sole
    yield from one_pattern(
        column,
        "format",
        "numbers in another format",
        plain,
        steps=steps,
        rewriting=Rewriting.FORMAT,
    )
    units = _own_units(with_unit.values(), column)
    bare = {
        code: _restyled(number, style)
        for code, number in with_unit.items()
        if _unit(number) in units
    }
    for fault, found in (("numbers that read in two ways", doubtful), ("units", bare)):
        yield from one_pattern(column, "format", fault, found, "replace", Verdict.LIKELY)


@by_column
def find_idle_fractions(column: ProfiledColumn) -> list[Suspect]:
    """Find the likes of 120.0 in a column whose numbers are all whole, and mostly written so."""
    if column.is_text or column.profile.domain.notation != "." or not column.number_style:
        return []
    # Three zeros may be a group of thousands.
    codes = np.flatnonzero(contains(column.texts, r"^-?\d+\.00?$").to_numpy())
    if not 0 < column.counts[codes].sum() <= IDLE_SHARE * column.known_rows or np.any(
        column.parsed % 1 > 0
    ):
        return []
    whole = {code: text.partition(".")[0] for code, text in column.texts_by_code(codes).items()}
    fault, steps = "whole numbers with a fraction of zero", [DropZeros(column.profile.name)]
    return one_pattern(column, "format", fault, whole, steps=steps, rewriting=Rewriting.FORMAT)


def _own_units(numbers: Collection[Reading], column: ProfiledColumn) -> set[str]:
    """The units that the bare numbers seem to have too, and that can go without loss.

    Either the heading names one, or it is the column's only unit and its numbers have usual sizes.
    """
    units = set(map(_unit, numbers))
    if len(units) == 1 and len(numbers) >= FEWEST_WITH_UNIT:
        low, high = np.nanpercentile(column.parsed, [10, 90])
        if low <= np.median(list(map(float, numbers))) <= high:
            return units
    return units & set(re.findall(r"[^\W\d_]+|\S", column.profile.name.lower()))


def _unit(number: Reading) -> str:
    return (number.prefix + number.suffix).lower().rstrip(".")


def _has_unclear_mark(style: NumberStyle) -> bool:
    """In a column of 123.456, the mark may as well divide thousands."""
    unclear = sum(
        len(one.fraction) == 3 and len(one.whole) <= 3 and one.whole != "0" for one in style.numbers
    )
    return unclear > 0.9 * len(style.numbers)


def _readings(text: str, style: NumberStyle) -> list[Reading]:
    """What the text could mean, first with the column's own decimal mark."""
    readings: dict[tuple[str, str], Reading] = {}
    for mark in sorted(DECIMAL_MARKS, key=lambda mark: mark != style.grammar.decimal_mark):
        if (one := read(text, mark)) and _can_restyle(one):
            readings.setdefault((one.whole, one.fraction), one)
    return list(readings.values())


def _can_restyle(number: Reading) -> bool:
    """Whether it is surely one number, and has nothing that `_restyled` would lose but a unit."""
    is_scaled = number.exponent or number.multiple or _SCALES.fullmatch(number.suffix)
    is_complete = number.digits[0].isdigit() and number.digits[-1].isdigit()
    is_one_number = len(set(number.group_marks)) < 2
    return is_complete and is_one_number and not is_scaled and "brackets" not in number.extras


def _restyled(number: Reading, style: NumberStyle) -> str:
    """The same sign and digits, with the column's marks."""
    fraction = number.fraction and style.grammar.decimal_mark + number.fraction
    return number.sign + grouped(number.whole, style.group_mark or "") + fraction


def _likeliest(readings: list[Reading], style: NumberStyle) -> tuple[Reading, bool]:
    """Return the reading that best fits the column's numbers, and whether it is the only fit."""
    # Among whole numbers, 1,2 may as well be a list.
    possible = [one for one in readings if style.fractions >= FEWEST_FRACTIONS or not one.fraction]
    if len(possible) > 1:
        low, high = style.sizes[0], style.sizes[-1]
        possible = [one for one in possible if low / 3 <= abs(float(one)) <= 3 * high]
    return (possible or readings)[0], len(possible) == 1


def _may_be_list(number: Reading, style: NumberStyle) -> bool:
    """Whether 222,840 may be two numbers, since it is far above a column of short ones."""
    high = style.largest_ungrouped
    is_far = abs(float(number)) > LIST_FACTOR * max(high, 100)
    return is_far and not style.group_mark and high < 1000 and not number.fraction


def _steps(name: str, number: Reading, style: NumberStyle) -> list[Fix]:
    group_mark = number.group_marks[:1]
    decimal_mark = "," if group_mark == "." else "."
    if number.fraction:
        decimal_mark = number.digits[-len(number.fraction) - 1]
    old = f"1{group_mark}234{decimal_mark}5"
    new = f"1{style.group_mark or ''}234{style.grammar.decimal_mark}5"
    is_known = old != new and {old, new} <= NUMBER_STYLES.keys()
    return [ReformatNumbers(name, old, new)] if is_known else []
