"""What each level of each field says for a match: Fellegi and Sunter's weights, with dependence.

A weight is the logarithm of a level's chance in pairs that are one entity, over its chance in other
pairs. Among those, a city agrees whenever the zip code does. So the second chance is the highest
that any more telling field's agreement gives, and the city then adds nothing.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.records.comparing import CLOSE, DIFFERENT, EQUAL, LEVELS, MISSING, NEAR, PARTLY, Levels
from lowlift.records.pairs import halves
from lowlift.runtime.jit import helper, kernel

# What is assumed of each level in matches before any is seen, and how many pairs that is worth.
USUAL_MATCH = np.array([0, 0.1, 0.02, 0.02, 0.03, 0.04, 0.06, 0.1, 0.6, 0.01])
ASSUMED_MATCHES, ASSUMED_OTHERS, ASSUMED_RELATED = 10, 0.5, 20
LEAST_DIFFERENT = 0.03  # Matches that differ are the last to be found, so no field is a veto.
DEPENDENT = 2  # A level depends on another field if it is then so many times as likely.
AGAINST, FEWEST_AGAINST = 0.5, 2
RARITY_POWER = 0.6  # A count of entities is a rough guide, so it is not followed all the way.
NONE, PARTIAL, FULL = range(3)
_AGREEMENTS = np.repeat([NONE, PARTIAL, FULL], [PARTLY, CLOSE - PARTLY, LEVELS - CLOSE])  # by level


class Sample(NamedTuple):
    """Compared pairs, each of which stands for `counts` of all pairs."""

    pairs: Ints
    levels: Levels
    counts: Floats


@dataclass(frozen=True)
class Weights:
    prior: float  # the logarithm of the odds that any pair is a match
    in_matches: Floats  # each field's chance of each level, where it is not missing
    in_others: Floats
    in_related: Floats  # by field, other field, its agreement, and level; 0 if independent
    values: Codes  # of the records
    commonness: Floats  # of each value, for a level of at least `NEAR`

    @classmethod
    def fit(
        cls, sample: Sample, matches: Floats, others: Floats, values: Codes, commonness: Floats
    ) -> Weights:
        """`matches` and `others` say how much each pair counts as the one and as the other."""
        chances = [
            _chances(levels, matches, others)
            for levels in sample.levels.T.astype(np.intp, order="C")
        ]
        in_matches, in_others = map(np.array, zip(*chances, strict=True))
        prior = np.log((matches.sum() + 0.01) / max((sample.counts - matches).sum(), 1))
        no_related = np.zeros((len(chances), len(chances), FULL + 1, LEVELS))
        alone = cls(prior, in_matches, in_others, no_related, values, commonness**RARITY_POWER)
        return replace(alone, in_related=_related(alone, sample, others))

    def by_field(self, pairs: Ints, levels: Levels) -> NDArray[np.float32]:
        """The weight that each field gives each pair."""
        weights = np.empty(levels.shape, np.float32)
        chances = self.in_matches, self.in_others, self.in_related
        usual = np.empty(self.in_others.shape, np.float32)
        _weigh(levels, *halves(pairs), self.values, self.commonness, *chances, usual, weights)
        return weights

    def scores(self, pairs: Ints, levels: Levels) -> Floats:
        """The logarithm of the odds that each pair is a match."""
        return self.by_field(pairs, levels).sum(axis=1, dtype=np.float64) + self.prior


def _chances(levels: Ints, matches: Floats, others: Floats) -> tuple[Floats, Floats]:
    is_seen = np.bincount(levels, minlength=LEVELS) > 0
    assumed = ASSUMED_MATCHES * USUAL_MATCH * is_seen + 0.01
    in_matches = _shares(np.bincount(levels, matches, LEVELS) + assumed)
    in_others = _shares(np.bincount(levels, others, LEVELS) + ASSUMED_OTHERS)
    in_matches[DIFFERENT] = max(in_matches[DIFFERENT], LEAST_DIFFERENT)
    for pool in _rising_pools(in_matches, in_others, is_seen):
        in_matches[pool] = in_others[pool] * in_matches[pool].sum() / in_others[pool].sum()
    return in_matches, in_others


def _shares(counts: Floats) -> Floats:
    """A missing value says nothing, so it has the same chance in all pairs."""
    shares = counts / counts[..., DIFFERENT:].sum(axis=-1, keepdims=True)
    shares[..., MISSING] = 1
    return shares


def _rising_pools(in_matches: Floats, in_others: Floats, is_seen: Flags) -> list[list[int]]:
    """Join neighbouring levels until more likeness never says less for a match."""

    def ratio(pool: list[int]) -> float:
        return in_matches[pool].sum() / in_others[pool].sum()

    pools: list[list[int]] = []
    for level in range(DIFFERENT, EQUAL + 1):
        pools += [[level]] if is_seen[level] else []
        while len(pools) > 1 and ratio(pools[-2]) > ratio(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    return pools


def _related(alone: Weights, sample: Sample, others: Floats) -> Floats:
    """Learn each field's chances in the other pairs that agree in a more telling field.

    A pair counts only if its remaining fields speak against a match. Otherwise the matches that are
    not found yet would pass for dependence, and never be found.
    """
    weights = alone.by_field(sample.pairs, sample.levels)
    order = np.argsort(alone.in_others[:, CLOSE : EQUAL + 1].sum(axis=1), kind="stable")
    counts = np.zeros_like(alone.in_related)
    _count_related(sample.levels, weights, weights.sum(axis=1), others, order, counts)
    usual = alone.in_others[:, None, None]
    chances = _shares(counts + ASSUMED_RELATED * usual)
    return np.where(chances > DEPENDENT * usual, chances, 0)


@kernel
def _count_related(
    levels: Levels,
    weights: NDArray[np.float32],
    totals: NDArray[np.float32],
    others: Floats,
    order: Ints,
    counts: Floats,
) -> None:
    """Add up `others` as `in_related` is indexed. `order` has the most telling field first."""
    for pair in range(len(levels)):
        against = 0
        for field in order:
            against += weights[pair, field] < -AGAINST
        for place in range(len(order)):
            given = order[place]
            agreement, rest = _AGREEMENTS[levels[pair, given]], totals[pair] - weights[pair, given]
            for later in range(place + 1, 0 if agreement == NONE else len(order)):
                field = order[later]
                if against >= FEWEST_AGAINST or rest < weights[pair, field]:
                    counts[field, given, agreement, levels[pair, field]] += others[pair]


@helper
def _weight(in_matches: float, in_others: float) -> float:
    return np.log(np.float32(in_matches / min(in_others, 1)))


@kernel
def _weigh(
    levels: Levels,
    lefts: Codes,
    rights: Codes,
    values: Codes,
    commonness: Floats,
    in_matches: Floats,
    in_others: Floats,
    in_related: Floats,
    usual: NDArray[np.float32],
    weights: NDArray[np.float32],
) -> None:
    """Most fields of most pairs differ or are missing, and get the `usual` weight of that level."""
    for field in range(len(usual)):
        for level in range(DIFFERENT + 1):
            usual[field, level] = _weight(in_matches[field, level], in_others[field, level])
    for pair in range(len(levels)):
        for field in range(levels.shape[1]):
            level = levels[pair, field]
            if level <= DIFFERENT:
                weights[pair, field] = usual[field, level]
                continue
            chance = in_others[field, level]
            if NEAR <= level <= EQUAL:
                one, other = values[lefts[pair], field], values[rights[pair], field]
                chance *= max(commonness[one], commonness[other])
            for given in range(levels.shape[1]):
                agreement = _AGREEMENTS[levels[pair, given]]
                chance = max(chance, in_related[field, given, agreement, level])
            weights[pair, field] = _weight(in_matches[field, level], chance)
