"""SQL for a cell's text, which is the same in SQLite, DuckDB and PostgreSQL."""

from collections.abc import Iterable

from lowlift.domains.profiles import Profile
from lowlift.sql_text import sql

_SPACES = " \t\n\r\u00a0\u2002\u2003\u2007\u2009\u202f\u3000"
_SAMPLE_DAY = "'2001-02-03'"


def among(text: str, choices: Iterable[str]) -> str:
    return sql(t"{text:sql} IN ({choices})")


def trimmed(text: str) -> str:
    return sql(t"trim({text:sql}, {_SPACES})")


def folded(text: str) -> str:
    return f"lower({trimmed(text)})"


def session_text(name: str) -> str:
    """The cell as this session spells it, which is enough to tell a column's values apart."""
    return sql(t"coalesce(CAST(t.{name:name} AS TEXT), '')")


def cell_text(profile: Profile) -> str:
    return iso_text(profile.name) if profile.is_date else session_text(profile.name)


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


def lacks(profile: Profile) -> str:
    """Return an SQL test for the rows whose value in this column is missing."""
    return is_missing(folded(cell_text(profile)), profile)


def is_missing(plain: str, profile: Profile) -> str:
    return among(plain, sorted({"", *(marker.strip().lower() for marker in profile.missing)}))
