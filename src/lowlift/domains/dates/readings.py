"""The days and times that a text could stand for."""

import re
from contextlib import suppress
from datetime import date, time
from typing import NamedTuple

MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTHS = {
    name[:length]: number for number, name in enumerate(MONTH_NAMES, 1) for length in (3, None)
} | {"sept": 9}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_FIELD = r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?"
_DAY = re.compile(rf"{_WEEKDAY}{_FIELD}([-/., ]+|\sof\s){_FIELD}([-/., ]+)(\d{{1,4}})", re.ASCII)
_PACKED_DAY = re.compile(r"(\d{4})()(\d\d)()(\d\d)|(\d\d?)()([a-z]{3})()(\d{4})", re.ASCII)
_TIME = re.compile(r"[ t](\d\d?):(\d\d)(?::(\d\d)(?:\.(\d{1,6}))?)? ?([ap]m)?", re.ASCII)


class Readings(NamedTuple):
    """The days that a text could be, each with its order of fields, such as "dmy".

    Texts with the same `format` were probably written by one program, in one order.
    """

    format: str
    days: list[tuple[str, date]]


def read_day(text: str, years: range) -> Readings:
    """Return every date that the text could mean. A two-digit year must fall within `years`."""
    parts = _DAY.fullmatch(text.lower()) or _PACKED_DAY.fullmatch(text.lower())
    if not parts:
        return Readings("", [])
    first, mark, second, other_mark, third = (one for one in parts.groups() if one is not None)
    if first.isalpha():
        orders = ["mdy"]
    elif len(first) == 4:
        orders = ["ymd"]
    elif second.isalpha():
        orders = ["dmy"]
    else:
        orders = ["dmy", "mdy"] if len(third) == 4 else ["dmy", "mdy", "ymd"]
    days = []
    for order in orders:
        fields = dict(zip(order, (first, second, third), strict=True))
        for year in _years(fields["y"], years):
            with suppress(ValueError):
                month = _MONTHS.get(fields["m"]) or int(fields["m"])
                days.append((order, date(year, month, int(fields["d"]))))
    if not mark:  # Eight digits may be any number.
        days = [(order, day) for order, day in days if day.year in years]
    return Readings(f"{orders}{mark}{other_mark}", days)


def _years(digits: str, years: range) -> list[int]:
    if len(digits) == 4:
        return [int(digits)] * (digits[0] != "0")
    centuries = (1800, 1900, 2000) if len(digits) == 2 else ()
    return [century + int(digits) for century in centuries if century + int(digits) in years]


def read_time(text: str) -> time | None:
    """Parse the time that follows a date, with its leading space or T and no zone, or give None."""
    parts = _TIME.fullmatch(text.lower())
    if not parts or (parts[5] and not 1 <= int(parts[1]) <= 12):
        return None
    hour = int(parts[1]) % 12 + 12 * (parts[5] == "pm") if parts[5] else int(parts[1])
    with suppress(ValueError):
        return time(hour, int(parts[2]), int(parts[3] or 0), int((parts[4] or "").ljust(6, "0")))
    return None
