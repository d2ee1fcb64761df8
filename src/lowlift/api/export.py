"""`export`: rules in the language of another tool."""

from collections.abc import Sequence
from typing import Self

from lowlift.errors import LowliftError
from lowlift.options import Language, QueriedTable, RulesFile
from lowlift.rules import Rules
from lowlift.rules.holoclean import to_holoclean
from lowlift.rules.near_misses import near_misses
from lowlift.rules.sql import to_sql
from lowlift.signatures import documented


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
    """Give saved rules as an SQL query, or as denial constraints for HoloClean.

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
    if to not in ("sql", "holoclean"):
        raise LowliftError(f"rules can be exported to sql or holoclean, not {to!r}")
    known = Rules.read(rules)
    text, notes = to_sql(known, table) if to == "sql" else to_holoclean(known)
    return Exported(text, [*notes, *near_misses(known)])
