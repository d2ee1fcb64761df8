"""SQL that parses and bins a cell's text as `check` does, in SQLite, DuckDB and PostgreSQL.

The databases' own casts read the numbers. But the three have no common cast that tolerates bad
input, no common regular expressions and no common date functions, so a text is first validated with
`trim` and `LIKE`.
"""

import re
import string
from collections.abc import Iterable

from lowlift.domains import parsing
from lowlift.domains.profiles import Profile
from lowlift.domains.sql_cells import among, is_missing
from lowlift.sql_text import sql

_THOUSANDS_MARKS = " \u00a0\u202f'"
_NOTATION = re.compile(
    r"%([YydmbB])([-/. ])%([dmbB])([-/. ]|, )%([Yyd])([ T]%[HI]:%M(:%S(%\.f)?)?( %p|%#?z)?)?"
)
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_LEAPS = ((1, 4), (-1, 100), (1, 400))
_DAYS_BEFORE_1970 = 719_468  # since 1 March of the year 0
_NO_SUCH_DAYS = ("02-30", "02-31", "04-31", "06-31", "09-31", "11-31")

Steps = dict[str, str]
"""SQL expressions by name. Each may use earlier ones, and `plain`: the trimmed, lowercase cell."""


def number(value: float) -> str:
    return f"CAST('{float(value)!r}' AS DOUBLE PRECISION)"


def is_read_as_written(profile: Profile) -> bool:
    """Whether the SQL can parse the column in its own notation.

    It can in any that Lowlift finds by itself, but a rules file may give others.
    """
    notation = profile.notation or ""
    return not profile.is_date or _is_iso(notation) or bool(_NOTATION.fullmatch(notation))


def _is_iso(notation: str) -> bool:
    return notation.startswith("%Y-%m-%d") and "%I" not in notation


def label_steps(profile: Profile) -> Steps:
    """Return the steps that compute a cell's `amount` (days, for a date) and its bin's `label`."""
    notation = profile.notation or "."
    if profile.is_date:
        steps = _date_steps(notation) | _day_steps(is_zoned=notation.endswith("z"))
        edges = [number(edge / parsing.SECONDS_A_DAY) for edge in profile.edges]
    else:
        steps = _number_steps(notation, is_missing("plain", profile))
        edges = list(map(number, profile.edges))
    *labels, last = (sql(t"{label}") for label in profile.bin_labels())
    cases = [
        f"{is_missing('plain', profile)} THEN ''",
        "amount IS NULL THEN 'other text'",
        *(f"amount < {edge} THEN {label}" for edge, label in zip(edges, labels, strict=True)),
    ]
    return steps | {"label": f"CASE WHEN {' WHEN '.join(cases)} ELSE {last} END"}


def _replaced(text: str, olds: Iterable[str], new: str) -> str:
    for old in olds:
        text = sql(t"replace({text:sql}, {old}, {new})")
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
    found = None if _is_iso(notation) else _NOTATION.fullmatch(notation)
    steps = _reordered(found) if found else {"iso": "replace(plain, 't', ' ')"}
    is_date = (
        f"{_mask('substr(iso, 1, 11)')} IN ('9999-99-99', '9999-99-99 ') "
        "AND substr(iso, 6, 2) BETWEEN '01' AND '12' AND substr(iso, 9, 2) BETWEEN '01' AND '31' "
        f"AND NOT {among('substr(iso, 6, 5)', _NO_SUCH_DAYS)}"
    )
    return steps | {"moment": f"CASE WHEN {is_date} THEN iso || ':00' END"}


def _day_steps(is_zoned: bool) -> Steps:
    """Return the steps that turn `moment` into `amount`, the days since 1970, by arithmetic.

    They also give the date's `year_number`, `month_number` and `day_number`.
    """

    def part(start: int) -> str:
        return f"CAST(substr(moment, {start}, 2) AS INTEGER)"

    has_time = f"{_mask('substr(moment, 11, 9)')} = ' 99:99:99'"
    seconds = (
        f"CASE WHEN {has_time} THEN 3600 * {part(12)} + 60 * {part(15)} + {part(18)} ELSE 0 END"
    )
    year = f"(100 * {part(1)} + {part(3)})"
    leap_days = " + ".join(f"{sign} * {_quotient('march_year', years)}" for sign, years in _LEAPS)
    month_days = _quotient(f"153 * (({part(6)} + 9) % 12) + 2", 5)
    day = number(parsing.SECONDS_A_DAY)
    steps = {
        "march_year": f"{year} - CASE WHEN {part(6)} < 3 THEN 1 ELSE 0 END",
        "days": f"365 * march_year + {leap_days} + {month_days} + {part(9)} - 1",
        "seconds": f"{seconds} - zone_seconds" if is_zoned else seconds,
        "amount": f"((days - {_DAYS_BEFORE_1970}) * {day} + seconds) / {day}",
    }
    if is_zoned:
        return _zone_steps() | steps | _utc_date_steps()
    return steps | {"year_number": year, "month_number": part(6), "day_number": part(9)}


def _zone_steps() -> Steps:
    """Return the steps that read an offset such as +01, -0800 or +05:30 into `zone_seconds`."""
    hours, minutes = (f"CAST(substr(zone_text, {at}, 2) AS INTEGER)" for at in (2, 4))
    has_offset = among(_mask("substr(zone_text, 1, 5)"), ["+9999", "-9999"])
    sign = "CASE WHEN zone_text LIKE '-%' THEN -1 ELSE 1 END"
    seconds = f"{sign} * (3600 * {hours} + 60 * {minutes})"
    return {
        "zone_text": f"replace(ltrim(substr(moment, 20), '.{string.digits}'), ':', '')",
        "zone_seconds": f"CASE WHEN {has_offset} THEN {seconds} ELSE 0 END",
    }


def _utc_date_steps() -> Steps:
    """Return the steps that find the date in UTC, from `days` and `seconds`.

    The days count from 1 March of the year 0, so that a leap day is the last of its year.
    """
    shift = (
        f"CASE WHEN seconds < 0 THEN -1 WHEN seconds < {parsing.SECONDS_A_DAY} THEN 0 ELSE 1 END"
    )
    years = f"100 * {_quotient('quarter_days', 146097)} + {_quotient('in_century', 1461)}"
    return {
        "quarter_days": f"4 * (days + {shift}) + 3",
        "in_century": f"4 * {_quotient('quarter_days % 146097', 4)} + 3",
        "in_year": f"5 * {_quotient('in_century % 1461', 4)} + 2",
        "day_number": f"{_quotient('in_year % 153', 5)} + 1",
        "month_number": f"({_quotient('in_year', 153)} + 2) % 12 + 1",
        "year_number": f"{years} + CASE WHEN month_number < 3 THEN 1 ELSE 0 END",
    }


def _quotient(dividend: str, divisor: int) -> str:
    return f"({dividend} - ({dividend}) % {divisor}) / {divisor}"


def _reordered(notation: re.Match[str]) -> Steps:
    """Return the steps that put a date such as 31/12/2020 into ISO order, as `iso`.

    A text in ISO order passes through, since the database may have loaded the column as dates.
    """
    first, first_mark, second, second_mark, third, time, *_ = notation.groups()
    steps: Steps = {}
    parts = {}
    text = "plain"
    for code, mark in ((first, first_mark), (second, second_mark), (third, "")):
        own = {"Y": "year", "y": "year", "d": "day"}.get(code, "month")
        alphabet = string.ascii_lowercase if code in "bB" else string.digits
        steps[f"{own}_text"], steps[f"after_{own}"] = _split(text, alphabet, mark)
        parts[own], text = _iso_part(f"{own}_text", code), f"after_{own}"
    if time:
        steps["hour_text"], steps["after_hour"] = _split(f"substr({text}, 2)", string.digits, ":")
        clock = f"' ' || {_iso_part('hour_text', time[2])} || ':' || rtrim(after_hour, ' amp')"
    else:
        clock = f"CASE WHEN {text} = '' THEN '' END"
    reordered = f"{parts['year']} || '-' || {parts['month']} || '-' || {parts['day']} || {clock}"
    is_iso = f"{_mask('substr(plain, 1, 10)')} = '9999-99-99' AND plain NOT LIKE '%m'"
    return steps | {"iso": f"CASE WHEN {is_iso} THEN plain ELSE {reordered} END"}


def _split(text: str, alphabet: str, mark: str) -> tuple[str, str]:
    """Return SQL for a text's leading run of the alphabet, and for what follows it and the mark."""
    rest = sql(t"ltrim({text:sql}, {alphabet})")
    return (
        f"substr({text}, 1, length({text}) - length({rest}))",
        f"CASE WHEN {rest} LIKE '{mark}%' THEN substr({rest}, {len(mark) + 1}) END",
    )


def _iso_part(text: str, code: str) -> str:
    """Return SQL for a part of a date as ISO spells it. `code` is its letter in a notation."""
    padded = f"CASE WHEN length({text}) = 1 THEN '0' || {text} ELSE {text} END"
    match code:
        case "Y":
            return text
        case "y":
            return f"CASE WHEN {text} < '70' THEN '20' ELSE '19' END || {text}"
        case "b" | "B":
            months = {name[:3]: at for at, name in enumerate(_MONTHS, 1)}
            return _looked_up(
                text, months | {name: months[name[:3]] for name in _MONTHS if code == "B"}
            )
        case "I":
            hours = {f"{hour % 12 or 12:02} {'ap'[hour // 12]}m": hour for hour in range(24)}
            return _looked_up(f"{padded} || substr(plain, length(plain) - 2)", hours)
    return padded


def _looked_up(text: str, numbers: dict[str, int]) -> str:
    cases = " ".join(f"WHEN '{key}' THEN '{value:02}'" for key, value in numbers.items())
    return f"CASE {text} {cases} END"
