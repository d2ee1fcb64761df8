"""The names and codes that ISO gives to countries, states, languages and currencies."""

import calendar
import json
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, get_args

Federation = Literal["US", "CA", "AU", "BR", "DE", "IN", "MX"]
FEDERATIONS: tuple[Federation, ...] = get_args(Federation)

type Things = Iterator[list[str]]
"""For each thing, a code of its own and then its other codes and names. Some may be empty."""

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


@cache
def entries(standard: str) -> list[dict[str, Any]]:
    """A list that pycountry ships. Its own classes take ten times as long to load one."""
    package = find_spec("pycountry")
    assert package and package.origin
    path = Path(package.origin).parent / "databases" / f"iso{standard}.json"
    return list(json.loads(path.read_bytes())[standard])


def countries() -> Things:
    fields = "alpha_2", "alpha_3", "name", "official_name", "common_name"
    for one in entries("3166-1"):
        names = [one.get(field, "") for field in fields]
        yield names + OTHER_COUNTRY_NAMES.get(one["alpha_2"], [])


def languages() -> Things:
    """Only the major ones, which have a code of two letters."""
    for one in entries("639-3"):
        if "alpha_2" in one:
            yield [one.get(field, "") for field in ("alpha_2", "alpha_3", "bibliographic", "name")]


def states(country: str) -> Things:
    for one in entries("3166-2"):
        if one["code"].startswith(country):
            yield [one["code"], one["code"][3:], one["name"]]


def currencies() -> Things:
    return ([one["alpha_3"], one["name"]] for one in entries("4217"))


def months() -> Things:
    return map(list, zip(calendar.month_name[1:], calendar.month_abbr[1:], strict=True))
