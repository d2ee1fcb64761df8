"""Learning the weights: first from the plainly alike pairs, and then from the groups."""

from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.records.grouping import MOST_SCORE
from lowlift.records.judging import Judge
from lowlift.records.pairs import halves
from lowlift.records.weights import Sample, Weights

PLAINLY_ALIKE = 0.7
# An alike pair that is not matched may be a match that is not found yet, so it counts for less.
FAIRLY_ALIKE, ALIKE_COUNT = 0.55, 0.3
FIRST_FITS = 4
ANSWER_COUNT = 5.0  # A person's answer teaches as much as so many pairs.


class Answers(NamedTuple):
    """Pairs of records that a person has judged."""

    pairs: Ints = np.empty(0, np.int64)
    are_same: Flags = np.empty(0, np.bool_)


def are_plainly_alike(judge: Judge, sample: Sample) -> Flags:
    is_alike = (judge.likeness(sample.levels) > PLAINLY_ALIKE) & ~judge.are_parted(sample.levels)
    is_alike[is_alike] = judge.ceilings(sample.pairs[is_alike], sample.levels[is_alike]) > 0
    return is_alike


class Learner:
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
        chances = seeds = are_plainly_alike(judge, sample).astype(np.float64)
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
