"""Features that compare a cell's value with its suggestion, among rows with the same context."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Floats, Ints
from lowlift.evidence.contexts.counting import TIGHTEST, Rows, Tally, count_groups
from lowlift.evidence.contexts.reference import CountedRows, fit_contexts, is_counted_whole
from lowlift.evidence.dependencies import Dependency, find_dependencies
from lowlift.scoring.batches import Batches, RowBatch
from lowlift.scoring.features import declare
from lowlift.scoring.hypotheses import Changes, Hypotheses, Measurements

FIRM_ROWS = 20
LEAST_EVIDENCE = -20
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


class _Target(NamedTuple):
    """The contexts of one column. It and they are given by index among the counted columns."""

    at: int
    contexts: Codes
    concentrations: Floats
    dependencies: list[Dependency]  # whose determinants were left out of those, or only sampled


@dataclass(frozen=True, eq=False)
class ContextMeasure:
    rows: Rows
    positions: Ints  # of those rows in the table
    columns: Ints
    targets: dict[int, _Target]  # by the table's column

    @classmethod
    def of(cls, changes: Changes, batches: Batches[RowBatch]) -> ContextMeasure | None:
        table, is_quick = changes.table, changes.is_quick
        reference, is_whole = table.cached(CountedRows.of).borrowed(), is_counted_whole(table)
        columns, dependencies = reference.columns, table.cached(find_dependencies)
        if len(columns) < 2:
            return None
        fits = table.cached(fit_contexts)[1] if is_whole and not is_quick else None

        def target(at: int) -> _Target:
            fit = fits[at] if fits else reference.fit(at, with_pairs=not is_quick)
            firsts, seconds = columns[fit.contexts].T
            singles = set(firsts[firsts == seconds].tolist() if is_whole else [])
            column = int(columns[at])
            own = [one for one in dependencies if one.dependent == column]
            added = [one for one in own if one.determinant not in singles]
            return _Target(at, fit.contexts, fit.concentrations, added)

        wanted = np.flatnonzero(np.isin(columns, changes.columns[changes.suggested >= 0])).tolist()
        found = table.resources.map("Comparing rows", target, wanted, are_brief=bool(fits))
        targets = {int(columns[one.at]): one for one in found}
        return cls(reference.rows, reference.positions, columns, targets)

    def measure(self, hypotheses: Hypotheses) -> Measurements:
        found: Measurements = {}
        offsets, tally = hypotheses.census.offsets, Tally.fitting(self.rows)
        codes = hypotheses.items[:, self.columns] - offsets[self.columns]
        is_counted = np.isin(hypotheses.rows, self.positions)
        for column in self.targets.keys() & hypotheses.by_column.keys():
            target, own = self.targets[column], hypotheses.suggesting_in(column)
            if not len(own):
                continue
            asked = np.ascontiguousarray(codes[hypotheses.lines[own]].T)
            suggested = hypotheses.suggested[own] - offsets[column]
            counts = np.empty((3, len(target.contexts), len(own)), np.int32)
            count_groups(self.rows, target.at, target.contexts, asked, suggested, tally, counts)
            counts[:2] -= is_counted[own]  # The evidence about a row leaves out the row itself.
            counted = Counted(self.columns[target.contexts], target.concentrations, counts)
            counted = _with_dependencies(hypotheses, own, target.dependencies, counted)
            hypotheses.note(found, own, _measure(hypotheses, own, counted))
        return found


def _with_dependencies(
    hypotheses: Hypotheses, own: Ints, dependencies: list[Dependency], counted: Counted
) -> Counted:
    """Add the determinants as contexts."""
    is_blank, (contexts, concentrations, counts) = hypotheses.is_blank[own], counted
    for dependency in dependencies:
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
    held_share = hypotheses.shares_of(hypotheses.held[own])
    suggested_share = hypotheses.shares_of(hypotheses.suggested[own])
    # Narrow numbers halve the time, and the forests read only four decimals.
    priors = concentrations[:, None].astype(np.float32)
    weights = sizes.astype(np.float32) + priors

    def log_lifts(counts: Codes, shares: Floats) -> Floats:
        lifts = np.divide(counts, shares, dtype=np.float32)
        lifts += priors
        lifts /= weights
        return np.log(lifts, out=lifts)

    held_lifts, suggested_lifts = log_lifts(alike, held_share), log_lifts(backing, suggested_share)
    gains = suggested_lifts - held_lifts
    evidence = gains + np.log(suggested_share).astype(np.float32)

    def describe(name: str, chosen: Ints | slice) -> tuple[Measurements, Ints]:
        best = np.arange(len(contexts))[chosen][evidence[chosen].argmax(axis=0)]
        at = best, np.arange(len(own))
        size, backers = sizes[at], backing[at]
        return {
            f"{name}_evidence": evidence[at],
            f"{name}_size": np.log1p(size),
            f"{name}_alike": alike[at],
            f"{name}_others": np.log1p((size - backers).clip(0)),
            f"{name}_purity": backers / np.maximum(size, 1),
            f"{name}_concentration": np.log(concentrations)[best],
            f"{name}_against": -gains[chosen].min(axis=0),
            f"{name}_mean_gain": gains[chosen].mean(axis=0, dtype=np.float64),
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
        "best_purity": np.divide(backing, sizes + 1, dtype=np.float32).max(axis=0),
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
    penalties = np.where(is_out, -np.inf, 0).astype(evidence.dtype).take(at, axis=1)
    return np.add(evidence, penalties, out=penalties).max(axis=0, initial=LEAST_EVIDENCE)
