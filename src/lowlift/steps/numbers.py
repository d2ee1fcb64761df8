"""Writing numbers with another decimal mark or thousands separator."""

import re
from collections.abc import Iterator
from itertools import product

import polars as pl
from msgspec import field

from lowlift.domains.numbers.grammar import (
    DECIMAL_MARKS,
    WITHIN_TEXT,
    DecimalMark,
    Grammar,
    grouped_pattern,
)
from lowlift.phrases import shown
from lowlift.steps.changes import Changes
from lowlift.steps.fix import Corrections, Fix, Program
from lowlift.steps.rivals import Votes, against_rival

NUMBER_STYLES = {  # the thousands separator and decimal mark of each style
    f"1{group}234{mark}5": (group, mark)
    for mark in DECIMAL_MARKS
    for group in ("", ",", ".", " ", "'")
    if group != mark
}


class ReformatNumbers(Fix, frozen=True, tag="number"):
    """`old` and `new` are among the `NUMBER_STYLES`, such as 1,234.5."""

    old: str = field(name="from")
    new: str = field(name="to")

    is_respelling = True
    is_conversion = True

    def _words(self) -> str:
        return f"rewrite numbers like {shown(self.old)} as {shown(self.new)}"

    def _lacks(self) -> str | None:
        is_valid = {self.old, self.new} <= NUMBER_STYLES.keys()
        return None if is_valid else "'from' and 'to' such as 1,234.5"

    def _changes(self, texts: pl.Series, witnesses: pl.Series) -> Changes:
        (group, mark), (_, new_mark) = NUMBER_STYLES[self.old], NUMBER_STYLES[self.new]
        other: DecimalMark = "," if mark == "." else "."
        rival = self._restyled(texts, mark, other).fill_null(self._restyled(texts, "", other))
        numbers = witnesses.str.extract(f"({WITHIN_TEXT})").drop_nulls()
        votes = Votes.of(Grammar(mark).parse(numbers), Grammar(other).parse(numbers))
        own = self._restyled(texts, group, mark)
        is_rival_written = new_mark == other
        if is_rival_written:  # A number that has the new decimal mark may lack only the grouping.
            own = own.fill_null(rival)
        fault = "numbers that read in two ways"
        return against_rival(Changes(own), rival, votes, fault, needs_proof=is_rival_written)

    def _restyled(self, texts: pl.Series, group: str, mark: str) -> pl.Series:
        """Write the texts that have these marks in the new style, and give null for the others."""
        new_group, new_mark = NUMBER_STYLES[self.new]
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
    """The styles in which the number may be written. A small one does not show its grouping."""
    is_small = re.fullmatch(r"[-+]?\d{1,3}([.,]\d+)?", text)
    marks = set(re.sub(r"[-+\d]", "", text))
    return [
        style
        for style, (group, mark) in NUMBER_STYLES.items()
        if marks <= {group, mark} and (is_small or group in {"", *marks})
    ]
