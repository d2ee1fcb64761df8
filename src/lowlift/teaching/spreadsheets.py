"""Recognising changes that a spreadsheet makes on opening and saving, which are not corrections."""

import re
from decimal import Decimal

import polars as pl

from lowlift.domains.dates.formats import TIME_OF_DAY
from lowlift.domains.dates.readings import read_day, read_time
from lowlift.findings.escaping import is_respelling

_SHEET_DIGITS = 15
_YEARS = range(1930, 2030)  # those that a spreadsheet writes with two digits
_SHORT_DATE = re.compile(r"(\d\d?)[/.]\d\d?[/.](\d\d|\d{4})")
_DAY_OF_A_MONTH = re.compile(r"(?i)\d\d?-[a-z]{3}|[a-z]{3}-\d\d|\d\d?[/.]\d\d?[/.]\d{2,4}")


def is_spreadsheet_form(value: str, text: str) -> bool:
    """Whether a spreadsheet could have turned `value` into `text` without anyone editing it."""
    if is_respelling(value, text) and not _is_a_persons(value, text):
        return True
    if re.fullmatch(r"#+|#NAME\?|#VALUE!", text) or _is_rounded(value, text):
        return True
    if re.fullmatch(r"\d\d?[-/]\d\d?", value):  # A range or a fraction is taken for a day.
        return bool(_DAY_OF_A_MONTH.fullmatch(text))
    if value.endswith("%") and text.endswith("%"):
        return is_respelling(value[:-1], text[:-1])
    if re.fullmatch(r"\d\d?:\d\d:00( [AP]M)?", text):
        return read_time(f" {value}") == read_time(f" {text}") is not None
    return _is_same_moment(value, text)


def takes_usual_mark(value: str, text: str, column: pl.Series) -> bool:
    """Whether a number gets the decimal mark that most of its column has: a true correction."""
    if value.translate(str.maketrans(",.", ".,")) != text or not re.fullmatch(
        r"-?\d+[.,]\d+", text
    ):
        return False
    new, old = (".", ",") if "." in text else (",", ".")
    return (
        column.str.contains(new, literal=True).sum() > column.str.contains(old, literal=True).sum()
    )


def _is_a_persons(value: str, text: str) -> bool:
    """Whether a person must have made the change: a sheet trims only numbers, and adds no zeros."""
    is_trimmed = value.strip() == text and not re.fullmatch(r"[-\d.,]+", text)
    return is_trimmed or bool(re.match(r"-?0\d|.*[.,]\d*0$", text))


def _is_rounded(value: str, text: str) -> bool:
    """Whether `text` is a long number as a sheet shows it: 1.23457E+15, or about ten digits."""
    text = text.replace(",", ".")
    if not all(re.fullmatch(r"-?\d+(\.\d+)?([eE][-+]\d+)?", one) for one in (value, text)):
        return False
    exact, rounded = Decimal(value), Decimal(text)
    digits = len(rounded.normalize().as_tuple().digits)
    is_asked_for = (
        "e" in text.lower() or digits >= 9 or len(exact.as_tuple().digits) > _SHEET_DIGITS
    )
    return is_asked_for and abs(exact - rounded) <= abs(exact) * Decimal(10) ** (1 - digits) / 2


def _is_same_moment(value: str, text: str) -> bool:
    """Whether `text` is the same date and time in a sheet's short format, which drops seconds.

    Only a format with slashes or full stops counts. An ISO date is taken to be the person's edit.
    """
    (day, *time), (new_day, *new_time) = (
        re.split(f"(?={TIME_OF_DAY})", one.strip(), maxsplit=1) for one in (value, text)
    )
    old, new = (_SHORT_DATE.fullmatch(one) for one in (day, new_day))
    if not new or (old and int(old[1]) != int(new[1])):  # It keeps day and month in their order.
        return False
    days, new_days = ({one for _, one in read_day(one, _YEARS).days} for one in (day, new_day))
    clocks = [read_time(one[0] if one else " 0:00") for one in (time, new_time)]
    minutes = {clock and clock.replace(second=0, microsecond=0) for clock in clocks}
    return bool(days & new_days) and len(minutes) == 1
