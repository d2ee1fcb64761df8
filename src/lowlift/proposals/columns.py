"""Dropping the columns that say nothing: those that only number the rows, and empty ones."""

from collections.abc import Iterator

from lowlift.phrases import some_values
from lowlift.proposals.bench import Bench
from lowlift.proposals.counters import find_counters, heads_row_numbers
from lowlift.proposals.proposal import Idea
from lowlift.steps import DropColumns


def idle_columns(bench: Bench) -> Iterator[Idea]:
    table = bench.table
    counters = [name for name in table.cached(find_counters) if heads_row_numbers(name)]
    # Later rows may fill a column that is empty in the first.
    empty = [one.profile.name for one in table.columns if not (one.known_rows or bench.is_partial)]
    if len(counters) + len(empty) == len(table.columns):
        return
    for names, one, several in [
        (counters, "only numbers the rows", "only number the rows"),
        (empty, "is empty", "are empty"),
    ]:
        if own := tuple(filter(bench.may_change, names)):
            text = f"drop {some_values(own, 5)}, which {several if len(own) > 1 else one}"
            yield Idea((DropColumns(own),), text, own)
