"""Taking a whole column's numbers apart. The grammar reads each shape, such as $1,111.11, once."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Ints
from lowlift.domains.numbers.grammar import (
    DECIMAL_MARKS,
    DecimalMark,
    Reading,
    read,
)
from lowlift.table.encoding import sorted_codes

_ZERO_FIRST = r"^[^0-9]*0"


@dataclass(frozen=True, eq=False)
class Shapes:
    """`shapes[codes[at]]` is `texts[at]` with a 1 for each digit, except a leading zero."""

    texts: pl.Series
    shapes: list[str]
    codes: Codes

    @classmethod
    def of(cls, texts: pl.Series) -> Shapes:
        shapes = texts.str.replace_many(list("023456789"), ["1"])
        at = texts.str.contains(_ZERO_FIRST).arg_true()
        shapes = shapes.scatter(at, shapes.gather(at).str.replace("1", "0", literal=True))
        shapes, codes = sorted_codes(shapes)
        return cls(texts, shapes.to_list(), codes)

    @cached_property
    def readings(self) -> dict[DecimalMark, dict[int, Reading]]:
        """For each decimal mark, the shapes that are numbers, by their codes."""
        return {
            mark: {at: one for at, shape in enumerate(self.shapes) if (one := read(shape, mark))}
            for mark in DECIMAL_MARKS
        }

    def totals(self, counts: Ints | None = None) -> list[int]:
        """For each shape, the sum of its texts' counts, or else the number of its texts."""
        return list(np.bincount(self.codes, counts, len(self.shapes)).astype(np.int64).tolist())

    def digits(self, readings: Mapping[int, Reading], mark: DecimalMark) -> pl.Series:
        """The number, without its multiple, of each text whose shape is among the readings."""
        cuts: list[tuple[int, int, str] | None] = [None] * len(self.shapes)
        for at, one in readings.items():
            digits = one.digits.removesuffix(mark)
            lead = "-" * (one.sign == "-") + "0" * (not one.whole)
            cuts[at] = len(one.before), len(digits), lead
        schema = {"start": pl.Int32, "length": pl.Int32, "lead": pl.String}
        by_shape = pl.DataFrame([cut or (0, 0, None) for cut in cuts], schema, orient="row")
        number = pl.col("text").str.slice("start", "length")
        if marks := {mark for one in readings.values() for mark in one.group_marks}:
            number = number.str.replace_many(sorted(marks), [""])
        if mark != ".":
            number = number.str.replace(mark, ".", literal=True)
        if any(len(one.whole) > 1 and one.whole[0] == "0" for one in readings.values()):
            number = number.str.replace(r"^0+([0-9])", "$1")
        frame = by_shape[self.codes].with_columns(text=self.texts)
        return frame.select(pl.col("lead") + number).to_series()
