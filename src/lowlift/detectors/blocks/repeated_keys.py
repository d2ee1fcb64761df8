"""Rows that share a key of two columns, such as a station and a year, where no others do."""

from collections.abc import Iterator

import numpy as np

from lowlift.arrays import Ints
from lowlift.detectors.candidates import Candidates
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.evidence.explanations import explained_shares
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.patterns import Pattern
from lowlift.phrases import counted, shown
from lowlift.scoring.verdicts import Verdict
from lowlift.table.dataset import Block
from lowlift.table.pairs import count_pairs, firsts_of, pair_keys, seconds_of

FEWEST_ROWS, MOST_COLUMNS, MOST_COUNTED, PROBED_ROWS = 50, 10, 6, 200
MOST_REPEATS = 0.01  # of the rows
# Chance must give this many repeats for each one that is seen, and for each row.
CHANCE_FACTOR, LEAST_CHANCE = 20, 0.1
EXPLAINED = 0.75


def find_repeated_keys(table: ProfiledTable) -> Candidates:
    """List all the rows of a repeated key, since any of them may be the wrong one."""
    dataset = table.dataset
    if dataset.height < FEWEST_ROWS or len(table.columns) < 3:
        return Candidates.none()
    pairs = list(_possible_keys(table))[:MOST_COUNTED]
    if not pairs:
        return Candidates.none()
    repeated = {pair: _repeated(table, *pair) for pair in pairs}
    # Only the best pair counts: two stations may share a name, if their numbers differ.
    pair = min(pairs, key=lambda one: repeated[one][1])
    keys, repeats = repeated[pair]
    most = min(max(MOST_REPEATS * dataset.height, 2), _by_chance(table, *pair) / CHANCE_FACTOR)
    if not 0 < repeats <= most:
        return Candidates.none()
    rows = np.concatenate(dataset.blocks.map(_rows_with_keys, pair, keys))
    rows, others = _conflicting(table, rows, pair)
    names = tuple(dataset.names[at] for at in pair)
    text = (
        f"{' and '.join(map(shown, names))} together repeat another row's, though they tell "
        f"all other rows apart: {counted(len(rows), 'row')}"
    )
    pattern = Pattern("duplicate", text, names, seen=len(rows))
    return Candidates.of(
        [pattern], row=rows, column=pair[1], pattern=0, donor_row=others, verdict=Verdict.ODD
    )


def _possible_keys(table: ProfiledTable) -> Iterator[tuple[int, int]]:
    """The pairs that chance would often repeat, but that hardly repeat among some probed rows."""
    dataset = table.dataset
    columns = [at for at, one in enumerate(table.columns) if _could_be_part(one)][:MOST_COLUMNS]
    for place, first in enumerate(columns):
        seconds = [
            at
            for at in columns[place + 1 :]
            if len(dataset.counts[first]) * len(dataset.counts[at]) > 0.9 * dataset.height
            and _by_chance(table, first, at) >= LEAST_CHANCE * dataset.height
            and table.columns[at].known_counts.max() <= 2 * len(dataset.counts[first])
            and table.columns[first].known_counts.max() <= 2 * len(dataset.counts[at])
        ]
        if not seconds:
            continue
        commonest = np.argsort(-table.columns[first].known_counts, kind="stable")[:PROBED_ROWS]
        enough = np.searchsorted(dataset.counts[first][commonest].cumsum(), PROBED_ROWS) + 1
        rows, groups = dataset.rows_with(
            (commonest[:enough] + dataset.offsets[first]).astype(np.int32)
        )
        for second in seconds:
            keys = pair_keys(groups, dataset.column_items(rows, second))
            if len(np.unique(keys)) >= 0.8 * len(rows):
                yield first, second


def _could_be_part(column: ProfiledColumn) -> bool:
    height = column.counts.sum()
    is_filled = column.profile.role is not Role.IGNORED and column.known_rows >= 0.98 * height
    return bool(is_filled and 1 < len(column.counts) <= 0.6 * height)


def _by_chance(table: ProfiledTable, first: int, second: int) -> float:
    """The pairs of rows that would agree in both columns, if those were unrelated."""
    ones, others = (table.columns[at].known_counts.astype(float) for at in (first, second))
    return float(ones @ (ones - 1) * (others @ (others - 1)) / table.dataset.height**2 / 2)


def _repeated(table: ProfiledTable, first: int, second: int) -> tuple[Ints, int]:
    """The `pair_keys` that several rows have, and the number of surplus rows."""
    keys, counts = count_pairs(table.dataset, first, second)
    is_repeated = (counts > 1) & ~table.columns[first].is_missing[firsts_of(keys)]
    is_repeated &= ~table.columns[second].is_missing[seconds_of(keys)]
    return keys[is_repeated], int((counts[is_repeated] - 1).sum())


def _rows_with_keys(block: Block, pair: tuple[int, int], keys: Ints) -> Ints:
    own = pair_keys(block.codes[pair[0]], block.codes[pair[1]])
    return np.flatnonzero(np.isin(own, keys)) + block.start


def _conflicting(table: ProfiledTable, rows: Ints, pair: tuple[int, int]) -> tuple[Ints, Ints]:
    """Keep the rows that differ from another with their key, and give that other row for each.

    Whole copies are duplicates. A category such as `revised` may be a third part of the key.
    """
    items = table.dataset.take(rows)
    _, firsts, groups = np.unique(
        pair_keys(items[:, pair[0]], items[:, pair[1]]), return_index=True, return_inverse=True
    )
    differing = np.flatnonzero((items != items[firsts[groups]]).any(axis=1))
    rivals = np.full(len(firsts), -1)
    rivals[groups[differing]] = differing
    is_explained = explained_shares(table, pair[1], items, np.zeros(len(rows), int)) >= EXPLAINED
    if len(firsts) > 1 and len(np.unique(groups[is_explained])) > len(firsts) / 2:
        rivals[groups[is_explained]] = -1
    others = rivals[groups]
    is_kept = others >= 0
    others[differing] = firsts[groups[differing]]
    return rows[is_kept], rows[others[is_kept]]
