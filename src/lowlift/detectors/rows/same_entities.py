"""Rows that are one thing, though they differ. Only a small table is matched in a scan."""

from itertools import combinations

import numpy as np

from lowlift.detectors.candidates import Candidates
from lowlift.domains.profiles import Role
from lowlift.evidence.profiled import ProfiledTable
from lowlift.phrases import shown
from lowlift.scoring.verdicts import Verdict
from lowlift.table.draft import whole_column
from lowlift.table.pairs import count_pairs, firsts_of, seconds_of
from lowlift.table.sampling import hash_rows
lazy from lowlift.records.entities import find_entities, records_of

MOST_MATCHED_CELLS = 30_000  # Matching takes longer for each cell than any other detector.
MOST_TRIED_ROWS = 200_000
MOST_TRIED_COLUMNS = 4
LEAST_DISTINCT = 0.3  # values for each filled row, in a column that may name an entity
NEARLY_DISTINCT = 0.8


def find_same_entities(table: ProfiledTable) -> Candidates:
    """List the sure groups of a list with a few repeats. For any other, name the command."""
    dataset, columns = table.dataset, table.columns
    if dataset.height > MOST_TRIED_ROWS or not (shared := _shared_names(table)):
        return Candidates.none()
    is_list = all(_distinct_share(table, at) >= NEARLY_DISTINCT for at in shared)
    if not is_list or dataset.height * len(columns) > MOST_MATCHED_CELLS or dataset.withheld:
        names = " and ".join(shown(dataset.names[at]) for at in shared)
        table.notes.append(f"some rows share {names}; dedupe finds those that are one entity")
        return Candidates.none()
    used = [at for at, one in enumerate(table.profiles) if one.role is not Role.IGNORED]
    codes = [whole_column(dataset, at).codes for at in used]
    if not (records := records_of([columns[at] for at in used], codes, False, None)):
        return Candidates.none()
    entities = find_entities(records, False, (), (), table.resources)
    rows = np.flatnonzero(entities.are_sure & ~entities.are_first)
    # Another detector lists exact copies.
    rows = rows[(dataset.take(rows) != dataset.take(entities.firsts[rows]))[:, used].any(axis=1)]
    fault = "the row seems to be the same thing as an earlier one"
    return Candidates.of_rows(
        rows,
        "duplicate",
        fault,
        Verdict.POSSIBLE,  # In real tables, two in three are rather parts, editions or relatives.
        donor_row=entities.firsts[rows],
        reason=f"{fault}: " + entities.reasons(rows),
    )


def _distinct_share(table: ProfiledTable, at: int) -> float:
    column = table.columns[at]
    return np.count_nonzero(column.known_counts) / max(column.known_rows, 1)


def _shared_names(table: ProfiledTable) -> tuple[int, int] | None:
    """Two columns of names or codes in which some rows agree that are no exact copies."""
    naming = [
        at
        for at, one in enumerate(table.profiles)
        if one.role in (Role.NAME, Role.KEY) and LEAST_DISTINCT <= _distinct_share(table, at) < 1
    ]
    naming = sorted(naming, key=lambda at: -_distinct_share(table, at))[:MOST_TRIED_COLUMNS]
    for pair in combinations(naming, 2):
        one, other = (table.columns[at] for at in pair)
        keys, counts = count_pairs(table.dataset, *pair)
        counts = counts[~one.is_missing[firsts_of(keys)] & ~other.is_missing[seconds_of(keys)]]
        # A code and its name, which always go together, are repeated by events.
        is_lookup = len(keys) <= 1.02 * max(len(one.values), len(other.values))
        if is_lookup and _distinct_share(table, pair[1]) < NEARLY_DISTINCT:
            continue
        if (repeats := counts.sum() - len(counts)) and repeats > table.cached(_exact_copies):
            return pair
    return None


def _exact_copies(table: ProfiledTable) -> int:
    columns = dict.fromkeys(range(len(table.columns)))
    hashes = np.concatenate(table.dataset.blocks.map(hash_rows, columns))
    return len(hashes) - len(np.unique(hashes))
