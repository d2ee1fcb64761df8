"""Choosing the column by which a person knows a row, in a table that has no key."""

import re
from collections.abc import Collection, Sequence

from lowlift.domains.column import ProfiledColumn
from lowlift.domains.names import Names
from lowlift.domains.profiles import Role

LEAST_FILLED = 0.9  # of the rows
LEAST_DISTINCT = 0.2  # values for each row. With fewer, it is a sort of row and not a name.

_HEADING = re.compile(r"name|title|titel|titre|t[ií]tulo|nom(bre|e)?\b|naam", re.IGNORECASE)


def title_column(columns: Sequence[ProfiledColumn], hidden: Collection[int]) -> int | None:
    """The position of the best column of names or titles that is not `hidden`, if there is one.

    One whose heading says so comes first, and then the one that tells most rows apart.
    """
    merits = {}
    for at, column in enumerate(columns):
        profile, rows = column.profile, column.counts.sum()
        if at in hidden or profile.role is Role.IGNORED or not column.is_text:
            continue
        is_headed = bool(_HEADING.search(profile.name))
        is_filled = column.counts[~column.is_missing].sum() >= LEAST_FILLED * rows
        is_telling = len(column.values) >= LEAST_DISTINCT * rows
        if is_filled and is_telling and (is_headed or _holds_plain_names(column)):
            merits[at] = is_headed, len(column.values)
    return max(merits, key=merits.__getitem__, default=None)


def _holds_plain_names(column: ProfiledColumn) -> bool:
    """Texts with digits are rather addresses, which may be a person's though nothing says so."""
    if not isinstance(column.profile.domain, Names):
        return False
    return column.values.str.contains(r"\d").sum() < len(column.values) / 10
