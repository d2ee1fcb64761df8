"""What the domains' SQL is built from. It is the same in SQLite, DuckDB and PostgreSQL.

The three have no common cast that tolerates bad input, no common regular expressions and no common
date functions, so a text is validated with `trim` and `LIKE` before it is cast.
"""

from collections.abc import Iterable

from lowlift.sql_text import sql

_SPACES = " \t\n\r\u00a0\u2002\u2003\u2007\u2009\u202f\u3000"

type SqlSteps = dict[str, str]
"""SQL expressions by name. Each may use earlier ones, `spelt`, which is the cell's text, and
`plain`, which is that text trimmed and in lower case.
"""


def number(value: float) -> str:
    return f"CAST('{float(value)!r}' AS DOUBLE PRECISION)"


def among(text: str, choices: Iterable[str]) -> str:
    return sql(t"{text:sql} IN ({choices})")


def trimmed(text: str) -> str:
    return sql(t"trim({text:sql}, {_SPACES})")


def folded(text: str) -> str:
    return f"lower({trimmed(text)})"


def session_text(name: str) -> str:
    """The cell as this session spells it, which is enough to tell a column's values apart."""
    return sql(t"coalesce(CAST(t.{name:name} AS TEXT), '')")


def replaced(text: str, olds: Iterable[str], new: str) -> str:
    for old in olds:
        text = sql(t"replace({text:sql}, {old}, {new})")
    return text


def masked(text: str) -> str:
    """The text with each digit as a 9."""
    return replaced(text, "012345678", "9")
