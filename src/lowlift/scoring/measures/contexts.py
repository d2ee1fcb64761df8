"""Features that compare a cell's value with its suggestion, among rows with the same context."""

from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Floats, Ints
from lowlift.evidence.contexts.counting import TIGHTEST, Tally, count_groups
from lowlift.evidence.contexts.reference import (
    ContextFit,
    CountedRows,
    fit_contexts,
    is_counted_whole,
)
from lowlift.evidence.dependencies import find_dependencies
from lowlift.scoring.features import declare
from lowlift.scoring.hypotheses import Hypotheses, Measurements

FIRM_ROWS = 20
HYPOTHESES_AT_ONCE = 20_000
CONTEXT_FEATURES = declare("""
    single_evidence single_size single_alike single_others single_purity single_concentration
    single_against single_mean_gain single_held_best single_suggested_worst context_evidence
    context_size context_alike context_others context_purity context_concentration
    context_against context_mean_gain context_held_best context_suggested_worst unanimous_size
    unanimous_contexts unanimous_for_held best_purity unseen_held unseen_suggested
    evidence_if_other_wrong
""")


class Counted(NamedTuple):
    """Contexts as pairs of the table's columns, and what `count_groups` gives for them."""

    contexts: Ints
    concentrations: Floats
    counts: Codes


def measure_contexts(hypotheses: Hypotheses) -> Measurements:
    table, fits = hypotheses.table, None
    if not is_counted_whole(table):
        reference = CountedRows.of(table, hypotheses.rows)
    elif hypotheses.is_quick:
        reference = table.cached(CountedRows.of)
    else:
        reference, fits = table.cached(fit_contexts)
    order = np.argsort(reference.positions)
    places = order[np.searchsorted(reference.positions[order], hypotheses.rows)]

    def measure(target: int) -> list[tuple[Ints, Measurements]]:
        column = int(reference.columns[target])
        fit = fits[target] if fits else reference.fit(target, with_pairs=not hypotheses.is_quick)
        own = hypotheses.by_column[column]
        own = own[hypotheses.suggested[own] >= 0]
        batches = np.split(own, range(HYPOTHESES_AT_ONCE, len(own), HYPOTHESES_AT_ONCE))
        measured = []
        for some in batches:
            counted = _count(hypotheses, some, places[some], reference, target, fit)
            measured.append(
                (
                    some,
                    _measure(
                        hypotheses, some, _with_dependencies(hypotheses, some, column, counted)
                    ),
                )
            )
        return measured

    found: Measurements = {}
    is_target = np.isin(reference.columns, list(hypotheses.by_column)) & (
        len(reference.columns) > 1
    )
    for batches in table.resources.map(
        "Weighing rows", measure, np.flatnonzero(is_target).tolist()
    ):
        for some, measured in batches:
            hypotheses.note(found, some, measured)
    return found


def _count(
    hypotheses: Hypotheses,
    own: Ints,
    places: Ints,
    reference: CountedRows,
    target: int,
    fit: ContextFit,
) -> Counted:
    rows, first = reference.rows, hypotheses.table.dataset.offsets[reference.columns[target]]
    asked = np.column_stack([places, hypotheses.suggested[own] - first]).astype(np.int32)
    counts = np.zeros((3, len(asked), len(fit.contexts)), np.int32)
    count_groups(
        rows, target, fit.contexts, asked, Tally.fitting(rows, target, fit.contexts), counts
    )
    return Counted(reference.columns[fit.contexts], fit.concentrations, counts)


def _with_dependencies(hypotheses: Hypotheses, own: Ints, column: int, counted: Counted) -> Counted:
    """Add the column's determinants as contexts, where they were left out or only sampled."""
    table, is_blank = hypotheses.table, hypotheses.is_blank[own]
    contexts, concentrations, counts = counted
    singles = contexts[contexts[:, 0] == contexts[:, 1], 0] if is_counted_whole(table) else []
    for dependency in table.cached(find_dependencies):
        if dependency.dependent != column or dependency.determinant in singles:
            continue
        groups = dependency.groups_of(hypotheses.items_in(dependency.determinant, own))
        blanks = dependency.blanks[groups]
        alike = np.where(is_blank, blanks, dependency.rows_with(groups, hypotheses.held[own]))
        backing = dependency.rows_with(groups, hypotheses.suggested[own])
        added = np.array([dependency.sizes[groups] + blanks - 1, alike - 1, backing]).clip(0)
        contexts = np.vstack([contexts, [dependency.determinant] * 2])
        concentrations = np.append(concentrations, max(2 * (1 - dependency.agreement), TIGHTEST))
        counts = np.dstack([counts, added])
    return Counted(contexts, concentrations, counts)


def _measure(hypotheses: Hypotheses, own: Ints, counted: Counted) -> Measurements:
    """Compute the features from the counts. The matrices are indexed by hypothesis and context."""
    contexts, concentrations, (sizes, alike, backing) = counted
    if not len(contexts):
        return {}
    dataset = hypotheses.table.dataset
    held_share = dataset.supports[hypotheses.held[own], None] / dataset.height
    suggested_share = dataset.supports[hypotheses.suggested[own], None] / dataset.height
    weights = sizes + concentrations
    held_lift = np.log((alike / held_share + concentrations) / weights)
    suggested_lift = np.log((backing / suggested_share + concentrations) / weights)
    evidence = suggested_lift - held_lift + np.log(suggested_share)

    found: Measurements = {}
    lines = np.arange(len(own))
    is_single = contexts[:, 0] == contexts[:, 1]
    for name, chosen in {"single": is_single, "context": np.ones_like(is_single)}.items():
        if not chosen.any():
            continue
        best = np.where(chosen, evidence, -np.inf).argmax(axis=1)
        found |= {
            f"{name}_evidence": evidence[lines, best],
            f"{name}_size": np.log1p(sizes[lines, best]),
            f"{name}_alike": alike[lines, best],
            f"{name}_others": np.log1p((sizes - backing)[lines, best]),
            f"{name}_purity": backing[lines, best] / sizes[lines, best].clip(1),
            f"{name}_concentration": np.log(concentrations[best]),
            f"{name}_against": (held_lift - suggested_lift)[:, chosen].max(axis=1),
            f"{name}_mean_gain": (suggested_lift - held_lift)[:, chosen].mean(axis=1),
            f"{name}_held_best": held_lift[:, chosen].max(axis=1),
            f"{name}_suggested_worst": suggested_lift[:, chosen].min(axis=1),
        }
    is_unanimous = backing == sizes
    strongest = contexts[evidence.argmax(axis=1)]
    without = [_best_without(evidence, contexts, strongest[:, side]) for side in range(2)]
    return found | {
        "unanimous_size": np.log1p((sizes * is_unanimous).max(axis=1)),
        "unanimous_contexts": np.log1p((is_unanimous & (sizes >= FIRM_ROWS)).sum(axis=1)),
        "unanimous_for_held": np.log1p((sizes * (alike == sizes)).max(axis=1)),
        "best_purity": (backing / (sizes + 1)).max(axis=1),
        "unseen_held": np.log1p((sizes * held_share * (alike == 0)).max(axis=1)),
        "unseen_suggested": np.log1p((sizes * suggested_share * (backing == 0)).max(axis=1)),
        "evidence_if_other_wrong": np.min(without, axis=0),
        "witness_1": strongest[:, 0].astype(np.float64),
        "witness_2": strongest[:, 1].astype(np.float64),
    }


def _best_without(evidence: Floats, contexts: Ints, columns: Ints) -> Floats:
    """Return each hypothesis's best evidence from contexts without its entry in `columns`."""
    is_left = (contexts[:, 0] != columns[:, None]) & (contexts[:, 1] != columns[:, None])
    return evidence.max(axis=1, where=is_left, initial=-20)
