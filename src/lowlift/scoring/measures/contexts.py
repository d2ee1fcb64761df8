"""Features that compare a cell's value with its suggestion, among rows with the same context."""

from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Floats, Ints
from lowlift.evidence.contexts.counting import TIGHTEST
from lowlift.evidence.contexts.reference import (
    CountedRows,
    fit_contexts,
    is_counted_whole,
)
from lowlift.evidence.dependencies import find_dependencies
from lowlift.scoring.features import declare
from lowlift.scoring.hypotheses import Hypotheses, Measurements

FIRM_ROWS = 20
LEAST_EVIDENCE = -20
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
    reference = reference.borrowed()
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
            codes = hypotheses.suggested[some] - table.dataset.offsets[column]
            counts = reference.count(target, fit.contexts, places[some], codes)
            counted = Counted(reference.columns[fit.contexts], fit.concentrations, counts)
            counted = _with_dependencies(hypotheses, some, column, counted)
            measured.append((some, _measure(hypotheses, some, counted)))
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
        counts = np.concatenate([counts, added[:, None]], axis=1, dtype=np.int32)
    return Counted(contexts, concentrations, counts)


def _measure(hypotheses: Hypotheses, own: Ints, counted: Counted) -> Measurements:
    """Compute the features from the counts. The matrices are indexed by context and hypothesis."""
    contexts, concentrations, (sizes, alike, backing) = counted
    if not len(contexts):
        return {}
    dataset = hypotheses.table.dataset
    held_share = dataset.supports[hypotheses.held[own]] / dataset.height
    suggested_share = dataset.supports[hypotheses.suggested[own]] / dataset.height
    weights = sizes + concentrations[:, None]
    held_lifts = np.log((alike / held_share + concentrations[:, None]) / weights)
    suggested_lifts = np.log((backing / suggested_share + concentrations[:, None]) / weights)
    gains = suggested_lifts - held_lifts
    evidence = gains + np.log(suggested_share)

    def describe(name: str, chosen: Ints | slice) -> tuple[Measurements, Ints]:
        best = np.arange(len(contexts))[chosen][evidence[chosen].argmax(axis=0)]
        at = best, np.arange(len(own))
        size, backers = sizes[at], backing[at]
        return {
            f"{name}_evidence": evidence[at],
            f"{name}_size": np.log1p(size),
            f"{name}_alike": alike[at],
            f"{name}_others": np.log1p(size - backers),
            f"{name}_purity": backers / np.maximum(size, 1),
            f"{name}_concentration": np.log(concentrations)[best],
            f"{name}_against": -gains[chosen].min(axis=0),
            f"{name}_mean_gain": gains[chosen].mean(axis=0),
            f"{name}_held_best": held_lifts[chosen].max(axis=0),
            f"{name}_suggested_worst": suggested_lifts[chosen].min(axis=0),
        }, best

    found, best = describe("context", slice(None))
    if len(singles := np.flatnonzero(contexts[:, 0] == contexts[:, 1])):
        found |= describe("single", singles)[0]
    unanimous = sizes * (backing == sizes)
    witnesses = contexts[best].T
    without = [_best_without(evidence, contexts, one) for one in witnesses]
    return found | {
        "unanimous_size": np.log1p(unanimous.max(axis=0)),
        "unanimous_contexts": np.log1p((unanimous >= FIRM_ROWS).sum(axis=0, dtype=np.int32)),
        "unanimous_for_held": np.log1p((sizes * (alike == sizes)).max(axis=0)),
        "best_purity": (backing / (sizes + 1)).max(axis=0),
        "unseen_held": np.log1p((sizes * (alike == 0)).max(axis=0) * held_share),
        "unseen_suggested": np.log1p((sizes * (backing == 0)).max(axis=0) * suggested_share),
        "evidence_if_other_wrong": np.min(without, axis=0),
        "witness_1": witnesses[0].astype(np.float64),
        "witness_2": witnesses[1].astype(np.float64),
    }


def _best_without(evidence: Floats, contexts: Ints, columns: Ints) -> Floats:
    """Return each hypothesis's best evidence from contexts without its entry in `columns`."""
    distinct, at = np.unique(columns, return_inverse=True)
    is_out = (contexts[:, :1] == distinct) | (contexts[:, 1:] == distinct)
    penalties = np.where(is_out, -np.inf, 0).take(at, axis=1)
    return np.add(evidence, penalties, out=penalties).max(axis=0, initial=LEAST_EVIDENCE)
