"""Testing guessed relations on a sample, and finding the rows that break those that hold."""

from collections import Counter
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl
from msgspec.structs import replace

from lowlift.arrays import Codes, Floats, Ints
from lowlift.constraints import constraint
from lowlift.constraints.relation import DATE_PARTS, Relation, as_compared_texts, breaking_rows
from lowlift.domains.headings import likeness
from lowlift.domains.profiles import Profile
from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.relations import guesses
from lowlift.evidence.relations.guesses import Sample
from lowlift.text.searching import contains

SAMPLE_ROWS, FEWEST_ROWS = 3000, 30
MOST_COLUMNS = 250
MOST_TESTED, MOST_RELATIONS = 1000, 100
MOST_ROWS_CHECKED = 100_000_000  # relations × rows
MOST_A_COLUMN = 3
BROKEN_SHARE = 0.05
FEWEST_TIES = 20


class Held(NamedTuple):
    """A relation that holds in nearly all rows."""

    relation: Relation
    by_chance: float  # the share of rows that would break it if one column were shuffled
    ties: float  # the share of rows in which its first two columns are equal
    excess: Floats  # by how much each sampled row breaks it; 0 or less if the row keeps it
    rows: Ints  # the rows of the whole table that break it
    cells: list[Floats]  # each column's numbers in the sampled rows

    def is_firm(self, first: Profile) -> bool:
        """Whether it rests on enough rows to be a rule, given the profile of its first column.

        Many pairs of numbers just happen to be in order. Where one truly limits the other, they are
        equal in many rows.
        """
        is_limit = first.domain.is_date or self.ties * len(self.excess) >= FEWEST_TIES
        is_true_order = self.by_chance > 0.05 and is_limit and bool(first.notation)
        has_enough_rows = len(self.excess) >= constraint.FEWEST_ROWS
        return has_enough_rows and (self.relation.kind != "order" or is_true_order)


def values_of(table: ProfiledTable, relation: Relation, name: str) -> Floats:
    """Return the number that stands for each value of a column when testing the relation.

    That is its quantity, a hash for a copy of text, or the first number in a label for a range.
    """
    at = table.dataset.position(name)
    column = table.columns[at]

    def read() -> Floats:
        if relation.kind == "copy":
            return as_compared_texts(column.values, column.is_missing)
        numbers = column.texts.str.extract(r"(\d+(\.\d+)?)").cast(pl.Float64, strict=False)
        return numbers.to_numpy() - 0.5 * contains(column.texts, "(?i)<|less|under").to_numpy()

    if column.profile.is_quantity:
        return column.quantities
    return table.cached_for([at], relation.kind, read)


def related_cells(table: ProfiledTable, relation: Relation, items: Codes) -> list[Floats]:
    """The numbers of a relation's columns, in rows that are given as items."""
    columns = map(table.dataset.position, relation.columns)
    return [
        values_of(table, relation, name)[items[:, at] - table.dataset.offsets[at]]
        for name, at in zip(relation.columns, columns, strict=True)
    ]


def find_relations(table: ProfiledTable) -> list[Held]:
    dataset = table.dataset
    if dataset.height < FEWEST_ROWS:
        return []
    table.resources.report("Looking for relations")
    items = dataset.take(table.sample[:SAMPLE_ROWS])
    sample = _sample(table, items)
    guessed = list(
        chain(
            guesses.guess_arithmetic(sample),
            guesses.guess_copies(table, items),
            guesses.guess_calendars(sample),
            guesses.guess_ranked(table),
            guesses.guess_orders(sample),
        )
    )
    tested = (_test(one, related_cells(table, one, items)) for one in guessed[:MOST_TESTED])
    held = _without_repeats(_best_dates([one for one in tested if one]))
    most = min(MOST_RELATIONS, max(MOST_ROWS_CHECKED // dataset.height, 3))
    if len(guessed) > MOST_TESTED or len(held) > most:
        table.notes.append(
            f"the columns have many relations, and only {len(held[:most])} were checked"
        )

    def with_rows(one: Held) -> Held:
        values = [values_of(table, one.relation, name) for name in one.relation.columns]
        return one._replace(rows=breaking_rows(dataset, one.relation, values))

    return list(table.resources.map("Checking relations", with_rows, held[:most]))


def _sample(table: ProfiledTable, items: Codes) -> Sample:
    columns = [at for at in table.measured_columns if len(table.columns[at].counts) > 2]
    if len(columns) > MOST_COLUMNS:
        note = f"relations were sought only among the first {MOST_COLUMNS} columns of numbers"
        table.notes.append(note)
    columns = columns[:MOST_COLUMNS]
    return Sample(
        [table.dataset.names[at] for at in columns],
        table.quantities_in(items, columns),
        np.array([table.profiles[at].domain.is_date for at in columns], np.bool_),
        np.array([guesses.rounding_of(table.columns[at]) for at in columns]),
    )


def _test(relation: Relation, cells: list[Floats]) -> Held | None:
    is_known = ~np.isnan(np.sum(cells, axis=0))
    cells = [one[is_known] for one in cells]
    if is_known.sum() < FEWEST_ROWS:
        return None
    broken = np.mean(relation.excess(cells) > 0)
    if broken > BROKEN_SHARE:
        return None
    if relation.kind in ("sum", "product"):
        exact = replace(relation, rounding=())
        relation = exact if np.mean(exact.excess(cells) > 0) <= broken + 0.002 else relation
    # Shuffling any one column must break the relation. For a calendar, only the day is required to.
    shuffled = ([*cells[:at], cells[at][::-1], *cells[at + 1 :]] for at in range(len(cells)))
    chances = [float(np.mean(relation.excess(one) > 0)) for one in shuffled]
    by_chance = chances[0] if relation.kind == "calendar" else min(chances)
    if by_chance <= (broken if relation.kind == "calendar" else 3 * broken + 0.02):
        return None
    ties = np.mean(cells[0] == cells[1])
    return Held(relation, by_chance, float(ties), relation.excess(cells), np.arange(0), cells)


def _best_dates(held: list[Held]) -> list[Held]:
    """A year, day or age belongs to one date, though a second date that is near it fits too.

    That is the one with the most similar heading, and then the one that it fits most often.
    """

    def fit(one: Held) -> tuple[float, float]:
        first, *others = one.relation.columns
        return sum(likeness(first, name) for name in others), float(np.mean(one.excess <= 0))

    dated = [one for one in held if one.relation.kind in (*DATE_PARTS, "age", "calendar")]
    best = {(one.relation.kind, one.relation.columns[0]): one for one in sorted(dated, key=fit)}
    return [
        one for one in held if best.get((one.relation.kind, one.relation.columns[0]), one) is one
    ]


def _without_repeats(held: list[Held]) -> list[Held]:
    """Keep one relation for each set of columns, and only a few for each column.

    Equations are preferred to orders, and then those least likely to hold by chance.
    """
    held.sort(key=lambda one: (one.relation.kind == "order", -one.by_chance))
    uses, seen, kept = Counter[tuple[bool, str]](), set[frozenset[str]](), []
    for one in held:
        columns, is_order = frozenset(one.relation.columns), one.relation.kind == "order"
        if columns in seen or min(uses[is_order, name] for name in columns) >= MOST_A_COLUMN:
            continue
        seen.add(columns)
        uses.update((is_order, name) for name in columns)
        kept.append(one)
    return kept
