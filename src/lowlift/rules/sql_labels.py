"""SQL that parses and bins a cell's text as `check` does, in SQLite, DuckDB and PostgreSQL.

The databases' own casts read the numbers. But the three have no common cast that tolerates bad
input, no common regular expressions and no common date functions, so a text is first validated with
`trim` and `LIKE`.
"""

import re
import string
from collections.abc import Iterable

from lowlift.columns import parsing
from lowlift.columns.profiles import Profile
from lowlift.sql_text import identifier, literal

_SPACES = " \t\n\r\u00a0\u2002\u2003\u2007\u2009\u202f\u3000"
_DIGITS = literal(string.digits)
_THOUSANDS_MARKS = " \u00a0\u202f'"
_NUMERIC_DAY = re.compile(r"%([Yydm])([-/.])%([dm])\2%([Yydm])")
_LEAPS = ((1, 4), (-1, 100), (1, 400))
_NO_SUCH_DAYS = ("02-30", "02-31", "04-31", "06-31", "09-31", "11-31")

Steps = dict[str, str]
"""SQL expressions by name. Each may use earlier ones, and `plain`: the trimmed, lowercase cell."""


def among(text: str, choices: Iterable[str]) -> str:
    return f"{text} IN ({', '.join(map(literal, choices))})"


def number(value: float) -> str:
    return f"CAST('{float(value)!r}' AS DOUBLE PRECISION)"


def trimmed(text: str) -> str:
    return f"trim({text}, {literal(_SPACES)})"


def folded(text: str) -> str:
    return f"lower({trimmed(text)})"


def cell_text(name: str) -> str:
    return f"coalesce(CAST(t.{identifier(name)} AS TEXT), '')"


def lacks(profile: Profile) -> str:
    """Return an SQL test for the rows whose value in this column is missing."""
    return is_missing(folded(cell_text(profile.name)), profile)


def is_missing(plain: str, profile: Profile) -> str:
    return among(plain, sorted({"", *(marker.strip().lower() for marker in profile.missing)}))


def is_read_as_written(profile: Profile) -> bool:
    """Whether the SQL can parse the column in its own notation.

    It cannot for dates with month names, zones or the like, which it needs in ISO form.
    """
    notation = profile.notation or ""
    is_iso = notation.startswith("%Y-%m-%d") and not re.search("%#?[zI]", notation)
    return not profile.is_date or is_iso or bool(_NUMERIC_DAY.fullmatch(notation))


def label_steps(profile: Profile) -> Steps:
    """Return the steps that compute a cell's `amount` (days, for a date) and its bin's `label`."""
    notation = profile.notation or "."
    if profile.is_date:
        steps = _date_steps(notation) | _day_steps()
        edges = [number(edge / parsing.SECONDS_A_DAY) for edge in profile.edges]
    else:
        steps = _number_steps(notation, is_missing("plain", profile))
        edges = list(map(number, profile.edges))
    *labels, last = map(literal, profile.bin_labels())
    cases = [
        f"{is_missing('plain', profile)} THEN ''",
        "amount IS NULL THEN 'other text'",
        *(f"amount < {edge} THEN {label}" for edge, label in zip(edges, labels, strict=True)),
    ]
    return steps | {"label": f"CASE WHEN {' WHEN '.join(cases)} ELSE {last} END"}


def _replaced(text: str, olds: Iterable[str], new: str) -> str:
    for old in olds:
        text = f"replace({text}, {literal(old)}, {literal(new)})"
    return text


def _mask(text: str) -> str:
    return _replaced(text, "012345678", "9")


def _number_steps(decimal_mark: str, missing_test: str) -> Steps:
    """Return the steps that parse a number into `amount`, which is NULL for any other text.

    They test a mask of the text, in which each digit is a 9, T is a thousands mark, and G is such a
    mark with its three digits: 1,234.5 gives 9G.9.
    """
    marks = _THOUSANDS_MARKS + ("," if decimal_mark == "." else ".")
    exponents = [f"e{sign}{'9' * digits}" for sign in ("", "+", "-") for digits in (1, 2, 3)]
    # Past its leading digits, a number has only a fraction, an exponent or whole groups.
    is_plain = f"(mask LIKE '9%' OR mask LIKE '.9%') AND {among('ending', ['', *exponents])}"
    is_grouped = (
        "rest LIKE 'G%' AND length(mask) - length(rest) BETWEEN 1 AND 3 AND mask NOT LIKE '%.' "
        "AND body NOT LIKE '0%' AND (ltrim(rest, 'G') = '' OR rtrim(ltrim(rest, 'G'), '9') = '.')"
    )
    cast = "CAST(replace(marked, 'T', '') AS DOUBLE PRECISION)"
    # PostgreSQL fails on a number that no float can hold.
    is_huge = "mask LIKE '%e%999' AND substr(body, length(body) - 2, 1) > '2' OR length(body) > 99"
    is_number = f"NOT ({is_huge}) AND NOT {missing_test} AND (({is_plain}) OR ({is_grouped}))"
    has_sign = "substr(marked, 1, 1) IN ('+', '-')"
    return {
        "marked": _replaced(_replaced("plain", marks, "T"), ",", "."),
        "body": f"CASE WHEN {has_sign} THEN substr(marked, 2) ELSE marked END",
        "mask": _replaced(_mask("body"), ["T999"], "G"),
        "rest": "ltrim(mask, '9')",
        "ending": "CASE WHEN rest LIKE '.%' THEN ltrim(substr(rest, 2), '9') ELSE rest END",
        "amount": f"CASE WHEN {is_number} THEN {cast} END",
    }


def _date_steps(notation: str) -> Steps:
    """Return the steps that give `moment`: the date as ISO text, or NULL for any other text."""
    day = _NUMERIC_DAY.fullmatch(notation)
    steps = _reordered(*day.groups()) if day else {"iso": "replace(plain, 't', ' ')"}
    is_date = (
        f"{_mask('substr(iso, 1, 11)')} IN ('9999-99-99', '9999-99-99 ') "
        "AND substr(iso, 6, 2) BETWEEN '01' AND '12' AND substr(iso, 9, 2) BETWEEN '01' AND '31' "
        f"AND NOT {among('substr(iso, 6, 5)', _NO_SUCH_DAYS)}"
    )
    return steps | {"moment": f"CASE WHEN {is_date} THEN iso || ':00' END"}


def _day_steps() -> Steps:
    """Return the steps that turn `moment` into `amount`, the days since 1970, by arithmetic."""

    def part(start: int, length: int = 2) -> str:
        return f"CAST(substr(moment, {start}, {length}) AS INTEGER)"

    def quotient(dividend: str, divisor: int) -> str:
        return f"({dividend} - ({dividend}) % {divisor}) / {divisor}"

    has_time = f"{_mask('substr(moment, 11, 9)')} = ' 99:99:99'"
    seconds = f"3600 * {part(12)} + 60 * {part(15)} + {part(18)}"
    leap_days = " + ".join(f"{sign} * {quotient('march_year', years)}" for sign, years in _LEAPS)
    month_days = quotient("153 * ((month_number + 9) % 12) + 2", 5)
    days = f"365 * march_year + {leap_days} + {month_days} + day_number - 719469"
    day = number(parsing.SECONDS_A_DAY)
    return {
        "year_number": part(1, 4),
        "month_number": part(6),
        "day_number": part(9),
        "march_year": "year_number - CASE WHEN month_number < 3 THEN 1 ELSE 0 END",
        "amount": f"(({days}) * {day} + CASE WHEN {has_time} THEN {seconds} ELSE 0 END) / {day}",
    }


def _reordered(first: str, mark: str, second: str, third: str) -> Steps:
    """Return the steps that put a date such as 31/12/2020 into ISO order, as `iso`.

    A text in ISO order passes through, since the database may have loaded the column as dates.
    """

    def split(text: str) -> tuple[str, str]:
        width = f"length({text}) - length(ltrim({text}, {_DIGITS}))"
        is_divided = f"substr({text}, {width} + 1, 1) = '{mark}'"
        return (
            f"substr({text}, 1, {width})",
            f"CASE WHEN {is_divided} THEN substr({text}, {width} + 2) END",
        )

    def padded(part: str) -> str:
        return f"CASE WHEN length({part}) = 1 THEN '0' || {part} ELSE {part} END"

    (one, rest), (two, three) = split("plain"), split("rest")
    parts = {first: one, second: two, third: three}
    year = (
        parts.get("Y") or f"CASE WHEN {parts['y']} < '70' THEN '20' ELSE '19' END || {parts['y']}"
    )
    reordered = f"{year} || '-' || {padded(parts['m'])} || '-' || {padded(parts['d'])}"
    return {
        "rest": rest,
        "iso": f"CASE WHEN plain LIKE '____-__-__' THEN plain ELSE {reordered} END",
    }
