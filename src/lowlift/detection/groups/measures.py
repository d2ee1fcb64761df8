"""What the dependencies into and out of a cell's column say about a hypothesis."""

from collections import defaultdict

import numpy as np

from lowlift.arrays import Codes, Floats, Ints
from lowlift.detection.groups.cues import measure_explanations, measure_history
from lowlift.detection.groups.dependencies import Dependency, find_dependencies
from lowlift.detection.hypotheses import Hypotheses, Measurements


def measure_groups(hypotheses: Hypotheses) -> Measurements:
    into, out_of = defaultdict(list), defaultdict(list)
    for dependency in hypotheses.table.cached(find_dependencies):
        into[dependency.dependent].append(dependency)
        out_of[dependency.determinant].append(dependency)
    found: Measurements = {}

    def note(chosen: Ints, measured: Measurements) -> None:
        for name, values in measured.items():
            found.setdefault(name, hypotheses.unmeasured())[chosen] = values

    for column, own in hypotheses.by_column.items():
        own = own[hypotheses.suggested[own] >= 0]
        if out_of[column]:
            now = _fit(hypotheses, own, hypotheses.held[own], out_of[column])
            after = _fit(hypotheses, own, hypotheses.suggested[own], out_of[column])
            names = "dependents_backing", "dependents_broken", "backing_after", "broken_after"
            note(own, dict(zip(names, [*now, *after], strict=True)))
        if not into[column]:
            continue
        evidence = np.array([_evidence(hypotheses, own, one) for one in into[column]])
        note(
            own, {"groups_for": (evidence > 1).sum(axis=0), "groups_against": evidence.min(axis=0)}
        )
        for at, dependency in enumerate(into[column]):
            is_best = (evidence.argmax(axis=0) == at) & (evidence[at] > 0)
            if len(chosen := own[is_best]):
                others = [one for one in out_of[dependency.determinant] if one is not dependency]
                keys = hypotheses.items_in(dependency.determinant, chosen)
                backed, broken = _fit(hypotheses, chosen, keys, others)
                note(
                    chosen,
                    {
                        "group_evidence": evidence[at, is_best],
                        "key_backing": backed,
                        "key_broken": broken,
                    },
                )
                note(chosen, _in_group(hypotheses, chosen, dependency))
                note(chosen, measure_history(hypotheses, chosen, dependency))
                note(chosen, measure_explanations(hypotheses, chosen, dependency))
    return found


def _counts(hypotheses: Hypotheses, own: Ints, dependency: Dependency) -> tuple[Codes, Ints, Ints]:
    """Each row's group, and the group's other rows with the suggestion and with the row's value."""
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
    """How strongly the rows' other cells fit these keys, and how many of them contradict."""
    dataset, backed, broken = hypotheses.table.dataset, np.zeros(len(own)), np.zeros(len(own))
    for dependency in dependencies:
        groups, values = dependency.groups_of(keys), hypotheses.items_in(dependency.dependent, own)
        is_own = keys == hypotheses.items_in(dependency.determinant, own)
        alike = dependency.rows_with(groups, values) - is_own
        others = dependency.sizes[groups] - is_own
        is_telling = (others > 0) & ~hypotheses.table.missing[values]
        backed -= (is_telling & (2 * alike > others)) * np.log(
            dataset.supports[values] / dataset.height
        )
        broken += (is_telling & (4 * alike < others)) * dependency.agreement**4
    return backed, broken


def _in_group(hypotheses: Hypotheses, own: Ints, dependency: Dependency) -> Measurements:
    groups, backing, alike = _counts(hypotheses, own, dependency)
    is_blank, dataset = hypotheses.is_blank[own], hypotheses.table.dataset
    known, blanks = dependency.sizes[groups] - ~is_blank, dependency.blanks[groups] - is_blank
    usual_items = dependency.usual_items[dependency.usual_counts > 1]
    dissent, is_foreign = (
        dependency.counts[dependency.is_dissent],
        np.isin(dependency.items[dependency.is_dissent], usual_items),
    )
    rows, is_shared = dependency.counts.sum(), dependency.sizes > 1
    is_split = (dependency.usual_counts < dependency.sizes)[is_shared]
    blank_rate = dependency.blanks.sum() / (rows + dependency.blanks.sum())
    blank_pairs = (dependency.blanks * (dependency.blanks - 1)).sum()
    all_pairs = ((dependency.sizes + dependency.blanks) ** 2).sum() - rows
    held = hypotheses.held[own]
    dissenting = np.sort(np.repeat(dependency.items[dependency.is_dissent], dissent.clip(max=50)))
    with_held = np.searchsorted(dissenting, held, side="right") - np.searchsorted(dissenting, held)
    whole = {
        "dependency_error_rate": np.log((dissent.sum() + 0.5) / rows),
        "dependency_foreign_rate": np.log((dissent[is_foreign].sum() + 0.5) / rows),
        "dependency_repeats": dissent[dissent > 1].sum() / (dissent.sum() + 1),
        "dependency_split_groups": is_split.mean(),
        "dependency_groups": np.log(is_shared.sum()),
        "dependency_lone_groups": np.sum(dependency.sizes == 1) / len(dependency.sizes),
        "dependency_usual_values": np.log1p(len(np.unique(usual_items))),
        "dependency_blank_rate": blank_rate,
        "dependency_blank_clumps": np.log((blank_pairs + 1) / (all_pairs * blank_rate**2 + 1)),
        "key_is_quantity": hypotheses.table.profiles[dependency.determinant].is_quantity,
        "witness_key": dependency.determinant,
    }
    return {name: np.full(len(own), float(value)) for name, value in whole.items()} | {
        "group_backing": np.log1p(backing),
        "group_purity": backing / known.clip(1),
        "group_alike": np.log1p(alike),
        "group_alike_share": (alike + 1) / dataset.supports[hypotheses.held[own]],
        "dissent_with_held": np.where(
            is_blank,
            np.nan,
            (with_held - 1) / max(len(dissenting), 1) - dataset.supports[held] / dataset.height,
        ),
        "group_blanks": blanks / (known + blanks).clip(1),
        "held_is_usual_elsewhere": np.isin(hypotheses.held[own], usual_items).astype(np.float64),
    }
