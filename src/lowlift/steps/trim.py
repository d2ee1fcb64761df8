"""Removing stray spaces."""

from collections.abc import Iterator

import polars as pl

from lowlift.steps.fix import Corrections, Fix, Program, only
from lowlift.text.rewritings import Rewriting


class Trim(Fix, frozen=True, tag="trim"):
    is_respelling = True

    def rewriting(self, old: str, new: str) -> Rewriting:
        is_outside = old.strip(" \u00a0\r\n") == new  # A tab may be a slot of a list.
        return Rewriting.TRIMMING if is_outside else Rewriting.SPACING

    def _words(self) -> str:
        return "remove stray spaces"

    def _rewrite(self, texts: pl.Series) -> pl.Series:
        trimmed = texts.str.strip_chars().str.replace_all(r"(\S)(?:[ \u{a0}]{2,}|\u{a0})", "$1 ")
        return only(trimmed != "", trimmed)

    @classmethod
    def guess(cls, column: str, corrections: Corrections) -> Iterator[Program]:
        yield Program((cls(column),))
