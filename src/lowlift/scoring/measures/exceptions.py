"""Signs that a dependency's violation is real: a change over time, or a cell that explains it."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.evidence.agreement import measure_agreement
from lowlift.evidence.dependencies import Dependency
from lowlift.evidence.profiled import ProfiledTable
from lowlift.runtime.jit import kernel
from lowlift.scoring.hypotheses import Hypotheses, Measurements
from lowlift.scoring.sums import Sums
from lowlift.table.codes import plain_codes
from lowlift.table.dataset import Block

MOST_STEPS = 200


class Dissent(NamedTuple):
    """Sums over the hypotheses that one dependency speaks for. A key's last bit is 1 for blanks."""

    hypotheses: Sums
    at_an_end: Sums  # how many more lie at an end of their group's history than chance would have
    rows: Sums
    items: Sums  # the rows with each item of the other columns

    @classmethod
    def merged(cls, parts: list[Dissent]) -> Dissent:
        return cls(*map(Sums.merged, zip(*parts, strict=True)))


class _History(NamedTuple):
    clock: int  # the column that orders the rows of a group
    times: Floats  # for each of its codes
    first: Floats  # for each group, the first time of its usual value
    last: Floats


@dataclass(frozen=True, eq=False)
class Excuses:
    histories: dict[tuple[int, int], _History]  # by determinant and dependent, if it has a clock
    telling: Ints  # the columns whose values may explain a violation

    @classmethod
    def of(cls, table: ProfiledTable, dependencies: list[Dependency]) -> Excuses:
        histories = {}
        for one in dependencies:
            if (clock := _clock_of(table, one)) is not None:
                pair, work = (one.determinant, one.dependent), partial(_history, table, one, clock)
                histories[pair] = table.cached_for([*pair, clock], _history, work)
        is_telling = [one.role not in (Role.KEY, Role.IGNORED) for one in table.profiles]
        return cls(histories, np.flatnonzero(is_telling))

    def tally(self, hypotheses: Hypotheses, own: Ints, dependency: Dependency) -> Dissent:
        is_blank = hypotheses.is_blank[own].astype(np.int64)
        ends = self._ends(hypotheses, own, dependency)
        firsts = np.unique(hypotheses.lines[own], return_index=True)[1]
        items = self._other_items(hypotheses, own[firsts], dependency)
        return Dissent(
            Sums.of(is_blank),
            Sums.of(is_blank, ends[2] if ends else 0),
            Sums.of(is_blank[firsts]),
            Sums.of((2 * items + is_blank[firsts, None]).ravel()),
        )

    def measure(
        self, hypotheses: Hypotheses, own: Ints, dependency: Dependency, dissent: Dissent
    ) -> Measurements:
        is_blank = hypotheses.is_blank[own].astype(np.int64)
        items = self._other_items(hypotheses, own, dependency)
        found = _explanations(hypotheses, items, is_blank, dissent) if items.size else {}
        if ends := self._ends(hypotheses, own, dependency):
            is_last, is_first, surplus = ends
            found["is_at_an_end"] = is_last + 0.5 * is_first
            # If the other violations lie at an end more often than chance, values change over time.
            of_others = dissent.at_an_end.at(is_blank) - surplus
            found["others_at_an_end"] = of_others / dissent.hypotheses.at(is_blank)
        return found

    def _ends(
        self, hypotheses: Hypotheses, own: Ints, dependency: Dependency
    ) -> tuple[Flags, Flags, Floats] | None:
        """Whether each row is after, or before, all its group's rows with the usual value.

        If so, the value may really have changed, as an address does. The third array has 1 for
        either, less its chance.
        """
        if (history := self.histories.get((dependency.determinant, dependency.dependent))) is None:
            return None
        clock, times, first, last = history
        groups = dependency.groups_of(hypotheses.items_in(dependency.determinant, own))
        now = times[hypotheses.items_in(clock, own) - hypotheses.census.offsets[clock]]
        is_last, is_first = now > last[groups], now < first[groups]
        return is_last, is_first, (is_last | is_first) - 2 / (dependency.usual_counts[groups] + 1)

    def _other_items(self, hypotheses: Hypotheses, own: Ints, dependency: Dependency) -> Ints:
        is_other = (self.telling != dependency.determinant) & (self.telling != dependency.dependent)
        return hypotheses.items[hypotheses.lines[own]][:, self.telling[is_other]].astype(np.int64)


def _history(table: ProfiledTable, dependency: Dependency, clock: int) -> _History:
    dataset = table.dataset
    times = table.cached_for([clock], _times, partial(_times, table.columns[clock]))
    usual = (dependency.usual_items - dataset.offsets[dependency.dependent]).clip(-1)
    columns = dependency.determinant, dependency.dependent, clock
    spans = np.array(dataset.blocks.map(_spans, columns, usual, times))
    return _History(clock, times, spans[:, 0].min(axis=0), spans[:, 1].max(axis=0))


def _clock_of(table: ProfiledTable, dependency: Dependency) -> int | None:
    """The column that orders the rows of a group: a date, or a counter that never repeats in it."""
    agreement = table.cached(measure_agreement).measured[dependency.determinant]
    is_date, steps = table.cached(_possible_clocks)
    # Values that never repeat within a group agree less than chance by about 1 in their number.
    ranks = np.where(is_date, (2 - agreement) * (agreement < 0.5), agreement * steps < -0.6)
    ranks[[dependency.determinant, dependency.dependent]] = 0
    return int(ranks.argmax()) if ranks.any() else None


def _possible_clocks(table: ProfiledTable) -> tuple[Flags, Ints]:
    """Whether each column holds dates, and its number of values if it might be a counter."""
    is_ordered = np.array([bool(one.notation) and one.is_quantity for one in table.profiles])
    is_date = np.array([one.domain.is_date for one in table.profiles])
    values = np.diff(table.dataset.offsets).astype(np.int64)
    return is_ordered & is_date, values * (is_ordered & (values > 2) & (values <= MOST_STEPS))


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
            first[group] = np.minimum(first[group], time)
            last[group] = np.maximum(last[group], time)


def _explanations(
    hypotheses: Hypotheses, items: Ints, is_blank: Ints, dissent: Dissent
) -> Measurements:
    """Measure how well another value in each row predicts the violations, as type=refund might."""
    fellows = dissent.items.at(2 * items + is_blank[:, None]) - 1
    supports = hypotheses.census.supports[items] - 1
    dissenters = dissent.rows.at(is_blank) - 1
    by_chance = supports * dissenters[:, None] / hypotheses.census.height + 0.1
    surprise = fellows * np.log(fellows.clip(1) / by_chance) - fellows + by_chance
    surprise *= fellows > by_chance
    best = np.arange(len(items)), surprise.argmax(axis=1)
    return {
        "explanation_strength": np.log1p(surprise[best]),
        "explanation_certainty": fellows[best] / (supports[best] + 1),
        "explanation_coverage": fellows[best] / (dissenters + 1),
    }
