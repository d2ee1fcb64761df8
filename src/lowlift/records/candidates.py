"""Comparing the candidate pairs, and sampling all the others."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lowlift.arrays import Flags, Floats, Ints
from lowlift.records.blocking import candidate_pairs
from lowlift.records.comparing import Levels
from lowlift.records.fields import ABSENT
from lowlift.records.judging import Judge
from lowlift.records.pairs import are_among, distinct, halves, paired
from lowlift.records.table import Records
from lowlift.records.weights import Sample
from lowlift.runtime.resources import Resources

PAIRS_AT_ONCE = 1 << 15
SAMPLED_NEAR, SAMPLED_FAR, RANDOM_PAIRS = 50_000, 30_000, 30_000
NEAR_LIKENESS = 0.2  # A candidate with less is not kept, but for a sample.


class Compared(NamedTuple):
    """Sorted pairs that may be matches, or that lie between the records of some."""

    pairs: Ints
    levels: Levels
    ceilings: Floats

    def taken(self, chosen: Flags | slice) -> Compared:
        return Compared(self.pairs[chosen], self.levels[chosen], self.ceilings[chosen])


def candidates(judge: Judge, answered: Ints, resources: Resources) -> tuple[Compared, Sample]:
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
    some_near = _some(near.pairs, SAMPLED_NEAR, random)
    strata = [
        (some_near, len(near.pairs)),
        (_some(far, SAMPLED_FAR, random), len(far)),
        (rest, max(across - len(pairs), len(rest))),
    ]
    sampled = np.concatenate([some for some, _ in strata])
    counts = np.concatenate([np.full(len(some), of / max(len(some), 1)) for some, of in strata])
    known = near.levels[np.searchsorted(near.pairs, some_near)]
    levels = np.concatenate([known, judge.compare(sampled[len(known) :])])
    return with_pairs(judge, near, answered, resources), Sample(sampled, levels, counts)


def _some(pairs: Ints, most: int, random: np.random.Generator) -> Ints:
    return pairs if len(pairs) <= most else np.sort(random.choice(pairs, most, replace=False))


def _across_sources(pairs: Ints, records: Records) -> Ints:
    ones, others = (records.sources[half] for half in halves(pairs))
    return pairs[(ones != others) | (ones == ABSENT)]


def in_parts(count: int) -> Sequence[slice]:
    return [slice(start, start + PAIRS_AT_ONCE) for start in range(0, max(count, 1), PAIRS_AT_ONCE)]


def _compared(judge: Judge, pairs: Ints, resources: Resources, least: float = 0) -> Compared:
    """Compare the pairs, and keep those with at least some likeness."""

    def compare(part: slice) -> Compared:
        levels = judge.compare(pairs[part])
        is_kept = judge.likeness(levels) >= least
        own, levels = pairs[part][is_kept], levels[is_kept]
        return Compared(own, levels, judge.ceilings(own, levels))

    parts = resources.map("Comparing records", compare, in_parts(len(pairs)))
    return Compared(*map(np.concatenate, zip(*parts, strict=True)))


def with_pairs(judge: Judge, compared: Compared, pairs: Ints, resources: Resources) -> Compared:
    if not len(new := distinct(pairs[~are_among(pairs, compared.pairs)])):
        return compared
    places = np.searchsorted(compared.pairs, new)
    added = _compared(judge, new, resources)
    return Compared(
        np.insert(compared.pairs, places, added.pairs),
        np.insert(compared.levels, places, added.levels, axis=0),
        np.insert(compared.ceilings, places, added.ceilings),
    )
