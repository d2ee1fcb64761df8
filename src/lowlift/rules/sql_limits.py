"""Ranges, patterns and relations as SQL tests that are true in the rows that break them."""

import re
import string
from collections.abc import Callable, Mapping

from lowlift.constraints.relation import AGE_TOLERANCE, DATE_PARTS, NOISE, Relation
from lowlift.domains.dates.formats import DAYS_A_YEAR
from lowlift.domains.profiles import Profile
from lowlift.domains.sql import number, trimmed
from lowlift.domains.sql_cells import cell_text, lacks
from lowlift.rules.limits import CodePattern, Limit, Range
from lowlift.sql_text import sql

_CLASSES = {"9": string.digits, "A": string.ascii_uppercase, "a": string.ascii_lowercase}

Reader = Callable[[str, str], str]
"""Given a column's name and a step of `label_steps`, such as `amount`, returns the SQL for it."""


def needs_quantities(limit: Limit) -> bool:
    return isinstance(limit, Range) or (isinstance(limit, Relation) and limit.kind != "copy")


def is_broken(limit: Limit, profiles: Mapping[str, Profile], read: Reader) -> str:
    if isinstance(limit, CodePattern):
        fits = " OR ".join(
            _has_mask(trimmed(cell_text(profiles[limit.column])), mask) for mask in limit.masks
        )
        return f"NOT {lacks(profiles[limit.column])} AND NOT ({fits})"
    if isinstance(limit, Range):
        unit = profiles[limit.column].domain.scale
        bounds = {"<": limit.low, ">": limit.high}
        amount = read(limit.column, "amount")
        return " OR ".join(
            f"{amount} {sign} {number(one / unit)}"
            for sign, one in bounds.items()
            if one is not None
        )
    if limit.kind == "copy":
        known = " AND ".join(f"NOT {lacks(profiles[name])}" for name in limit.columns)
        return f"{known} AND " + " <> ".join(
            trimmed(cell_text(profiles[name])) for name in limit.columns
        )
    return _breaks_relation(limit, read)


def _has_mask(text: str, mask: str) -> str:
    tests = [f"length({text}) = {len(mask)}"]
    for run in re.finditer(r"(.)\1*", mask, re.DOTALL):
        part = f"substr({text}, {run.start() + 1}, {len(run[0])})"
        tests.append(sql(t"trim({part:sql}, {_CLASSES.get(run[1], run[1])}) = ''"))
    return f"({' AND '.join(tests)})"


def _breaks_relation(relation: Relation, read: Reader) -> str:
    amounts = [read(name, "amount") for name in relation.columns]
    first, *others = amounts
    if relation.kind in DATE_PARTS:
        return f"{first} <> {read(relation.columns[1], f'{relation.kind}_number')}"
    if relation.kind == "order":
        return f"{first} - {others[0]} > {number(sum(relation.rounding))}"
    if relation.kind == "calendar":
        return f"{first} > {_last_day(*others)}"
    if relation.kind == "age":
        years = f"({others[1]} - {others[0]}) / {DAYS_A_YEAR}"
        return f"abs({first} - {years}) > {AGE_TOLERANCE}"
    if relation.kind == "sum":
        expected, tolerance = " + ".join(others), number(sum(relation.rounding))
    else:
        factor = number(relation.factor)
        own, *roundings = map(number, relation.rounding or (0, 0, 0))
        carried = f"{roundings[0]} * abs({others[1]}) + {roundings[1]} * abs({others[0]})"
        expected, tolerance = " * ".join([factor, *others]), f"{own} + {factor} * ({carried})"
    noise = f"{number(NOISE)} * ({' + '.join(f'abs({one})' for one in amounts)})"
    return f"abs({first} - ({expected})) > {tolerance} + {noise}"


def _last_day(month: str, year: str = "0") -> str:
    year = f"CAST({year} AS BIGINT)"
    is_common = f"{year} % 4 > 0 OR ({year} % 100 = 0 AND {year} % 400 > 0)"
    return (
        f"CASE WHEN {month} IN (1, 3, 5, 7, 8, 10, 12) THEN 31 "
        f"WHEN {month} IN (4, 6, 9, 11) THEN 30 "
        f"WHEN {month} = 2 THEN CASE WHEN {is_common} THEN 28 ELSE 29 END END"
    )
