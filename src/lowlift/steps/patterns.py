"""Replacing what a regular expression matches."""

import re

import polars as pl
from msgspec import field

from lowlift.phrases import shown
from lowlift.steps.fix import Fix

_GROUP = r"\$(\d)"


class ReplacePattern(Fix, frozen=True, tag="replace pattern"):
    """In `new`, $1 stands for what the first group of `old` matched."""

    old: str = field(name="from")
    new: str = field(name="to", default="")

    quotes_cells = True

    def _words(self) -> str:
        return f"replace what matches {self.old} by {shown(self.new)}"

    def _lacks(self) -> str | None:
        if not self.old or (groups := group_count(self.old)) is None:
            return "'from' as a regular expression"
        if any(int(number) > groups for number in re.findall(_GROUP, self.new)):
            return "a group in brackets for each $ and number in 'to'"
        return None

    def _rewrite(self, texts: pl.Series) -> pl.Series:
        # Polars would take $1st, or the $US of a price, for the name of a group, and write nothing.
        pieces = re.split(_GROUP, self.new)
        template = "".join(
            f"${{{piece}}}" if at % 2 else piece.replace("$", "$$")
            for at, piece in enumerate(pieces)
        )
        return texts.str.replace_all(f"(?:{self.old})", template)


def group_count(pattern: str) -> int | None:
    """How many groups a regular expression has, or None if Polars cannot take it."""
    try:
        found = pl.Series([""]).str.extract_groups(f"()(?:{pattern})")
        pl.Series([""]).str.contains(pattern)
    except pl.exceptions.PolarsError:
        return None
    return len(found.struct.fields) - 1
