"""Dropping a number that follows a name: `Acme (4.5)` becomes `Acme`."""

import re
from collections.abc import Iterator

import polars as pl
from msgspec import field

from lowlift.phrases import shown
from lowlift.steps.changes import Changes
from lowlift.steps.fix import Corrections, Fix, Program
from lowlift.text.shapes import outline_of, outline_pattern

# An outline with letters would match any word, and one that starts with a digit part of a number.
_OUTLINE = re.compile(r"\W+9[\W9]*")


class DropEnd(Fix, frozen=True, tag="drop end"):
    """`old` is the ending's outline, with the spaces or marks that set it off, such as ` (9.9)`."""

    old: str = field(name="from")

    def _words(self) -> str:
        return f"drop an ending like {shown(self.old)}"

    def _lacks(self) -> str | None:
        is_valid = _OUTLINE.fullmatch(self.old) and self.old == outline_of(self.old)
        return None if is_valid else "'from' as an outline of marks and numbers, such as ' (9.9)'"

    def _changes(self, texts: pl.Series, witnesses: pl.Series) -> Changes:
        kept = texts.str.extract(rf"(?s)^(.*\pL.*?)\s*{outline_pattern(self.old)}$")
        # A line break or a bracket parts two numbers. A space or a hyphen may join them.
        may_join = bool(re.match(r"[-+ .,:/]+9", self.old))
        is_joined = kept.str.contains(r"\d$") & may_join
        return Changes(kept).doubting("endings that may be part of a longer number", is_joined)

    @classmethod
    def guess(cls, column: str, corrections: Corrections) -> Iterator[Program]:
        """Only endings that differ show that their digits do not matter."""
        endings = dict.fromkeys(old[len(new) :] for old, new in corrections if old.startswith(new))
        outlines = list(map(outline_of, endings))
        for outline in dict.fromkeys(outlines):
            if _OUTLINE.fullmatch(outline) and outlines.count(outline) > 1:
                yield Program((cls(column, outline),), 2)
