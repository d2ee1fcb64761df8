"""Features from the functional dependencies that have a cell's column on either side."""

from collections import defaultdict

import numpy as np

from lowlift.arrays import Codes, Floats, Ints
from lowlift.evidence.dependencies import Dependency, find_dependencies
from lowlift.scoring.features import declare
from lowlift.scoring.hypotheses import Hypotheses, Measurements
from lowlift.scoring.measures.exceptions import measure_explanations, measure_history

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


def measure_groups(hypotheses: Hypotheses) -> Measurements:
    into = defaultdict(list)
    out_of = defaultdict(list)
    for dependency in hypotheses.table.cached(find_dependencies):
        into[dependency.dependent].append(dependency)
        out_of[dependency.determinant].append(dependency)
    found: Measurements = {}
    for column, own in hypotheses.by_column.items():
        own = own[hypotheses.suggested[own] >= 0]
        if out_of[column]:
            hypotheses.note(found, own, _as_key(hypotheses, own, out_of[column]))
        if not into[column]:
            continue
        evidence = np.array([_evidence(hypotheses, own, one) for one in into[column]])
        overall = {
            "groups_for": (evidence > 1).sum(axis=0),
            "groups_against": evidence.min(axis=0),
            "groups_with_held": (evidence < -1).sum(axis=0),
            "summed_evidence": evidence.sum(axis=0),  # Several weak signs add up.
        }
        hypotheses.note(found, own, overall)
        # The rest is measured in the dependency that speaks most for each hypothesis.
        for at, dependency in enumerate(into[column]):
            is_best = (evidence.argmax(axis=0) == at) & (evidence[at] > 0)
            if not len(chosen := own[is_best]):
                continue
            others = [one for one in out_of[dependency.determinant] if one is not dependency]
            keys = hypotheses.items_in(dependency.determinant, chosen)
            backed, broken = _fit(hypotheses, chosen, keys, others)
            about_key = {
                "group_evidence": evidence[at, is_best],
                "key_backing": backed,
                "key_broken": broken,
                # A thing's id fixes much. A first name or a club only hints at one column.
                "key_dependents": sum(one.agreement**4 for one in others),
            }
            hypotheses.note(found, chosen, {**about_key, **_describe(hypotheses, dependency)})
            for measure in (_in_group, measure_history, measure_explanations):
                hypotheses.note(found, chosen, measure(hypotheses, chosen, dependency))
    return found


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
    dataset = hypotheses.table.dataset
    backed = np.zeros(len(own))
    broken = np.zeros(len(own))
    for dependency in dependencies:
        groups = dependency.groups_of(keys)
        values = hypotheses.items_in(dependency.dependent, own)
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
    dataset, held, is_blank = (
        hypotheses.table.dataset,
        hypotheses.held[own],
        hypotheses.is_blank[own],
    )
    known = dependency.sizes[groups] - ~is_blank
    blanks = dependency.blanks[groups] - is_blank
    # Random errors vary. One value in most violations suggests a bulk error or a real exception.
    repeats = dependency.counts[dependency.is_dissent].clip(max=MOST_REPEATS)
    dissent = np.sort(np.repeat(dependency.items[dependency.is_dissent], repeats))
    with_held = np.searchsorted(dissent, held, side="right") - np.searchsorted(dissent, held)
    surplus = (with_held - 1) / max(len(dissent), 1) - dataset.supports[held] / dataset.height
    return {
        "group_backing": np.log1p(backing),
        "group_purity": backing / known.clip(1),
        "group_alike": np.log1p(alike),
        "group_alike_share": (alike + 1) / dataset.supports[held],
        "group_blanks": blanks / (known + blanks).clip(1),
        "dissent_with_held": np.where(is_blank, np.nan, surplus),
        "held_is_usual_elsewhere": np.isin(held, dependency.shared_items).astype(np.float64),
    }


def _describe(hypotheses: Hypotheses, dependency: Dependency) -> dict[str, float]:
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
        "key_is_quantity": hypotheses.table.profiles[dependency.determinant].is_quantity,
        "witness_key": dependency.determinant,
    }
