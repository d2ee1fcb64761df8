"""`export`: rules in the language of another tool."""

from collections.abc import Callable, Sequence
from typing import Self

from lowlift.errors import LowliftError
from lowlift.options import Language, QueriedTable, RulesFile
from lowlift.rules import Rules
from lowlift.rules.dbt import to_dbt
from lowlift.rules.holoclean import to_holoclean
from lowlift.rules.near_misses import near_misses
from lowlift.rules.pandera import to_pandera
from lowlift.rules.sql import to_sql
from lowlift.signatures import documented

_EXPORTERS: dict[str, Callable[[Rules, str], tuple[str, list[str]]]] = {
    "sql": to_sql,
    "dbt": to_dbt,
    "pandera": lambda rules, _: to_pandera(rules),
    "holoclean": lambda rules, _: to_holoclean(rules),
}


class Exported(str):
    """The exported rules, as a string.

    Attributes
    ----------
    notes : sequence of str
        Where the export differs from `check`, such as rules that the language cannot express.

    Examples
    --------
    >>> exported = lowlift.export(lowlift.scan(lowlift.example()).rules, "holoclean")
    >>> exported.startswith("t1&")
    True
    """

    notes: Sequence[str]

    def __new__(cls, text: str, notes: Sequence[str] = ()) -> Self:
        exported = super().__new__(cls, text)
        exported.notes = notes
        return exported


@documented
def export(rules: RulesFile, to: Language, *, table: QueriedTable = "data") -> Exported:
    """Give saved rules as an SQL query, dbt tests, a pandera schema or HoloClean's constraints.

    The query returns the rows that `check` reports. It runs on SQLite, DuckDB and PostgreSQL.

    Returns
    -------
    Exported
        The text, with notes on where it differs from `check`.

    Examples
    --------
    >>> rules = lowlift.scan(lowlift.example()).rules
    >>> '"people"' in lowlift.export(rules, "sql", table="people")
    True
    """
    if to not in _EXPORTERS:
        raise LowliftError(f"rules can be exported to {', '.join(_EXPORTERS)}, not {to!r}")
    known = Rules.read(rules)
    text, notes = _EXPORTERS[to](known, table)
    return Exported(text, [*notes, *near_misses(known)])
