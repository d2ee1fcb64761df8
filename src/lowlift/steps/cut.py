"""Dropping the end of a text: `Paris, France` becomes `Paris`."""

import re
from collections.abc import Iterator

import polars as pl
from msgspec import field

from lowlift.steps.fix import Corrections, Fix, Program, only


class Cut(Fix, frozen=True, tag="cut"):
    """Drops everything from the first `old` on, unless that stands between two digits."""

    old: str = field(name="from")

    quotes_cells = True

    def _words(self) -> str:
        return f"drop the first {self.old!r} and all that follows it"

    def _lacks(self) -> str | None:
        return None if self.old else "'from'"

    def _rewrite(self, texts: pl.Series) -> pl.Series:
        old = pl.escape_regex(self.old) + r"\b" * self.old[-1].isalnum()
        kept = texts.str.extract(rf"(?s)^(.*?\S)\s*{old}")
        return only(~texts.str.contains(rf"\d{old}\d"), kept)

    @classmethod
    def guess(cls, column: str, corrections: Corrections) -> Iterator[Program]:
        """The cut at `, France` comes first, so that at any comma needs examples of other words."""
        for old, new in corrections:
            tail = re.match(r"\s*(([^\w\s])\W*\w+)", old[len(new) :])
            if old.startswith(new) and tail:
                yield from (Program((cls(column, start),), 2) for start in tail.groups())
