"""Standard lists of names and codes: countries, their states, languages, months and the like."""

import calendar
import json
import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lowlift.text.folding import without_accents

Standard = dict[str, str]
"""For the bare letters of each name or code, the one thing that it stands for."""

LISTED_SHARE = 0.6
FEDERATIONS = ("US", "CA", "AU", "BR", "DE", "IN", "MX")
# Everyday names, which ISO 3166 lacks.
OTHER_COUNTRY_NAMES = {
    "US": ["America", "US of A", "United States of America"],
    "GB": ["UK", "Great Britain", "Britain"],
    "AE": ["UAE"],
    "NL": ["Holland", "The Netherlands"],
    "DE": ["Deutschland"],
    "RU": ["Russia"],
    "TR": ["Turkey"],
    "KR": ["Republic of Korea"],
    "CI": ["Ivory Coast"],
    "CV": ["Cape Verde"],
    "MM": ["Burma"],
    "SZ": ["Swaziland"],
    "TL": ["East Timor"],
    "CD": ["DRC", "DR Congo", "Democratic Republic of the Congo"],
}


def bare(text: str) -> str:
    return re.sub(r"[\W_]+", "", without_accents(text).lower())


def standard_names(names: list[str], rows: list[int]) -> list[str | None]:
    """Return what each bare name stands for, in the standard list that covers the most rows.

    A name that the list lacks gives None. So do all names, if the list covers too few rows.
    """

    def rows_in(standard: Standard) -> int:
        return sum(count for name, count in zip(names, rows, strict=True) if name in standard)

    best = max(standards(), key=rows_in)
    is_listed = rows_in(best) >= LISTED_SHARE * sum(rows)
    return [best.get(name) if is_listed else None for name in names]


@cache
def standards() -> list[Standard]:
    months = zip(calendar.month_name[1:], calendar.month_abbr[1:], strict=True)
    days = zip(calendar.day_name, calendar.day_abbr, strict=True)
    lists = [_countries(), _languages(), *map(_states, FEDERATIONS), months, days]
    answers = [("yes", "y", "true"), ("no", "n", "false")]
    sexes = [("female", "f"), ("male", "m")]
    return list(map(_standard, [*lists, answers, sexes]))


def _standard(things: Iterable[Iterable[str]]) -> Standard:
    return {bare(name): first for first, *others in things for name in (first, *others) if name}


@cache
def _entries(database: str, part: str) -> list[dict[str, Any]]:
    """A list that pycountry ships. Its own classes take ten times as long to load one."""
    package = find_spec("pycountry")
    assert package and package.origin
    path = Path(package.origin).parent / "databases" / f"{database}.json"
    return list(json.loads(path.read_bytes())[part])


def _countries() -> Iterator[list[str]]:
    fields = "alpha_2", "alpha_3", "name", "official_name", "common_name"
    for one in _entries("iso3166-1", "3166-1"):
        names = [one.get(field, "") for field in fields]
        yield names + OTHER_COUNTRY_NAMES.get(one["alpha_2"], [])


def _languages() -> Iterator[list[str]]:
    for one in _entries("iso639-3", "639-3"):
        if "alpha_2" in one:
            yield [one.get(field, "") for field in ("alpha_2", "alpha_3", "bibliographic", "name")]


def _states(country: str) -> Iterator[list[str]]:
    for one in _entries("iso3166-2", "3166-2"):
        if one["code"].startswith(country):
            yield [one["code"], one["code"][3:], one["name"]]
