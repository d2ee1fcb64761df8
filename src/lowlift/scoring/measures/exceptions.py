"""Signs that a dependency's violation is real: a change over time, or a cell that explains it."""

from functools import partial

import numpy as np

from lowlift.arrays import Codes, Floats, Ints
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.evidence.agreement import measure_agreement
from lowlift.evidence.dependencies import Dependency
from lowlift.evidence.profiled import ProfiledTable
from lowlift.runtime.jit import kernel
from lowlift.scoring.hypotheses import Hypotheses, Measurements
from lowlift.table.codes import plain_codes
from lowlift.table.dataset import Block

MOST_STEPS = 200


def measure_history(hypotheses: Hypotheses, own: Ints, dependency: Dependency) -> Measurements:
    """Measure whether each row is after, or before, all its group's rows with the usual value.

    If so, the value may really have changed, as an address does.
    """
    table, dataset = hypotheses.table, hypotheses.table.dataset
    clock = _clock_of(table, dependency)
    if clock is None:
        return {}
    times = table.cached_for([clock], _times, partial(_times, table.columns[clock]))
    groups = dependency.groups_of(hypotheses.items_in(dependency.determinant, own))
    usual = np.full(len(dependency.sizes), -1, np.int32)
    usual[groups] = dependency.usual_items[groups] - dataset.offsets[dependency.dependent]
    columns = dependency.determinant, dependency.dependent, clock
    spans = np.array(dataset.blocks.map(_spans, columns, usual, times))
    first = spans[:, 0].min(axis=0)[groups]
    last = spans[:, 1].max(axis=0)[groups]
    now = times[hypotheses.items_in(clock, own) - dataset.offsets[clock]]
    is_last = now > last
    is_first = now < first
    # If the other violations also lie at an end more often than chance, values change over time.
    surplus = (is_last | is_first) - 2 / (dependency.usual_counts[groups] + 1)
    is_blank = hypotheses.is_blank[own].astype(np.int64)
    totals = np.bincount(is_blank, surplus)[is_blank]
    sizes = np.bincount(is_blank)[is_blank]
    return {
        "is_at_an_end": is_last + 0.5 * is_first,
        "others_at_an_end": (totals - surplus) / sizes,
    }


def _clock_of(table: ProfiledTable, dependency: Dependency) -> int | None:
    """The column that orders the rows of a group: a date, or a counter that never repeats in it."""
    agreement = table.cached(measure_agreement).measured[dependency.determinant]

    def rank(at: int) -> float:
        profile, values = table.profiles[at], len(table.columns[at].counts)
        if at in (dependency.determinant, dependency.dependent) or not profile.notation:
            return 0
        if profile.domain.is_date and profile.is_quantity:
            return 2 - agreement[at] if agreement[at] < 0.5 else 0
        # Values that never repeat within a group agree less than chance by about 1 in their number.
        is_counter = (
            profile.is_quantity and 2 < values <= MOST_STEPS and agreement[at] * values < -0.6
        )
        return 1 if is_counter else 0

    clock = max(range(len(table.columns)), key=rank)
    return clock if rank(clock) else None


def _times(column: ProfiledColumn) -> Floats:
    return column.profile.domain.parse(column.values)


def _spans(block: Block, columns: tuple[int, int, int], usual: Codes, times: Floats) -> Floats:
    """For each group, the first and the last time of its usual value."""
    groups, values, moments = (plain_codes(block.codes[at]) for at in columns)
    first = np.full(len(usual), np.inf)
    last = np.full(len(usual), -np.inf)
    _widen_spans(groups, values, moments, usual, times.copy(), first, last)
    return np.stack([first, last])


@kernel
def _widen_spans(
    groups: Codes,
    values: Codes,
    moments: Codes,
    usual: Codes,
    times: Floats,
    first: Floats,
    last: Floats,
) -> None:
    for row in range(len(groups)):
        group, time = groups[row], times[moments[row]]
        if usual[group] == values[row] and not np.isnan(time):
            first[group] = min(first[group], time)
            last[group] = max(last[group], time)


def measure_explanations(hypotheses: Hypotheses, own: Ints, dependency: Dependency) -> Measurements:
    """Measure how well another value in each row predicts the violations, as type=refund might."""
    table, dataset = hypotheses.table, hypotheses.table.dataset
    others = [
        at
        for at, profile in enumerate(table.profiles)
        if at not in (dependency.determinant, dependency.dependent)
        and profile.role not in (Role.KEY, Role.IGNORED)
    ]
    if not others:
        return {}
    _, firsts, row_of = np.unique(hypotheses.rows[own], return_index=True, return_inverse=True)
    items = hypotheses.whole_rows(own[firsts])[:, others]
    is_blank = hypotheses.is_blank[own[firsts]].astype(np.int64)
    _, at, counts = np.unique(
        2 * items.astype(np.int64) + is_blank[:, None], return_inverse=True, return_counts=True
    )
    fellows = counts[at].reshape(items.shape) - 1
    supports = dataset.supports[items] - 1
    dissenters = np.bincount(is_blank)[is_blank] - 1
    by_chance = supports * dissenters[:, None] / dataset.height + 0.1
    surprise = fellows * np.log(fellows.clip(1) / by_chance) - fellows + by_chance
    surprise *= fellows > by_chance
    best = np.arange(len(items)), surprise.argmax(axis=1)
    found = {
        "explanation_strength": np.log1p(surprise[best]),
        "explanation_certainty": fellows[best] / (supports[best] + 1),
        "explanation_coverage": fellows[best] / (dissenters + 1),
    }
    return {name: values[row_of] for name, values in found.items()}
