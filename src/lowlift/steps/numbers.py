"""Writing numbers with another decimal mark or thousands separator."""

import re
from collections.abc import Iterator
from itertools import product

import polars as pl
from msgspec import field

from lowlift.domains.numbers.grammar import DECIMAL_MARKS, grouped_pattern
from lowlift.phrases import shown
from lowlift.steps.step import Corrections, Program, Step

NUMBER_STYLES = {  # the thousands separator and decimal mark of each style
    f"1{group}234{mark}5": (group, mark)
    for mark in DECIMAL_MARKS
    for group in ("", ",", ".", " ", "'")
    if group != mark
}


class ReformatNumbers(Step, frozen=True, tag="number"):
    """`old` and `new` are among the `NUMBER_STYLES`, such as 1,234.5."""

    old: str = field(name="from")
    new: str = field(name="to")

    is_respelling = True

    def _words(self) -> str:
        return f"rewrite numbers like {shown(self.old)} as {shown(self.new)}"

    def _lacks(self) -> str | None:
        is_valid = {self.old, self.new} <= NUMBER_STYLES.keys()
        return None if is_valid else "'from' and 'to' such as 1,234.5"

    def _rewrite(self, texts: pl.Series) -> pl.Series:
        (group, mark), (new_group, new_mark) = NUMBER_STYLES[self.old], NUMBER_STYLES[self.new]
        whole = grouped_pattern(group) if group else r"\d+"
        parts = texts.str.extract_groups(rf"^([-+]?)({whole}|\d{{1,3}})(?:\{mark}(\d+))?$")
        sign, digits, fraction = parts.struct.unnest()
        backwards = digits.str.replace_all(r"\D", "").str.reverse()
        grouped = backwards.str.replace_all(r"(\d{3})\B", f"${{1}}{new_group}").str.reverse()
        return sign + grouped + (new_mark + fraction).fill_null("")

    @classmethod
    def guess(cls, column: str, corrections: Corrections) -> Iterator[Program]:
        for old, new in corrections:
            if re.sub(r"\D", "", old) == re.sub(r"\D", "", new) != "":
                for first, second in product(_styles_of(old), _styles_of(new)):
                    if first != second:
                        yield Program((cls(column, first, second),))


def _styles_of(text: str) -> list[str]:
    """The styles that have the text's marks, and no thousands separator that it lacks."""
    marks = set(re.sub(r"[-+\d]", "", text))
    return [
        style
        for style, (group, mark) in NUMBER_STYLES.items()
        if marks <= {group, mark} and group in {"", *marks}
    ]
