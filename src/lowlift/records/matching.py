"""Matching records with no labels: the pairs that are plainly alike teach the first weights.

Each round then groups the records, and learns the weights again from the groups.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.records.blocking import candidate_pairs
from lowlift.records.comparing import Levels
from lowlift.records.events import fields_that_part
from lowlift.records.fields import ABSENT
from lowlift.records.grouping import MOST_SCORE, components, entities_of
from lowlift.records.judging import Judge
from lowlift.records.pairs import are_among, distinct, halves, neighbours, paired
from lowlift.records.table import Records
from lowlift.records.weights import Sample, Weights
from lowlift.runtime.resources import Resources

PLAINLY_ALIKE = 0.7
# An alike pair that is not matched may be a match that is not found yet, so it counts for less.
FAIRLY_ALIKE, ALIKE_COUNT = 0.55, 0.3
FIRST_FITS, MOST_ROUNDS = 4, 8
SETTLED = 0.02  # of the grouped records. If fewer change their group's size, the rounds end.
GROUP_WINDOW = 8
PAIRS_AT_ONCE = 1 << 15
SAMPLED_NEAR, SAMPLED_FAR, RANDOM_PAIRS = 50_000, 30_000, 30_000
NEAR_LIKENESS = 0.2  # A candidate with less is not kept, but for a sample.
ANSWER_COUNT = 5.0  # A person's answer teaches as much as so many pairs.


class Answers(NamedTuple):
    """Pairs of records that a person has judged."""

    pairs: Ints = np.empty(0, np.int64)
    are_same: Flags = np.empty(0, np.bool_)


class Compared(NamedTuple):
    """Sorted pairs that may be matches, or that lie between the records of some."""

    pairs: Ints
    levels: Levels
    ceilings: Floats

    def taken(self, chosen: Flags | slice) -> Compared:
        return Compared(self.pairs[chosen], self.levels[chosen], self.ceilings[chosen])


@dataclass(frozen=True, eq=False)
class Matching:
    judge: Judge
    weights: Weights
    entities: Codes  # for each record, one record of its group
    compared: Compared
    scores: Floats  # of the compared pairs; the lowest for those that no chain of links joins

    def best_scores(self, resources: Resources) -> Floats:
        """For each record, its highest score with any other, or the lowest if none may match."""
        hopeful = self.compared.taken(self.compared.ceilings > 0)
        scores = _scores(self.judge, self.weights, hopeful, resources)
        best = np.full(len(self.entities), -MOST_SCORE)
        for half in halves(hopeful.pairs):
            np.maximum.at(best, half, scores)
        return best


def match(judge: Judge, answers: Answers, resources: Resources) -> Matching:
    """If the alike records turn out to be events, they are parted, and learning starts anew."""
    compared, sample = _candidates(judge, answers, resources)
    while True:
        if _finds_events(judge, sample, _are_plainly_alike(judge, sample)):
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
    learner = _Learner(judge, sample, answers)
    matching = _grouped(judge, learner.first_weights(), compared, answers, resources)
    for done in range(1, MOST_ROUNDS):
        resources.report("Learning the weights", done, MOST_ROUNDS)
        weights, earlier = learner.weights_from(matching.entities), matching.entities
        matching = _grouped(judge, weights, matching.compared, answers, resources)
        before, after = (np.bincount(one)[one] for one in (earlier, matching.entities))
        if np.count_nonzero(before != after) <= SETTLED * np.count_nonzero(after > 1):
            break
    return matching


def _are_plainly_alike(judge: Judge, sample: Sample) -> Flags:
    is_alike = (judge.likeness(sample.levels) > PLAINLY_ALIKE) & ~judge.are_parted(sample.levels)
    is_alike[is_alike] = judge.ceilings(sample.pairs[is_alike], sample.levels[is_alike]) > 0
    return is_alike


class _Learner:
    def __init__(self, judge: Judge, sample: Sample, answers: Answers) -> None:
        self._judge, self._answers = judge, answers
        counts = np.full(len(answers.pairs), ANSWER_COUNT)
        self._sample = Sample(
            np.concatenate([sample.pairs, answers.pairs]),
            np.concatenate([sample.levels, judge.compare(answers.pairs)]),
            np.concatenate([sample.counts, counts]),
        )
        shares = np.where(judge.likeness(sample.levels) > FAIRLY_ALIKE, ALIKE_COUNT, 1)
        self._as_others = np.concatenate([sample.counts * shares, counts])

    def first_weights(self) -> Weights:
        judge, sample = self._judge, self._sample
        apart = np.arange(len(judge.records), dtype=np.int32)
        commonness = judge.records.commonness(apart)
        is_open = (judge.ceilings(sample.pairs, sample.levels) > 0) & ~judge.are_parted(
            sample.levels
        )
        chances = seeds = _are_plainly_alike(judge, sample).astype(np.float64)
        for _ in range(FIRST_FITS):
            weights = self._fitted(chances, apart, commonness)
            odds = np.exp(weights.scores(sample.pairs, sample.levels).clip(-MOST_SCORE, MOST_SCORE))
            chances = np.maximum(seeds, is_open * odds / (1 + odds))
        return weights

    def weights_from(self, entities: Codes) -> Weights:
        lefts, rights = halves(self._sample.pairs)
        chances = (entities[lefts] == entities[rights]).astype(np.float64)
        return self._fitted(chances, entities, self._judge.records.commonness(entities))

    def _fitted(self, chances: Floats, entities: Codes, commonness: Floats) -> Weights:
        sample = self._sample
        chances = chances.copy()
        chances[len(chances) - len(self._answers.pairs) :] = self._answers.are_same
        # Two large groups are one pair of entities, however many pairs of records they make.
        sizes, (lefts, rights) = np.bincount(entities)[entities], halves(sample.pairs)
        others = self._as_others * (1 - chances) / (sizes[lefts] * sizes[rights])
        values = self._judge.records.values
        return Weights.fit(sample, sample.counts * chances, others, values, commonness)


def _candidates(judge: Judge, answers: Answers, resources: Resources) -> tuple[Compared, Sample]:
    """The candidates that are near enough to keep, and a sample that stands for all pairs."""
    records, random = judge.records, np.random.default_rng(0)
    resources.report("Choosing pairs")
    pairs = _across_sources(candidate_pairs(records), records)
    near = _compared(judge, pairs, resources, NEAR_LIKENESS)
    far = pairs[~are_among(pairs, near.pairs)]
    all_pairs = len(records) * (len(records) - 1) / 2
    ones, others = random.integers(len(records), size=(2, max(RANDOM_PAIRS, len(records) // 4)))
    drawn = distinct(paired(ones, others)[ones != others])
    rest = _across_sources(drawn[~are_among(drawn, pairs)], records)
    across = all_pairs * len(_across_sources(drawn, records)) / max(len(drawn), 1)
    strata = [
        (_some(near.pairs, SAMPLED_NEAR, random), len(near.pairs)),
        (_some(far, SAMPLED_FAR, random), len(far)),
        (rest, max(across - len(pairs), len(rest))),
    ]
    sampled = np.concatenate([some for some, _ in strata])
    counts = np.concatenate([np.full(len(some), of / max(len(some), 1)) for some, of in strata])
    compared = _with_pairs(judge, near, answers.pairs, resources)
    return compared, Sample(sampled, judge.compare(sampled), counts)


def _some(pairs: Ints, most: int, random: np.random.Generator) -> Ints:
    return pairs if len(pairs) <= most else np.sort(random.choice(pairs, most, replace=False))


def _across_sources(pairs: Ints, records: Records) -> Ints:
    ones, others = (records.sources[half] for half in halves(pairs))
    return pairs[(ones != others) | (ones == ABSENT)]


def _in_parts(count: int) -> Sequence[slice]:
    return [slice(start, start + PAIRS_AT_ONCE) for start in range(0, max(count, 1), PAIRS_AT_ONCE)]


def _compared(judge: Judge, pairs: Ints, resources: Resources, least: float = 0) -> Compared:
    """Compare the pairs, and keep those with at least some likeness."""

    def compare(part: slice) -> Compared:
        levels = judge.compare(pairs[part])
        is_kept = judge.likeness(levels) >= least
        own, levels = pairs[part][is_kept], levels[is_kept]
        return Compared(own, levels, judge.ceilings(own, levels))

    parts = resources.map("Comparing records", compare, _in_parts(len(pairs)))
    return Compared(*map(np.concatenate, zip(*parts, strict=True)))


def _with_pairs(judge: Judge, compared: Compared, pairs: Ints, resources: Resources) -> Compared:
    if not len(new := distinct(pairs[~are_among(pairs, compared.pairs)])):
        return compared
    places = np.searchsorted(compared.pairs, new)
    added = _compared(judge, new, resources)
    return Compared(
        np.insert(compared.pairs, places, added.pairs),
        np.insert(compared.levels, places, added.levels, axis=0),
        np.insert(compared.ceilings, places, added.ceilings),
    )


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
    wider = _with_pairs(judge, compared, neighbours(order, chained[order], GROUP_WINDOW), resources)
    # No group reaches beyond a chain, so the other pairs need no score.
    is_chained = np.equal(*(chained[half] for half in halves(wider.pairs)))
    scores = np.full(len(wider.pairs), -MOST_SCORE)
    scores[is_chained] = _scores(judge, weights, wider.taken(is_chained), resources)
    answered = np.searchsorted(wider.pairs, answers.pairs)
    scores[answered] = np.where(answers.are_same, np.inf, -np.inf)
    is_chained[answered] = True
    entities = entities_of(wider.pairs[is_chained], scores[is_chained], judge.records.sources)
    return Matching(judge, weights, entities, wider, scores)


def _scores(judge: Judge, weights: Weights, compared: Compared, resources: Resources) -> Floats:
    def score(part: slice) -> Floats:
        pairs, levels, ceilings = compared.taken(part)
        scores = np.minimum(weights.scores(pairs, levels), ceilings)
        return np.where(judge.are_parted(levels), -MOST_SCORE, scores)

    parts = resources.map("Weighing pairs", score, _in_parts(len(compared.pairs)))
    return np.concatenate(list(parts))
