"""`export`: rules in the language of another tool."""

from collections.abc import Sequence
from typing import Literal, Self

from lowlift.errors import LowliftError
from lowlift.files.outputs import PathName
from lowlift.rules import Rules
from lowlift.rules.holoclean import to_holoclean
from lowlift.rules.near_misses import near_misses
from lowlift.rules.sql import to_sql


class Exported(str):
    """The exported text. `notes` say where it differs from `check`."""

    notes: Sequence[str]

    def __new__(cls, text: str, notes: Sequence[str] = ()) -> Self:
        exported = super().__new__(cls, text)
        exported.notes = notes
        return exported


def export(
    rules: Rules | PathName, to: Literal["sql", "holoclean"], *, table: str = "data"
) -> Exported:
    """Give a query for the rows of `table` that break the rules, or denial constraints."""
    if to not in ("sql", "holoclean"):
        raise LowliftError(f"rules can be exported to sql or holoclean, not {to!r}")
    known = Rules.read(rules)
    text, notes = to_sql(known, table) if to == "sql" else to_holoclean(known)
    return Exported(text, [*notes, *near_misses(known)])
