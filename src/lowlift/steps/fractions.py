"""Tidying the digits after the decimal point."""

from collections.abc import Iterator

import polars as pl

from lowlift.steps.fix import Corrections, Fix, Program, only


class DropZeros(Fix, frozen=True, tag="drop zeros"):
    """12.50 becomes 12.5."""

    is_respelling = True

    def _words(self) -> str:
        return "drop the zeros at the end of a fraction"

    def _rewrite(self, texts: pl.Series) -> pl.Series:
        return texts.str.replace(r"^(-?\d+)(?:\.0+|(\.\d*[1-9])0+)$", "$1$2")

    @classmethod
    def guess(cls, column: str, corrections: Corrections) -> Iterator[Program]:
        yield Program((cls(column),))


class DropNoise(Fix, frozen=True, tag="drop noise"):
    """0.055999999999999994 becomes 0.056."""

    is_respelling = True

    def _words(self) -> str:
        return "round off the noise of binary fractions"

    def _rewrite(self, texts: pl.Series) -> pl.Series:
        is_noisy = texts.str.contains(r"^-?\d+\.\d*(0{9}|9{9})\d{1,3}$")
        rounded = texts.cast(pl.Float64, strict=False).round_sig_figs(12).cast(pl.String)
        return only(is_noisy & ~rounded.str.contains("e"), rounded.str.strip_suffix(".0"))

    @classmethod
    def guess(cls, column: str, corrections: Corrections) -> Iterator[Program]:
        yield Program((cls(column),))
