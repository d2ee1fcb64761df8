"""SQL that gives a cell's text the label that `check` gives it, in both SQLite and DuckDB.

The two share no regular expressions and no cast that forgives, so a text is judged by its *mask*,
in which each digit is a 9.
"""

import re
import sys
from collections.abc import Iterable

from lowlift.columns import parsing
from lowlift.columns.profiles import Profile
from lowlift.errors import LowliftError

_SPACES = " \t\n\u00a0\u202f"
_THOUSANDS_MARKS = " \u00a0\u202f'"
_NUMERIC_DAY = re.compile(r"%([Yydm])([-/.])%([dm])\2%([Yydm])")
_LEAPS = ((1, 4), (-1, 100), (1, 400))
_NO_SUCH_DAYS = ("02-30", "02-31", "04-31", "06-31", "09-31", "11-31")

Steps = dict[str, str]
"""Expressions by name, each of which may use `plain` and those before it."""


def literal(text: str) -> str:
    return _quoted(text, "'")


def identifier(name: str) -> str:
    return _quoted(name, '"')


def _quoted(text: str, mark: str) -> str:
    if "\0" in text:
        raise LowliftError(f"SQL cannot hold the text {text!r}")
    return mark + text.replace(mark, mark * 2) + mark


def among(text: str, choices: Iterable[str]) -> str:
    return f"{text} IN ({', '.join(map(literal, choices))})"


def number(value: float) -> str:
    return f"CAST('{float(value)!r}' AS DOUBLE)"


def trimmed(text: str) -> str:
    return f"trim({text}, {literal(_SPACES)})"


def folded(text: str) -> str:
    return f"lower({trimmed(text)})"


def cell_text(name: str) -> str:
    return f"coalesce(CAST(t.{identifier(name)} AS TEXT), '')"


def lacks(profile: Profile) -> str:
    return is_missing(folded(cell_text(profile.name)), profile)


def is_missing(plain: str, profile: Profile) -> str:
    return among(plain, sorted({"", *(marker.strip().lower() for marker in profile.missing)}))


def is_read_as_written(profile: Profile) -> bool:
    """False for dates with month names, zones or the like, which the SQL takes in ISO form."""
    notation = profile.notation or ""
    is_iso = notation.startswith("%Y-%m-%d") and not re.search("%#?[zI]", notation)
    return not profile.is_date or is_iso or bool(_NUMERIC_DAY.fullmatch(notation))


def label_steps(profile: Profile) -> Steps:
    """The steps from a cell to the `label` of its bin, and to its `amount` or its day."""
    notation = profile.notation or "."
    if profile.is_date:
        steps = _date_steps(notation) | _day_steps()
        edges = [literal(parsing.spell(edge, notation)) for edge in profile.edges]
    else:
        is_known = f"NOT {is_missing('plain', profile)}"
        steps = _number_steps(notation) | {"amount": f"CASE WHEN {is_known} THEN quantity END"}
        edges = list(map(number, profile.edges))
    *labels, last = map(literal, profile.bin_labels())
    cases = [
        f"{is_missing('plain', profile)} THEN ''",
        "quantity IS NULL THEN 'other text'",
        *(f"quantity < {edge} THEN {label}" for edge, label in zip(edges, labels, strict=True)),
    ]
    return steps | {"label": f"CASE WHEN {' WHEN '.join(cases)} ELSE {last} END"}


def _replaced(text: str, olds: Iterable[str], new: str) -> str:
    for old in olds:
        text = f"replace({text}, {literal(old)}, {literal(new)})"
    return text


def _matches(text: str, *patterns: str) -> str:
    return "(" + " OR ".join(f"{text} GLOB '{pattern}'" for pattern in patterns) + ")"


def _number_steps(decimal_mark: str) -> Steps:
    """In the mask, G is a thousands mark with its three digits."""
    marks = _THOUSANDS_MARKS + ("," if decimal_mark == "." else ".")
    is_decimal = "trim(mask, '9') IN ('', '.') AND mask GLOB '*9*'"
    is_scientific = (
        f"{among(_replaced('mask', '9', ''), ['e', '.e', 'e-', '.e-', 'e+', '.e+'])} AND "
        f"{_matches('mask', '*9e9*', '*9.e9*', '*9e[+-]9*', '*9.e[+-]9*')} "
        f"AND NOT {_matches('mask', '*9[+-]*')}"
    )
    is_grouped = (
        f"{_matches('mask', '9G*', '99G*', '999G*')} AND unsigned_text NOT LIKE '0%' AND mask NOT "
        "LIKE '%.' AND (rtrim(ltrim(mask, '9'), 'G') = '' OR "
        "rtrim(ltrim(ltrim(mask, '9'), 'G'), '9') = '.')"
    )
    is_number = " OR ".join(f"({test})" for test in (is_decimal, is_scientific, is_grouped))
    return {
        "marked": _replaced(_replaced("plain", marks, "T"), ",", "."),
        "unsigned_text": "CASE WHEN marked GLOB '[+-]*' THEN substr(marked, 2) ELSE marked END",
        "mask": _replaced(_replaced("unsigned_text", "012345678", "9"), ["T999"], "G"),
        "parsed": f"CASE WHEN {is_number} THEN CAST(replace(marked, 'T', '') AS DOUBLE) END",
        "quantity": f"CASE WHEN abs(parsed) <= {sys.float_info.max} THEN parsed END",
    }


def _date_steps(notation: str) -> Steps:
    """Dates are compared as ISO text."""
    day = _NUMERIC_DAY.fullmatch(notation)
    steps = _reordered(*day.groups()) if day else {"iso": "replace(plain, 't', ' ')"}
    is_date = (
        f"iso GLOB '{'[0-9]' * 4}-[01][0-9]-[0-3][0-9]{'' if day else '*'}' "
        "AND substr(iso, 6, 2) BETWEEN '01' AND '12' AND substr(iso, 9, 2) BETWEEN '01' AND '31' "
        f"AND NOT {among('substr(iso, 6, 5)', _NO_SUCH_DAYS)}"
    )
    # The seconds let a time without them reach an edge that has them.
    return steps | {"quantity": f"CASE WHEN {is_date} THEN iso || ':00' END"}


def _day_steps() -> Steps:
    """The days since 1970, by arithmetic, since the two databases share no function for it."""

    def part(start: int, length: int = 2) -> str:
        return f"CAST(substr(quantity, {start}, {length}) AS INTEGER)"

    def quotient(dividend: str, divisor: int) -> str:
        return f"({dividend} - ({dividend}) % {divisor}) / {divisor}"

    has_time = _matches("substr(quantity, 11)", " [0-9][0-9]:[0-9][0-9]:[0-9][0-9]*")
    seconds = f"3600 * {part(12)} + 60 * {part(15)} + {part(18)}"
    leap_days = " + ".join(f"{sign} * {quotient('march_year', years)}" for sign, years in _LEAPS)
    month_days = quotient("153 * ((month_number + 9) % 12) + 2", 5)
    return {
        "year_number": part(1, 4),
        "month_number": part(6),
        "day_number": part(9),
        "march_year": "year_number - CASE WHEN month_number < 3 THEN 1 ELSE 0 END",
        "amount": f"365 * march_year + {leap_days} + {month_days} + day_number - 719469 + "
        f"CASE WHEN {has_time} THEN {seconds} ELSE 0 END / {number(parsing.SECONDS_A_DAY)}",
    }


def _reordered(first: str, mark: str, second: str, third: str) -> Steps:
    def split(text: str) -> tuple[str, str]:
        at = f"instr({text}, '{mark}')"
        return f"substr({text}, 1, {at} - 1)", f"substr({text}, {at} + 1)"

    def padded(part: str) -> str:
        return f"CASE WHEN length({part}) = 1 THEN '0' || {part} ELSE {part} END"

    (one, rest), (two, three) = split("plain"), split("rest")
    parts = {first: one, second: two, third: three}
    year = (
        parts.get("Y") or f"CASE WHEN {parts['y']} < '70' THEN '20' ELSE '19' END || {parts['y']}"
    )
    return {
        "rest": rest,
        "iso": f"{year} || '-' || {padded(parts['m'])} || '-' || {padded(parts['d'])}",
    }
