"""Changing letter case."""

from collections.abc import Iterator

import polars as pl
from msgspec import field

from lowlift.steps.fix import Corrections, Fix, Program, only

CASES = ("upper", "lower", "title")


class Recase(Fix, frozen=True, tag="case"):
    new: str = field(name="to")  # one of CASES

    is_respelling = True

    def _words(self) -> str:
        return f"write in {self.new} case"

    def _lacks(self) -> str | None:
        return None if self.new in CASES else f"'to' one of {', '.join(CASES)}"

    def _rewrite(self, texts: pl.Series) -> pl.Series:
        upper, lower = texts.str.to_uppercase(), texts.str.to_lowercase()
        if self.new != "title":
            return upper if self.new == "upper" else lower
        # McDonald and USA have their capitals on purpose.
        is_plain = (texts == lower) | ((texts == upper) & (texts.str.len_chars() > 4))
        return only(is_plain, texts.str.to_titlecase())

    @classmethod
    def guess(cls, column: str, corrections: Corrections) -> Iterator[Program]:
        return (Program((cls(column, case),), 3) for case in CASES)
