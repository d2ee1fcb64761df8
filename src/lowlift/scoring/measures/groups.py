"""Features from the functional dependencies that have a cell's column on either side."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from lowlift.arrays import Codes, Floats, Ints
from lowlift.evidence.dependencies import Dependency, find_dependencies
from lowlift.scoring.batches import Batches, RowBatch
from lowlift.scoring.features import declare
from lowlift.scoring.hypotheses import Census, Changes, Hypotheses, Measurements
from lowlift.scoring.measures.exceptions import Dissent, Excuses

MOST_REPEATS = 50
GROUP_FEATURES = declare("""
    dependents_backing dependents_broken backing_after broken_after groups_for groups_against
    group_evidence key_backing key_broken key_is_quantity group_backing group_purity group_alike
    group_alike_share group_blanks dissent_with_held held_is_usual_elsewhere
    dependency_error_rate dependency_foreign_rate dependency_repeats dependency_split_groups
    dependency_groups dependency_lone_groups dependency_usual_values dependency_blank_rate
    dependency_blank_clumps is_at_an_end others_at_an_end explanation_strength
    explanation_certainty explanation_coverage summed_evidence key_dependents groups_with_held
""")


_Pair = tuple[int, int]  # a determinant and its dependent


@dataclass(frozen=True, eq=False)
class GroupMeasure:
    into: dict[int, list[Dependency]]  # by dependent
    out_of: dict[int, list[Dependency]]  # by determinant
    quantity_columns: list[int]
    excuses: Excuses
    dissent: dict[_Pair, Dissent] = field(default_factory=dict)  # of all the batches

    @classmethod
    def of(cls, changes: Changes, batches: Batches[RowBatch]) -> GroupMeasure | None:
        table = changes.table
        if not (dependencies := table.cached(find_dependencies)):
            return None
        into, out_of = defaultdict(list), defaultdict(list)
        for dependency in dependencies:
            into[dependency.dependent].append(dependency)
            out_of[dependency.determinant].append(dependency)
        doubted = [one for one in dependencies if one.dependent in changes.by_column]
        measure = cls(dict(into), dict(out_of), table.quantity_columns, Excuses.of(table, doubted))
        parts = defaultdict(list)
        for found in batches.map(_dissent_in, measure, Census.of(table)):
            for pair, dissent in found.items():
                parts[pair].append(dissent)
        return replace(measure, dissent={pair: Dissent.merged(own) for pair, own in parts.items()})

    def measure(self, hypotheses: Hypotheses) -> Measurements:
        found: Measurements = {}
        for column in hypotheses.by_column.keys() & self.out_of.keys():
            own = hypotheses.suggesting_in(column)
            hypotheses.note(found, own, _as_key(hypotheses, own, self.out_of[column]))
        for own, dependencies, evidence in _as_dependents(hypotheses, self.into):
            overall = {
                "groups_for": (evidence > 1).sum(axis=0),
                "groups_against": evidence.min(axis=0),
                "groups_with_held": (evidence < -1).sum(axis=0),
                "summed_evidence": evidence.sum(axis=0),  # Several weak signs add up.
                "group_evidence": np.where(evidence.max(axis=0) > 0, evidence.max(axis=0), np.nan),
            }
            hypotheses.note(found, own, overall)
            for dependency, chosen in _by_best(own, dependencies, evidence):
                hypotheses.note(found, chosen, self._in_dependency(hypotheses, chosen, dependency))
        return found

    def _in_dependency(
        self, hypotheses: Hypotheses, own: Ints, dependency: Dependency
    ) -> dict[str, Floats | float]:
        key = dependency.determinant
        others = [one for one in self.out_of[key] if one is not dependency]
        backed, broken = _fit(hypotheses, own, hypotheses.items_in(key, own), others)
        dissent = self.dissent[key, dependency.dependent]
        return {
            "key_backing": backed,
            "key_broken": broken,
            # A thing's id fixes much. A first name or a club only hints at one column.
            "key_dependents": sum(one.agreement**4 for one in others),
            "key_is_quantity": key in self.quantity_columns,
            "witness_key": key,
            **_describe(dependency),
            **_in_group(hypotheses, own, dependency),
            **self.excuses.measure(hypotheses, own, dependency, dissent),
        }


def _dissent_in(batch: RowBatch, measure: GroupMeasure, census: Census) -> dict[_Pair, Dissent]:
    hypotheses = Hypotheses.of(batch, census)
    return {
        (one.determinant, one.dependent): measure.excuses.tally(hypotheses, chosen, one)
        for in_column in _as_dependents(hypotheses, measure.into)
        for one, chosen in _by_best(*in_column)
    }


def _as_dependents(
    hypotheses: Hypotheses, into: dict[int, list[Dependency]]
) -> Iterator[tuple[Ints, list[Dependency], Floats]]:
    """For each column: its hypotheses, what it depends on, and the evidence of each about each."""
    for column in hypotheses.by_column.keys() & into.keys():
        own, dependencies = hypotheses.suggesting_in(column), into[column]
        yield own, dependencies, np.array([_evidence(hypotheses, own, one) for one in dependencies])


def _by_best(
    own: Ints, dependencies: list[Dependency], evidence: Floats
) -> list[tuple[Dependency, Ints]]:
    """Divide the hypotheses by the dependency that speaks most for each, if any does."""
    best = np.where(evidence.max(axis=0) > 0, evidence.argmax(axis=0), -1)
    return [(dependencies[at], own[best == at]) for at in np.unique(best[best >= 0]).tolist()]


def _as_key(hypotheses: Hypotheses, own: Ints, dependencies: list[Dependency]) -> Measurements:
    """Measure a cell as a determinant: how the row's dependents fit its value and suggestion."""
    now = _fit(hypotheses, own, hypotheses.held[own], dependencies)
    after = _fit(hypotheses, own, hypotheses.suggested[own], dependencies)
    names = "dependents_backing", "dependents_broken", "backing_after", "broken_after"
    return dict(zip(names, [*now, *after], strict=True))


def _counts(hypotheses: Hypotheses, own: Ints, dependency: Dependency) -> tuple[Codes, Ints, Ints]:
    """Return each row's group, and its other rows with the suggested and the current value."""
    groups = dependency.groups_of(hypotheses.items_in(dependency.determinant, own))
    alike = (dependency.rows_with(groups, hypotheses.held[own]) - 1).clip(0)
    return groups, dependency.rows_with(groups, hypotheses.suggested[own]), alike


def _evidence(hypotheses: Hypotheses, own: Ints, dependency: Dependency) -> Floats:
    """The log odds of the suggestion against the row's value, going by its group alone."""
    _, backing, alike = _counts(hypotheses, own, dependency)
    slack = 2 * (1 - dependency.agreement) + 2 / dependency.counts.sum()
    return np.log((backing + slack) / (alike + slack))


def _fit(
    hypotheses: Hypotheses, own: Ints, keys: Codes, dependencies: list[Dependency]
) -> tuple[Floats, Floats]:
    """Measure how well each row's dependents fit the determinant value given in `keys`.

    Returns the total surprisal of the dependents that agree with that group, and a count of those
    that contradict it, weighted by the strength of each dependency.
    """
    backed = np.zeros(len(own))
    broken = np.zeros(len(own))
    for dependency in dependencies:
        groups = dependency.groups_of(keys)
        values = hypotheses.items_in(dependency.dependent, own)
        is_own = keys == hypotheses.items_in(dependency.determinant, own)
        alike = dependency.rows_with(groups, values) - is_own
        others = dependency.sizes[groups] - is_own
        is_telling = (others > 0) & ~hypotheses.census.missing[values]
        backed -= (is_telling & (2 * alike > others)) * np.log(hypotheses.shares_of(values))
        broken += (is_telling & (4 * alike < others)) * dependency.agreement**4
    return backed, broken


def _in_group(hypotheses: Hypotheses, own: Ints, dependency: Dependency) -> Measurements:
    groups, backing, alike = _counts(hypotheses, own, dependency)
    held, is_blank = hypotheses.held[own], hypotheses.is_blank[own]
    known = dependency.sizes[groups] - ~is_blank
    blanks = dependency.blanks[groups] - is_blank
    # Random errors vary. One value in most violations suggests a bulk error or a real exception.
    repeats = dependency.counts[dependency.is_dissent].clip(max=MOST_REPEATS)
    dissent = np.sort(np.repeat(dependency.items[dependency.is_dissent], repeats))
    with_held = np.searchsorted(dissent, held, side="right") - np.searchsorted(dissent, held)
    surplus = (with_held - 1) / max(len(dissent), 1) - hypotheses.shares_of(held)
    return {
        "group_backing": np.log1p(backing),
        "group_purity": backing / known.clip(1),
        "group_alike": np.log1p(alike),
        "group_alike_share": (alike + 1) / hypotheses.census.supports[held],
        "group_blanks": blanks / (known + blanks).clip(1),
        "dissent_with_held": np.where(is_blank, np.nan, surplus),
        "held_is_usual_elsewhere": np.isin(held, dependency.shared_items).astype(np.float64),
    }


def _describe(dependency: Dependency) -> dict[str, float]:
    """Measure the whole dependency: how well it holds, and how violations and blanks spread."""
    sizes, blanks, rows = dependency.sizes, dependency.blanks, dependency.counts.sum()
    dissent = dependency.counts[dependency.is_dissent]
    is_foreign = np.isin(dependency.items[dependency.is_dissent], dependency.shared_items)
    blank_rate = blanks.sum() / (rows + blanks.sum())
    blank_pairs = (blanks * (blanks - 1)).sum()
    by_chance = (((sizes + blanks) ** 2).sum() - rows) * blank_rate**2
    return {
        "dependency_error_rate": np.log((dissent.sum() + 0.5) / rows),
        "dependency_foreign_rate": np.log((dissent[is_foreign].sum() + 0.5) / rows),
        "dependency_repeats": dissent[dissent > 1].sum() / (dissent.sum() + 1),
        "dependency_split_groups": (dependency.usual_counts < sizes)[sizes > 1].mean(),
        "dependency_groups": np.log(np.sum(sizes > 1)),
        "dependency_lone_groups": np.mean(sizes == 1),
        "dependency_usual_values": np.log1p(len(dependency.shared_items)),
        "dependency_blank_rate": blank_rate,
        "dependency_blank_clumps": np.log((blank_pairs + 1) / (by_chance + 1)),
    }
