"""Removing stray spaces."""

from collections.abc import Iterator

import polars as pl

from lowlift.steps.step import Corrections, Program, Step, only


class Trim(Step, frozen=True, tag="trim"):
    is_respelling = True

    def _words(self) -> str:
        return "remove stray spaces"

    def _rewrite(self, texts: pl.Series) -> pl.Series:
        trimmed = texts.str.strip_chars().str.replace_all(r"(\S)[ \u{a0}]+", "$1 ")
        return only(trimmed != "", trimmed)

    @classmethod
    def guess(cls, column: str, corrections: Corrections) -> Iterator[Program]:
        yield Program((cls(column),))
