"""Rows that break a relation and are no errors, since the relation is not the whole truth."""

import numpy as np

from lowlift.arrays import Codes, Flags, Floats
from lowlift.constraints.relation import Relation
from lowlift.domains.headings import heading_words
from lowlift.evidence.explanations import explained_shares
from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.relations.search import SAMPLE_ROWS, Held, related_cells

EXPLAINED = 0.75
MOST_EXCUSED = 20_000  # rows of one relation
FEWEST_TIES = 5
# Where a tendency thins out, about as many rows lie just within it as beyond it. A true limit has
# far more within it or, if it keeps a distance, far fewer.
LEAST_THINNING, MOST_THINNING = 0.25, 10.0
FRINGE_SHARE = 0.05  # So few rows near the limit are a fringe, however rare the breaches are.
_LOWER = {"min", "minimum", "low", "lower", "lowest", "start", "begin", "from", "first"}
_UPPER = {"max", "maximum", "high", "upper", "highest", "end", "stop", "to", "last", "total"}


def without_exceptions(table: ProfiledTable, held: Held) -> Held:
    """Excuse the rows that break a relation of amounts by chance, or for a reason in the row."""
    relation = held.relation
    first = table.dataset.position(relation.columns[0])
    is_of_amounts = relation.kind in ("order", "sum", "product")
    if not (is_of_amounts and len(held.rows)) or table.profiles[first].domain.is_date:
        return held
    if relation.kind == "order" and _is_tendency(table, held):
        return held._replace(rows=held.rows[:0])
    if len(held.rows) > MOST_EXCUSED:
        return held
    items = table.dataset.take(held.rows)
    is_excused = _have_further_term(table, relation, items)
    # A category such as refund must explain most of them.
    is_explained = explained_shares(table, first, items, np.zeros(len(items), int)) >= EXPLAINED
    if len(items) >= 3 and is_explained.mean() > 0.5:
        is_excused |= is_explained
    return held._replace(rows=held.rows[~is_excused])


def thinning(table: ProfiledTable, held: Held) -> float:
    """For each row that breaks an order, the rows that keep it by less than a usual breach.

    Sizes are relative, since among long-tailed amounts one breach can dwarf most margins.
    """

    def margins(cells: list[Floats]) -> Floats:
        return (cells[1] - cells[0]) / (abs(cells[0]) + abs(cells[1]) + 1e-300)

    items = table.dataset.take(held.rows[:MOST_EXCUSED])
    depth = -np.median(margins(related_cells(table, held.relation, items)))
    sampled = margins(held.cells)
    within = np.sum((sampled > 0) & (sampled <= depth))
    return float(within * max(table.dataset.height / SAMPLE_ROWS, 1) / len(held.rows))


def are_headed_as_bounds(relation: Relation) -> bool:
    """Whether the headings say that the first column is the lower, as `min` and `max` do."""
    first, second = (set(heading_words(name).split()) for name in relation.columns[:2])
    return bool((first - second) & _LOWER or (second - first) & _UPPER)


def _is_tendency(table: ProfiledTable, held: Held) -> bool:
    """Whether one column is merely smaller than the other, as a rule, and not limited by it."""
    first, second = held.cells
    ties = np.sum((first == second) & (first != 0))
    is_reached = ties >= max(FEWEST_TIES, 2 * np.sum(held.excess > 0))
    if is_reached or are_headed_as_bounds(held.relation):
        return False
    most = max(MOST_THINNING, FRINGE_SHARE * table.dataset.height / len(held.rows))
    return LEAST_THINNING <= thinning(table, held) <= most


def _have_further_term(table: ProfiledTable, relation: Relation, items: Codes) -> Flags:
    """Whether an equation is off by just what a column holds that is mostly blank or zero."""
    rare = [
        at
        for at in table.measured_columns
        if table.dataset.names[at] not in relation.columns
        and table.columns[at].counts[abs(table.columns[at].quantities) > 0].sum()
        < table.dataset.height / 4
    ]
    has_term = np.zeros(len(items), np.bool_)
    if relation.kind != "order":
        total, *terms = related_cells(table, relation, items)
        for term in table.quantities_in(items, rare).T:
            for sign in (1, -1):
                has_term |= relation.excess([total + sign * term, *terms]) <= 0
    return has_term
