"""Reading a column's texts as dates."""

import re
from datetime import time

import polars as pl
from msgspec import field

from lowlift.arrays import Ints
from lowlift.domains.dates.formats import ISO_NOTATIONS, is_date_format
from lowlift.domains.dates.moments import SERIALS, Moments, read_moments
from lowlift.domains.headings import has_word
from lowlift.phrases import shown
from lowlift.steps.dates import can_write, lack_of_years
from lowlift.steps.reading import Parsed, ReadStep
from lowlift.table.draft import CellType

_TYPES: dict[str, CellType] = {ISO_NOTATIONS[0]: "date", ISO_NOTATIONS[1]: "datetime"}


class ReadDate(ReadStep, frozen=True, tag="read date"):
    """Writes dates of any formats in one: ISO, unless `new` is another format for `strftime`.

    `old` is a format, such as %d/%m/%Y, that settles the order of day and month, or "excel" for a
    spreadsheet's counts of days. `years` are the first and last, if two digits leave them in doubt.
    """

    old: str = field(name="from", default="")
    new: str = field(name="to", default="")
    years: tuple[int, ...] = ()

    def _words(self) -> str:
        old, new = f" from {shown(self.old)}", f", and write as {shown(self.new)}"
        return "read as dates" + old * bool(self.old) + new * bool(self.new)

    def _lacks(self) -> str | None:
        if self.old not in ("", SERIALS) and not is_date_format(self.old):
            return f"'from' as a date format such as %d/%m/%Y, or {SERIALS!r}"
        if "%Z" in self.old:
            return "'from' without %Z, since a zone's name, such as CST, does not tell its offset"
        if self.new and not can_write(self.new):
            return "'to' as a date format such as %Y-%m-%d"
        return lack_of_years(self.years)

    def parse(self, texts: pl.Series, counts: Ints) -> Parsed:
        return self.written(read_moments(texts, self.old, self.years), counts)

    def written(self, found: Moments, counts: Ints) -> Parsed:
        """Write what was read in the new format, and in one time zone."""
        moments, zone, remarks = _in_one_zone(found, counts)
        has_times = bool(zone or (moments.dt.time() != time()).any())
        notation = self.new or ISO_NOTATIONS[has_times]
        if has_times and not re.search("%-?[HIklRTXcs+]", notation):
            remarks += ("dropped the times of day, which 'to' has no place for",)
        doubts = {
            "with day and month in doubt (give 'from', such as %d/%m/%Y)": found.lacks_order,
            "with the century in doubt (give 'years', such as [1930, 2020])": found.lacks_century,
            "that differ from the rest in having a time zone or none": found.moments.is_not_null(),
        }
        is_named = zone == "UTC" and has_word(self.column, "utc|gmt")
        unit = "" if is_named or f"({zone})" in self.column else zone
        return Parsed(moments.dt.strftime(notation), _TYPES.get(notation), unit, remarks, doubts)


def _in_one_zone(found: Moments, counts: Ints) -> tuple[pl.Series, str, tuple[str, ...]]:
    """The moments, their zone's name, and remarks. A time without a zone is never given one."""
    has_zone = found.offsets.is_not_null() & found.moments.is_not_null()
    if (
        2 * counts[has_zone.to_numpy()].sum()
        <= counts[found.moments.is_not_null().to_numpy()].sum()
    ):
        return found.moments.set(has_zone, None), "", ()
    offsets = found.offsets.filter(has_zone).unique()
    if len(offsets) > 1:
        moments = found.moments - (found.offsets * 60_000_000).cast(pl.Duration("us"))
        return moments, "UTC", ("converted the times of several zones to UTC",)
    hours, minutes = divmod(abs(offsets[0]), 60)
    shift = f"{'-' if offsets[0] < 0 else '+'}{hours:02}:{minutes:02}" * bool(offsets[0])
    return found.moments.set(~has_zone, None), f"UTC{shift}", ()
