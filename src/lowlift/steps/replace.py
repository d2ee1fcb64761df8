"""Replacing whole words or marks within a text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import ClassVar

import polars as pl
from msgspec import field
from rapidfuzz.distance import Postfix, Prefix

from lowlift.errors import LowliftError
from lowlift.phrases import shown
from lowlift.steps.fix import Corrections, Fix, Program, only

_TOKEN = re.compile(r"[^\W_]+|.", re.DOTALL)


class Replace(Fix, frozen=True, tag="replace"):
    """Replaces `old` where it is not part of a word. Skips texts that have it between digits."""

    old: str = field(name="from")
    new: str = field(name="to", default="")

    quotes_cells = True
    _place: ClassVar[str] = "within a text"

    def _words(self) -> str:
        if not self.new:
            return f"drop {self.old!r} {self._place}"
        return f"replace {shown(self.old)} by {shown(self.new)} {self._place}"

    def _lacks(self) -> str | None:
        is_done_once = self.old and self.rewritten(pl.Series([self.new])).is_null().all()
        return None if is_done_once else "a 'from' that is not a word of its 'to'"

    def _edges(self) -> tuple[str, str]:
        """The regular expressions that must match before and after `old`."""
        return r"\b" * self.old[0].isalnum(), r"\b" * self.old[-1].isalnum()

    def _rewrite(self, texts: pl.Series) -> pl.Series:
        (start, end), old = self._edges(), pl.escape_regex(self.old)
        new = texts.str.replace_all(start + old + end, self.new.replace("$", "$$"))
        return only(~texts.str.contains(rf"\d{old}\d") & (new != ""), new)

    @classmethod
    def guess(cls, column: str, corrections: Corrections) -> Iterator[Program]:
        """From what differs between the texts' common first and last tokens."""
        for old, new in corrections:
            olds, news = _TOKEN.findall(old), _TOKEN.findall(new)
            start = Prefix.similarity(olds, news)
            end = Postfix.similarity(olds[start:], news[start:])
            lost, added = ("".join(tokens[start : len(tokens) - end]) for tokens in (olds, news))
            if not lost.strip() or not (start or end) or re.search(r"\d", lost + added):
                continue
            is_stray = not added and not (start and end) and not re.search(r"[\w.,]", lost)
            # The St of Main St says nothing about St Johns Road.
            if cls in (Replace, ReplaceStart if not start else ReplaceEnd if not end else None):
                with suppress(LowliftError):
                    step = cls(column, lost, added)
                    yield Program((step,), 1 if is_stray and len(lost) > 1 else 2)


class ReplaceStart(Replace, frozen=True, tag="replace start"):
    _place = "at the start of a text"

    def _edges(self) -> tuple[str, str]:
        return "^", super()._edges()[1]


class ReplaceEnd(Replace, frozen=True, tag="replace end"):
    _place = "at the end of a text"

    def _edges(self) -> tuple[str, str]:
        return super()._edges()[0], "$"
