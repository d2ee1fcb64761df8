"""Reading a column's texts as numbers."""

import polars as pl

from lowlift.arrays import Ints
from lowlift.domains.numbers.exact import EXACT_DIGITS, are_too_fine, rounded
from lowlift.domains.numbers.grammar import DECIMAL_MARKS, DecimalMark
from lowlift.domains.numbers.quantities import read_quantities
from lowlift.phrases import counted, shown
from lowlift.steps.reading import Parsed, ReadStep


class ReadNumber(ReadStep, frozen=True, tag="read number"):
    """Writes `$1,200`, `thirty`, `137K` and `8GB` as plain numbers, all in one unit.

    Without a `unit`, that is the column's commonest, and it goes into the column's name. `round` is
    a number of decimals. `decimal` is the decimal mark, for a column that does not show its own.
    """

    unit: str = ""
    round: int | None = None
    decimal: DecimalMark | None = None

    def _words(self) -> str:
        words = "read as numbers" + f" in {shown(self.unit)}" * bool(self.unit)
        if self.round is None:
            return words
        return f"{words}, rounded to {counted(self.round, 'decimal')}"

    def _lacks(self) -> str | None:
        if self.round not in (None, *range(EXACT_DIGITS + 1)):
            return f"'round' as a number of decimals from 0 to {EXACT_DIGITS}"
        return None if self.decimal in (None, *DECIMAL_MARKS) else "'decimal' as '.' or ','"

    def parse(self, texts: pl.Series, counts: Ints) -> Parsed:
        found = read_quantities(texts, counts, self.column, self.unit, self.decimal)
        plain = found.plain if self.round is None else rounded(found.plain, self.round)
        remarks = tuple(
            f"converted {old} to {found.unit}"
            + f", assuming that {way.assumption}" * bool(way.assumption)
            for old, way in found.conversions.items()
        )
        parsed = Parsed(plain, "number", found.unit * found.is_unit_new, remarks, found.doubts)
        return _in_fitting_type(parsed)


def _in_fitting_type(parsed: Parsed) -> Parsed:
    # A program that has only floats writes 30 as 30.0.
    wholes = parsed.plain.str.strip_suffix(".0")
    if wholes.cast(pl.Int64, strict=False).count() == wholes.count():
        return parsed._replace(plain=wholes, type="integer")
    if len(too_fine := parsed.plain.filter(are_too_fine(parsed.plain))):
        remark = f"the column stays text, since a number type would lose digits of {too_fine[0]}"
        return parsed._replace(type=None, remarks=(*parsed.remarks, remark))
    return parsed
