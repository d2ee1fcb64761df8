"""SQL that reads a date as `Dates` does."""

import re
import string

from lowlift.domains.dates.formats import SECONDS_A_DAY
from lowlift.domains.dates.readings import MONTH_NAMES
from lowlift.domains.sql import SqlSteps, among, masked, number, session_text
from lowlift.sql_text import sql

_SAMPLE_DAY = "'2001-02-03'"
_NOTATION = re.compile(
    r"%([YydmbB])([-/. ])%([dmbB])([-/. ]|, )%([Yyd])([ T]%[HI]:%M(:%S(%\.f)?)?( %p|%#?z)?)?"
)
_LEAPS = ((1, 4), (-1, 100), (1, 400))
_DAYS_BEFORE_1970 = 719_468  # since 1 March of the year 0
_NO_SUCH_DAYS = ("02-30", "02-31", "04-31", "06-31", "09-31", "11-31")
_FOURS = [f"{number:02}" for number in range(0, 100, 4)]


def date_steps(notation: str) -> SqlSteps:
    """Return the steps that parse a date into `amount`, in days, which is NULL for other text."""
    return _moment_steps(notation) | _day_steps(is_zoned=notation.endswith("z"))


def can_parse(notation: str) -> bool:
    """True of any format that Lowlift finds by itself, but a rules file may give others."""
    return _is_iso(notation) or bool(_NOTATION.fullmatch(notation))


def iso_text(name: str) -> str:
    """The cell's text, with a stored date or timestamp in ISO form under any DateStyle.

    The three databases share no function that tells a setting or a type. So a sample day is spelt:
    as a date, which shows the style, and in the column's own type, which shows that type.
    """

    def spelt(value: str, kind: str) -> str:
        return f"CAST(CAST({value} AS {kind}) AS TEXT)"

    cell, text = sql(t"t.{name:name}"), session_text(name)
    style, day = spelt(_SAMPLE_DAY, "DATE"), spelt(cell, "DATE")
    month_at = f"CASE WHEN {style} LIKE '02%' THEN 1 ELSE 4 END"
    parts = (f"substr({day}, {part})" for part in ("7", f"{month_at}, 2", f"5 - {month_at}, 2"))
    times = {
        "DATE": "''",
        "TIMESTAMP": f"' ' || {spelt(f'CAST({cell} AS TIMESTAMP)', 'TIME')}",
        "TIMESTAMPTZ": f"' ' || {spelt(f'CAST({cell} AS TIMESTAMPTZ)', 'TIMETZ')}",
    }
    own = f"CAST(CASE WHEN 1 = 0 THEN {cell} ELSE {_SAMPLE_DAY} END AS TEXT)"
    cases = " ".join(f"WHEN {spelt(_SAMPLE_DAY, kind)} THEN {time}" for kind, time in times.items())
    iso = " || '-' || ".join(parts) + f" || CASE {own} {cases} END"
    is_as_it_is = f"{style} LIKE '2001%' OR {text} LIKE '%infinity'"
    return (
        f"CASE WHEN {is_as_it_is} THEN {text} WHEN {own} = {_SAMPLE_DAY} THEN {text} "
        f"ELSE coalesce({iso}, {text}) END"
    )


def _is_iso(notation: str) -> bool:
    return notation.startswith("%Y-%m-%d") and "%I" not in notation


def _moment_steps(notation: str) -> SqlSteps:
    """Return the steps that give `moment`: the date as ISO text, or NULL for any other text."""
    found = None if _is_iso(notation) else _NOTATION.fullmatch(notation)
    steps = _reordered(found) if found else {"iso": "replace(plain, 't', ' ')"}
    century, year = "substr(iso, 1, 2)", "substr(iso, 3, 2)"
    is_leap = among(f"coalesce(nullif({year}, '00'), {century})", _FOURS)
    is_date = (
        f"{masked('substr(iso, 1, 11)')} IN ('9999-99-99', '9999-99-99 ') "
        "AND substr(iso, 6, 2) BETWEEN '01' AND '12' AND substr(iso, 9, 2) BETWEEN '01' AND '31' "
        f"AND NOT {among('substr(iso, 6, 5)', _NO_SUCH_DAYS)} "
        f"AND (substr(iso, 6, 5) <> '02-29' OR {is_leap})"
    )
    return steps | {"moment": f"CASE WHEN {is_date} THEN iso || ':00' END"}


def _day_steps(is_zoned: bool) -> SqlSteps:
    """Return the steps that turn `moment` into `amount`, the days since 1970, by arithmetic.

    They also give the date's `year_number`, `month_number` and `day_number`.
    """

    def part(start: int) -> str:
        return f"CAST(substr(moment, {start}, 2) AS INTEGER)"

    has_time = f"{masked('substr(moment, 11, 9)')} = ' 99:99:99'"
    seconds = (
        f"CASE WHEN {has_time} THEN 3600 * {part(12)} + 60 * {part(15)} + {part(18)} ELSE 0 END"
    )
    year = f"(100 * {part(1)} + {part(3)})"
    leap_days = " + ".join(f"{sign} * {_quotient('march_year', years)}" for sign, years in _LEAPS)
    month_days = _quotient(f"153 * (({part(6)} + 9) % 12) + 2", 5)
    day = number(SECONDS_A_DAY)
    steps = {
        "march_year": f"{year} - CASE WHEN {part(6)} < 3 THEN 1 ELSE 0 END",
        "days": f"365 * march_year + {leap_days} + {month_days} + {part(9)} - 1",
        "seconds": f"{seconds} - zone_seconds" if is_zoned else seconds,
        "amount": f"((days - {_DAYS_BEFORE_1970}) * {day} + seconds) / {day}",
    }
    if is_zoned:
        return _zone_steps() | steps | _utc_date_steps()
    return steps | {"year_number": year, "month_number": part(6), "day_number": part(9)}


def _zone_steps() -> SqlSteps:
    """Return the steps that read an offset such as +01, -0800 or +05:30 into `zone_seconds`."""
    hours, minutes = (f"CAST(substr(zone_text, {at}, 2) AS INTEGER)" for at in (2, 4))
    has_offset = among(masked("substr(zone_text, 1, 5)"), ["+9999", "-9999"])
    sign = "CASE WHEN zone_text LIKE '-%' THEN -1 ELSE 1 END"
    seconds = f"{sign} * (3600 * {hours} + 60 * {minutes})"
    return {
        "zone_text": f"replace(ltrim(substr(moment, 20), '.{string.digits}'), ':', '')",
        "zone_seconds": f"CASE WHEN {has_offset} THEN {seconds} ELSE 0 END",
    }


def _utc_date_steps() -> SqlSteps:
    """Return the steps that find the date in UTC, from `days` and `seconds`.

    The days count from 1 March of the year 0, so that a leap day is the last of its year.
    """
    shift = f"CASE WHEN seconds < 0 THEN -1 WHEN seconds < {SECONDS_A_DAY} THEN 0 ELSE 1 END"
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


def _reordered(notation: re.Match[str]) -> SqlSteps:
    """Return the steps that put a date such as 31/12/2020 into ISO order, as `iso`.

    A text in ISO order passes through, since the database may have loaded the column as dates.
    """
    first, first_mark, second, second_mark, third, time, *_ = notation.groups()
    steps: SqlSteps = {}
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
    is_iso = f"{masked('substr(plain, 1, 10)')} = '9999-99-99' AND plain NOT LIKE '%m'"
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
            months = {name[:3]: at for at, name in enumerate(MONTH_NAMES, 1)}
            return _looked_up(
                text, months | {name: months[name[:3]] for name in MONTH_NAMES if code == "B"}
            )
        case "I":
            hours = {f"{hour % 12 or 12:02} {'ap'[hour // 12]}m": hour for hour in range(24)}
            return _looked_up(f"{padded} || substr(plain, length(plain) - 2)", hours)
    return padded


def _looked_up(text: str, numbers: dict[str, int]) -> str:
    cases = " ".join(f"WHEN '{key}' THEN '{value:02}'" for key, value in numbers.items())
    return f"CASE {text} {cases} END"
