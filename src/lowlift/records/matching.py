"""Matching records with no labels: the pairs that are plainly alike teach the first weights.

Each round then groups the records, and learns the weights again from the groups.
"""

from dataclasses import dataclass

import numpy as np

from lowlift.arrays import Codes, Flags, Floats
from lowlift.records.candidates import Compared, candidates, in_parts, with_pairs
from lowlift.records.events import fields_that_part
from lowlift.records.fields import ABSENT
from lowlift.records.grouping import MOST_SCORE, components, entities_of
from lowlift.records.judging import Judge
from lowlift.records.learning import Answers, Learner, are_plainly_alike
from lowlift.records.pairs import halves, neighbours
from lowlift.records.weights import Sample, Weights
from lowlift.runtime.resources import Resources

MOST_ROUNDS = 8
SETTLED = 0.02  # of the grouped records. If fewer change their group's size, the rounds end.
GROUP_WINDOW = 8


@dataclass(frozen=True, eq=False)
class Matching:
    judge: Judge
    weights: Weights
    entities: Codes  # for each record, one record of its group
    compared: Compared
    scores: Floats  # of the compared pairs; the lowest for those that no chain of links joins
    resources: Resources

    def best_scores(self) -> Floats:
        """For each record, its highest score with any other, or the lowest if none may match."""
        hopeful = self.compared.taken(self.compared.ceilings > 0)
        scores = _scores(self.judge, self.weights, hopeful, self.resources)
        best = np.full(len(self.entities), -MOST_SCORE)
        for half in halves(hopeful.pairs):
            np.maximum.at(best, half, scores)
        return best


def match(judge: Judge, answers: Answers, resources: Resources) -> Matching:
    """If the alike records turn out to be events, they are parted, and learning starts anew."""
    compared, sample = candidates(judge, answers.pairs, resources)
    while True:
        if _finds_events(judge, sample, are_plainly_alike(judge, sample)):
            continue
        matching = _learned(judge, compared, sample, answers, resources)
        ones, others = (matching.entities[half] for half in halves(sample.pairs))
        if not _finds_events(judge, sample, ones == others):
            return matching


def _finds_events(judge: Judge, sample: Sample, is_alike: Flags) -> bool:
    """Add to the judge's `parting`, unless a person has said what the entities are."""
    if judge.is_told_fields or (judge.records.sources != ABSENT).any():
        return False
    parting = fields_that_part(judge.records.fields, sample.levels[is_alike], judge.are_people)
    is_new = bool(parting.keys() - judge.parting.keys())
    judge.parting.update(parting)
    return is_new


def _learned(
    judge: Judge, compared: Compared, sample: Sample, answers: Answers, resources: Resources
) -> Matching:
    learner = Learner(judge, sample, answers)
    matching = _grouped(judge, learner.first_weights(), compared, answers, resources)
    for done in range(1, MOST_ROUNDS):
        resources.report("Learning the weights", done, MOST_ROUNDS)
        weights, earlier = learner.weights_from(matching.entities), matching.entities
        matching = _grouped(judge, weights, matching.compared, answers, resources)
        before, after = (np.bincount(one)[one] for one in (earlier, matching.entities))
        if np.count_nonzero(before != after) <= SETTLED * np.count_nonzero(after > 1):
            break
    return matching


def _grouped(
    judge: Judge, weights: Weights, compared: Compared, answers: Answers, resources: Resources
) -> Matching:
    """Also compare records that only a chain joins, to judge groups on more than one link."""

    count = len(judge.records)
    hopeful = compared.taken(compared.ceilings > 0)
    links = hopeful.pairs[_scores(judge, weights, hopeful, resources) > 0]
    chained = components(count, np.concatenate([links, answers.pairs[answers.are_same]]))
    shuffled = np.random.default_rng(0).permutation(count)
    order = shuffled[np.argsort(chained[shuffled], kind="stable")]
    wider = with_pairs(judge, compared, neighbours(order, chained[order], GROUP_WINDOW), resources)
    # No group reaches beyond a chain, so the other pairs need no score.
    is_chained = np.equal(*(chained[half] for half in halves(wider.pairs)))
    scores = np.full(len(wider.pairs), -MOST_SCORE)
    scores[is_chained] = _scores(judge, weights, wider.taken(is_chained), resources)
    answered = np.searchsorted(wider.pairs, answers.pairs)
    scores[answered] = np.where(answers.are_same, np.inf, -np.inf)
    is_chained[answered] = True
    entities = entities_of(wider.pairs[is_chained], scores[is_chained], judge.records.sources)
    return Matching(judge, weights, entities, wider, scores, resources)


def _scores(judge: Judge, weights: Weights, compared: Compared, resources: Resources) -> Floats:
    def score(part: slice) -> Floats:
        pairs, levels, ceilings = compared.taken(part)
        scores = np.minimum(weights.scores(pairs, levels), ceilings)
        return np.where(judge.are_parted(levels), -MOST_SCORE, scores)

    parts = resources.map("Weighing pairs", score, in_parts(len(compared.pairs)))
    return np.concatenate(list(parts))
