"""Numbers with another decimal mark or grouping than their column's, or with a unit."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lowlift.detectors.suspects import Suspect, by_column, one_pattern
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.numbers.grammar import DECIMAL_MARKS
from lowlift.scoring.verdicts import Verdict
from lowlift.steps import ReformatNumbers, Step
from lowlift.steps.numbers import NUMBER_STYLES

GROUPED_SHARE = 0.8
FEWEST_FRACTIONS = 4  # Fewer, as in 1,2 and 2,3, may be lists.
LIST_FACTOR = 10
_GROUP_MARKS = ",. \u00a0\u202f'\u2019"
_NUMBER = re.compile(rf"([-+\u2212]?)(\d[\d{_GROUP_MARKS}]*\d|\d)", re.ASCII)
_WITH_UNIT = re.compile(
    rf"([$€£¥₹] ?|[A-Z]{{3}} )?({_NUMBER.pattern})( ?[^\W\d]{{1,8}}\.?| ?[%$€£])?"
)
_MULTIPLIER = re.compile(r"(?i) ?(k|m|mm|mn|b|bn|mil\w*|billion|thousand|lakhs?|cr\w*)\.?")


class Reading(NamedTuple):
    """One interpretation of a number's text: its sign, and its digits before and after the mark."""

    sign: str
    whole: str
    fraction: str

    def __float__(self) -> float:
        return float(f"{self.sign}{self.whole}.{self.fraction}")


class NumberStyle(NamedTuple):
    """How a column writes its numbers, and the range of their absolute values.

    `group_mark` is the thousands separator: "" for none, and None if it varies.
    """

    decimal_mark: str
    group_mark: str | None
    has_fractions: bool
    low: float
    high: float
    ungrouped_high: float  # of the numbers that are written with no separator

    def write(self, number: Reading) -> str:
        whole = re.sub(r"(?<=\d)(?=(\d{3})+$)", self.group_mark or "", number.whole)
        return number.sign + whole + (number.fraction and self.decimal_mark + number.fraction)

    def may_be_list(self, number: Reading) -> bool:
        """Whether 222,840 may be two numbers, since it is far above a column of short ones."""
        is_far = abs(float(number)) > LIST_FACTOR * max(self.ungrouped_high, 100)
        return is_far and not self.group_mark and self.ungrouped_high < 1000 and not number.fraction

    @property
    def pattern(self) -> str:
        """A regular expression for the numbers that are already in this style."""
        whole = r"\d+"
        if self.group_mark != "":
            grouped = rf"\d{{1,3}}([{self.group_mark or _GROUP_MARKS}]\d{{3}})*"
            whole = grouped if self.group_mark else f"{grouped}|{whole}"
        return rf"^[-+]?({whole})?(\{self.decimal_mark}\d*)?([eE][-+]?\d+)?$"


@by_column
def find_number_formats(column: ProfiledColumn) -> Iterator[Suspect]:
    profile = column.profile
    if profile.notation not in DECIMAL_MARKS or not (style := _style_of(column)):
        return
    is_odd = ~column.texts.str.contains(style.pattern).to_numpy() & ~column.is_missing
    plain: dict[int, str] = {}
    doubtful: dict[int, str] = {}
    with_unit: dict[int, str] = {}
    steps: list[Step] = []
    for code, text in column.texts_by_code(np.flatnonzero(is_odd)).items():
        parts = _WITH_UNIT.fullmatch(text)
        readings = _readings(parts[2], style.decimal_mark) if parts else []
        if not parts or not readings or _MULTIPLIER.fullmatch(parts[5] or ""):
            continue
        likeliest, is_sole = _likeliest(readings, style)
        if not profile.is_quantity and (parts[2] != text or likeliest.fraction or "," not in text):
            continue  # These may be codes, whose punctuation is no decimal mark.
        if parts[2] != text:
            with_unit[code] = style.write(likeliest)
        elif style.write(likeliest) != text and not style.may_be_list(likeliest):
            (plain if is_sole else doubtful)[code] = style.write(likeliest)
            steps += _steps(profile.name, text, likeliest, style) * is_sole
    yield from one_pattern(column, "format", "numbers in another format", plain, steps=steps)
    for fault, found in (("numbers that read in two ways", doubtful), ("units", with_unit)):
        yield from one_pattern(column, "format", fault, found, "replace", Verdict.LIKELY)


def _steps(name: str, text: str, number: Reading, style: NumberStyle) -> list[Step]:
    marks = re.sub(r"[-+\d]", "", text)
    decimal_mark = marks[-1:] if number.fraction else "," if "." in marks else "."
    old = f"1{marks.removesuffix(decimal_mark)[:1]}234{decimal_mark}5"
    new = f"1{style.group_mark or ''}234{style.decimal_mark}5"
    return [ReformatNumbers(name, old, new)] if {old, new} <= NUMBER_STYLES.keys() else []


def _style_of(column: ProfiledColumn) -> NumberStyle | None:
    decimal_mark, numbers = column.profile.notation or ".", []
    group_marks: Counter[str] = Counter()
    ungrouped_high = 0.0
    for text, rows in Counter(column.sample).items():
        if number := _read(text.strip(), decimal_mark):
            numbers.append(number)
            if number.whole in text:
                ungrouped_high = max(ungrouped_high, abs(float(number)))
            if len(number.whole) > 3:
                marks = re.sub(r"[-+\d]", "", text.strip().partition(decimal_mark)[0])
                is_indian = len(marks) > (len(number.whole) - 1) // 3
                group_marks["mixed" if is_indian else marks[:1]] += rows
    if not numbers:
        return None
    group_mark, rows = (group_marks.most_common(1) or [("", 0)])[0]
    # A few grouped numbers among small ones do not make grouping the style.
    if group_mark and rows < 0.05 * len(column.sample):
        group_mark, rows = "", group_marks.total()
    is_uniform = rows >= (GROUPED_SHARE if group_mark else 0.5) * group_marks.total()
    sizes = [abs(float(number)) for number in numbers]
    fractions = {number for number in numbers if number.fraction}
    has_fractions = len(fractions) >= FEWEST_FRACTIONS
    if sum(
        len(one.fraction) == 3 and len(one.whole) <= 3 and one.whole != "0" for one in numbers
    ) > 0.9 * len(numbers):
        return None  # In a column of 123.456, the mark may as well divide thousands.
    is_known = is_uniform and group_mark != "mixed" and not group_marks["mixed"]
    known_mark = group_mark if is_known else None
    return NumberStyle(
        decimal_mark, known_mark, has_fractions, min(sizes), max(sizes), ungrouped_high
    )


def _read(text: str, decimal_mark: str) -> Reading | None:
    number = _NUMBER.fullmatch(text)
    if not number:
        return None
    whole, _, fraction = number[2].partition(decimal_mark)
    grouped = rf"[1-9]\d{{0,2}}([{_GROUP_MARKS}])\d{{3}}(\1\d{{3}})*|[1-9]\d?(,\d\d)+,\d{{3}}"
    if not re.fullmatch(rf"\d+|{grouped}", whole) or not (fraction + "0").isdigit():
        return None
    return Reading(number[1].replace("\u2212", "-"), re.sub(r"\D", "", whole), fraction)


def _readings(text: str, decimal_mark: str) -> list[Reading]:
    """What the text could mean, first with the column's own decimal mark."""
    marks = sorted(DECIMAL_MARKS, key=lambda mark: mark != decimal_mark)
    return list(dict.fromkeys(filter(None, (_read(text, mark) for mark in marks))))


def _likeliest(readings: list[Reading], style: NumberStyle) -> tuple[Reading, bool]:
    """Return the reading that best fits the column's numbers, and whether it is the only fit."""
    # Among whole numbers, 1,2 may as well be a list.
    possible = [one for one in readings if style.has_fractions or not one.fraction]
    if len(possible) > 1:
        possible = [one for one in possible if style.low / 3 <= abs(float(one)) <= 3 * style.high]
    return (possible or readings)[0], len(possible) == 1
