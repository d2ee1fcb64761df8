"""Dropping rows: stray ones, empty ones, and copies."""

from collections.abc import Iterator

import numpy as np

from lowlift.arrays import Flags, Ints
from lowlift.detectors.rows.duplicates import expected_repeats, find_repeats, unlikely_repeats
from lowlift.detectors.rows.stray_rows import strays_of
from lowlift.domains import Emails
from lowlift.domains.headings import heads_labels
from lowlift.domains.profiles import Role
from lowlift.evidence.profiled import ProfiledTable
from lowlift.phrases import shown, some_values
from lowlift.proposals.bench import Bench
from lowlift.proposals.counters import find_counters, heads_row_numbers
from lowlift.proposals.proposal import Idea
from lowlift.steps import DropDuplicates, DropEmpty, DropStray
from lowlift.table.dataset import Block

MOST_COPIES = 0.1  # With no key to show otherwise, more are events that happen to be alike.
MOST_NUMBERED_COPIES = 0.02  # the same, where each has an id of its own
NEGLIGIBLE_NUMBERED_PAIRS = 1e-6  # so few, since columns are seldom independent
LEAST_AGREEMENT = 0.6  # of their other cells, for two rows to be one record


def stray_rows(bench: Bench) -> Iterator[Idea]:
    dataset = bench.table.dataset
    strays = bench.table.cached(strays_of)
    rows = np.unique(np.concatenate([strays.headers, strays.totals, strays.bare_totals]))
    if len(rows):
        yield Idea((DropStray(),), DropStray().describe(), tuple(dataset.names), rows)


def empty_rows(bench: Bench) -> Iterator[Idea]:
    table = bench.table
    if len(rows := table.cached(_find_empty_rows)):
        step = DropEmpty(_left_out(table))
        yield Idea((step,), step.describe(), tuple(table.dataset.names), rows)


def copies(bench: Bench) -> Iterator[Idea]:
    table, names = bench.table, tuple(bench.table.dataset.names)
    rows = _copies(table)
    if len(np.setdiff1d(rows, table.cached(_find_empty_rows))):
        counters = table.cached(find_counters)
        apart = f", apart from {some_values(counters)}" * bool(counters)
        text = f"drop the rows that repeat an earlier one{apart}"
        yield Idea((DropDuplicates(ignore=_left_out(table)),), text, names, rows)
    if (key := _unique_id(table)) and len(own := _copies_apart_from(key, table)) > len(rows):
        text = f"drop the rows that repeat an earlier one in all but their {shown(key)}"
        yield Idea((DropDuplicates(ignore=(*_left_out(table), key)),), text, names, own)
    for at, column in enumerate(table.columns):
        is_identifier = at == table.key or isinstance(column.profile.domain, Emails)
        if is_identifier and len(own := _repeated_records(table, at)) > len(rows):
            text = f"drop the rows that repeat the {shown(names[at])} and most cells of another"
            yield Idea((DropDuplicates(by=(names[at],)),), text, names, own)
            return


def _left_out(table: ProfiledTable) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*table.cached(find_counters), *table.settings.ignore]))


def _content(table: ProfiledTable, *without: str) -> list[int]:
    """The columns that tell rows apart, or none if one has an identifier for each row."""
    dataset, left_out = table.dataset, (*_left_out(table), *without)
    if set(dataset.withheld) - set(left_out):
        return []
    filled = (at for at, one in enumerate(table.profiles) if one.role is not Role.IGNORED)
    return [at for at in filled if dataset.names[at] not in left_out]


def _find_empty_rows(table: ProfiledTable) -> Ints:
    missing = {at: table.columns[at].is_missing for at in _content(table)}
    if len(missing) < 2 or not all(own.any() for own in missing.values()):
        return np.empty(0, np.int64)
    return np.concatenate(table.dataset.blocks.map(_rows_lacking, missing))


def _rows_lacking(block: Block, missing: dict[int, Flags]) -> Ints:
    rows = np.arange(block.height)
    for at, is_missing in missing.items():
        rows = rows[is_missing[block.codes[at][rows]]]
    return rows + block.start


def _copies(table: ProfiledTable) -> Ints:
    content = _content(table)
    has_key = table.key in content
    rows, _ = unlikely_repeats(table, content, has_key)
    has_ids = not all(map(heads_row_numbers, table.cached(find_counters)))
    most = (MOST_NUMBERED_COPIES if has_ids else MOST_COPIES) * table.dataset.height
    return rows if has_key or len(rows) <= most else rows[:0]


def _unique_id(table: ProfiledTable) -> str | None:
    """The key, if it is no counter, never repeats, and is headed as an id rather than a name."""
    if table.key is None or (name := table.dataset.names[table.key]) in _left_out(table):
        return None
    is_unique = name in table.dataset.withheld or table.columns[table.key].counts.max() == 1
    return name if is_unique and heads_labels(name) else None


def _copies_apart_from(key: str, table: ProfiledTable) -> Ints:
    """Only where the other cells could not agree by chance in even one pair of rows."""
    content, height = _content(table, key), table.dataset.height
    if not content or expected_repeats(table.dataset, content) >= NEGLIGIBLE_NUMBERED_PAIRS:
        return np.empty(0, np.int64)
    rows, _ = unlikely_repeats(table, content, has_key=False)
    return rows if len(rows) <= MOST_NUMBERED_COPIES * height else rows[:0]


def _repeated_records(table: ProfiledTable, at: int) -> Ints:
    """The rows that repeat an identifier, if it seldom repeats and those rows are much alike."""
    column, others = table.columns[at], [one for one in _content(table) if one != at]
    repeats = (column.known_counts - 1).clip(0).sum()
    if not others or not 0 < repeats <= MOST_NUMBERED_COPIES * column.known_rows:
        return np.empty(0, np.int64)
    dataset = table.dataset
    items = np.flatnonzero(column.known_counts > 1) + dataset.offsets[at]
    rows, firsts = find_repeats(dataset, [at], dataset.rows_with(items.astype(np.int32))[0])
    are_equal = dataset.take(rows)[:, others] == dataset.take(firsts)[:, others]
    # Columns of few values agree by chance.
    weights = [1 - dataset.chance_of_agreeing(one) for one in others]
    is_alike = are_equal @ weights >= LEAST_AGREEMENT * sum(weights)
    return rows if is_alike.mean() >= LEAST_AGREEMENT else rows[:0]
