"""Punctuating and padding codes in another way."""

import re
from collections.abc import Iterator

import polars as pl
from msgspec import field

from lowlift.domains.codes import LONGEST_CODE
from lowlift.phrases import shown
from lowlift.steps.fix import Corrections, Fix, Program
from lowlift.text.shapes import MASK_CLASSES, mask_of


class Layout(Fix, frozen=True, tag="layout"):
    """`old` and `new` are masks, such as AA9999 and AA-09999."""

    old: str = field(name="from")
    new: str = field(name="to")

    is_respelling = True

    def _words(self) -> str:
        return f"rewrite codes like {shown(self.old)} as {shown(self.new)}"

    def _lacks(self) -> str | None:
        old, new = (re.sub("[^9Aa]", "", mask) for mask in (self.old, self.new))
        is_valid = old == new != "" and self.old == mask_of(self.old)
        return None if is_valid else "'from' and 'to' as masks with the same 9, A and a"

    def _rewrite(self, texts: pl.Series) -> pl.Series:
        pattern = "".join(
            f"({MASK_CLASSES[mark]})" if mark in MASK_CLASSES else pl.escape_regex(mark)
            for mark in self.old
        )
        numbers = iter(range(1, len(self.new) + 1))
        layout = "".join(
            f"${{{next(numbers)}}}" if mark in MASK_CLASSES else mark.replace("$", "$$")
            for mark in self.new
        )
        return texts.str.replace(f"^{pattern}$", layout)

    @classmethod
    def guess(cls, column: str, corrections: Corrections) -> Iterator[Program]:
        for old, new in corrections:
            if len(old) > LONGEST_CODE or not re.search(r"\d", old) or not (old + new).isascii():
                continue
            bare_old, bare_new = (re.sub(r"[\W_]", "", text) for text in (old, new))
            zeros = len(bare_new) - len(bare_old)
            has_decimal_mark = any(re.fullmatch(r"-?\d*[.,]\d+|-\d+", text) for text in (old, new))
            if zeros >= 0 and bare_new == "0" * zeros + bare_old and not has_decimal_mark:
                yield Program((cls(column, mask_of(old), mask_of(new).replace("9", "0", zeros)),))
