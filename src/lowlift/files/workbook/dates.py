"""Dates as a sheet stores them: as numbers of days.

Excel takes 1900 for a leap year, and has no earlier dates. LibreOffice counts the true days, so
before March 1900 its numbers are one higher.
"""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

import polars as pl

from lowlift.files.typed.text import MIDNIGHT, series_text

_DAY = timedelta(days=1)
_DAY_ZERO, _DAY_ZERO_OF_1904 = datetime(1899, 12, 30), datetime(1904, 1, 1)
_FIRST_OF_EXCEL, _FIRST_AGREED = datetime(1900, 1, 1), datetime(1900, 3, 1)
_DUMMY_DATE = "^(1899-12-31|1904-01-01) "
MAY_BE_MISSPELT = rf"{_DUMMY_DATE}|{MIDNIGHT}$|^((0\d|1[0-8])\d\d-..|1900-0[12])-.. "
"""Matches each text that `Calendar.as_shown` might change."""


class Calendar(NamedTuple):
    from_1904: bool = False
    is_of_libreoffice: bool = False

    @classmethod
    def of(cls, workbook_xml: str) -> Calendar:
        """LibreOffice is known by its extension, which stays when Lowlift edits the workbook."""
        return cls(
            re.search(r'date1904="(1|true)"', workbook_xml) is not None,
            "schemas.libreoffice.org" in workbook_xml and 'appName="xl"' not in workbook_xml,
        )

    def serial(self, moment: datetime) -> float:
        if self.from_1904:
            return (moment - _DAY_ZERO_OF_1904) / _DAY
        is_shifted = not self.is_of_libreoffice and _FIRST_OF_EXCEL <= moment < _FIRST_AGREED
        return (moment - _DAY_ZERO) / _DAY - is_shifted

    def as_shown(self, text: pl.Series, serials: pl.Series) -> pl.Series:
        """Mend fastexcel's text: its early dates, its midnights, and the dummy date of a time.

        Only such cells have `serials`, as durations, which tells them from text that looks alike.
        """
        short = text.str.replace(_DUMMY_DATE, "").str.strip_suffix(MIDNIGHT)
        is_early = serials < timedelta(0)
        if self.is_of_libreoffice and not self.from_1904:
            is_early |= (serials >= _DAY) & (serials < _FIRST_AGREED - _DAY_ZERO)
        if is_early.any():
            # The text shows the system of 1904 also in an .xls, which has no XML to tell.
            as_read = text.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", strict=False)
            from_1904 = as_read - serials > _FIRST_AGREED
            zero = pl.when(from_1904).then(_DAY_ZERO_OF_1904).otherwise(_DAY_ZERO)
            moments = pl.select(zero + serials).to_series()
            short = series_text(moments).zip_with(is_early & as_read.is_not_null(), short)
        return short.zip_with(serials.is_not_null(), text)
