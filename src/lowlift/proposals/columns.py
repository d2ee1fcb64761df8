"""Dropping the columns that say nothing, and tidying the names of the rest."""

import re
from collections.abc import Iterator

from lowlift.domains.column import ProfiledColumn
from lowlift.domains.headings import heads_labels
from lowlift.phrases import some_values
from lowlift.proposals.bench import Bench
from lowlift.proposals.counters import find_counters, heads_row_numbers
from lowlift.proposals.proposal import Idea
from lowlift.steps import DropColumns, TidyNames

_YEAR = r"\b(?:19|20)\d\d"
FEWEST_COLUMNS = 6  # Among fewer, a column of one value is in nobody's way.
FEWEST_ALIKE = 30  # rows, for one value in all of them to be more than chance


def idle_columns(bench: Bench) -> Iterator[Idea]:
    table = bench.table
    counters = [name for name in table.cached(find_counters) if heads_row_numbers(name)]
    # Later rows may fill a column that is empty in the first.
    empty = [one.profile.name for one in table.columns if not (one.known_rows or bench.is_partial)]
    is_large = bench.height >= FEWEST_ALIKE and len(table.columns) >= FEWEST_COLUMNS
    is_telling = is_large and not bench.is_partial
    constant = [name for name, one in bench.open_columns() if is_telling and _says_nothing(one)]
    if len(counters) + len(empty) + len(constant) == len(table.columns):
        return
    for names, one, several in [
        (counters, "only numbers the rows", "only number the rows"),
        (empty, "is empty", "are empty"),
        (constant, "has one value in all rows", "each have one value in all rows"),
    ]:
        if own := tuple(filter(bench.may_change, names)):
            text = f"drop {some_values(own, 5)}, which {several if len(own) > 1 else one}"
            yield Idea((DropColumns(own),), text, own)


def _says_nothing(column: ProfiledColumn) -> bool:
    """One date, year or id in all rows tells this delivery from the next."""
    return (
        len(column.values) == 1
        and not column.profile.domain.is_date
        and not re.search(_YEAR, column.values[0])
        and not heads_labels(column.profile.name)
    )


def untidy_names(bench: Bench) -> Iterator[Idea]:
    names = bench.table.dataset.names
    untidy = tuple(name for name in names if TidyNames.tidied(name) != name)
    stay_distinct = len(set(map(TidyNames.tidied, names))) == len(names)
    if untidy and stay_distinct and all(map(bench.may_change, untidy)):
        yield Idea((TidyNames(),), f"{TidyNames().describe()}: {some_values(untidy)}", untidy)
