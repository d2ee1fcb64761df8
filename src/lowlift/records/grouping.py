"""From scored pairs to entities, so that one weak link does not chain two groups together."""

from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Floats, Ints, Words
from lowlift.records.fields import ABSENT
from lowlift.records.pairs import halves
from lowlift.runtime.jit import helper, kernel

MOST_SCORE = 20.0  # Beyond this, one pair would outweigh all the others between two groups.
BEST_LINK = 0.35  # Its share in the judgement of two groups; the rest is the mean of their links.
MEMBERS_ASKED = 16
MOST_SOURCES = 64


class _Links(NamedTuple):
    """Each record's scored pairs, from `starts[record]` on."""

    starts: Ints
    others: Codes
    scores: Floats


class _Groups(NamedTuple):
    """Each group is a chain of records, and is named by the first."""

    entities: Codes
    following: Codes  # the next record in the chain, or -1
    lasts: Codes
    sizes: Codes
    sources: Words  # a bit for each that the group has


def components(count: int, pairs: Ints) -> Codes:
    """For each record, the first of those that a chain of the pairs joins it to."""
    firsts = np.arange(count, dtype=np.int32)
    _join(*halves(pairs), firsts)
    return firsts


def entities_of(pairs: Ints, scores: Floats, sources: Codes) -> Codes:
    """Join groups by the best pairs first, if the other pairs between them do not speak against it.

    An infinite score is a person's word, which always holds. No group gets a source twice.
    """
    count = len(sources)
    barred = halves(pairs[np.isneginf(scores)])
    reachable = components(count, pairs[scores > 0])
    lefts, rights = halves(pairs)
    is_within = reachable[lefts] == reachable[rights]
    lefts, rights, scores = lefts[is_within], rights[is_within], scores[is_within]
    ends, limited = np.concatenate([lefts, rights]), scores.clip(-MOST_SCORE, MOST_SCORE)
    by_end = np.argsort(ends, kind="stable")
    starts = np.searchsorted(ends[by_end], np.arange(count + 1))
    links = _Links(starts, np.concatenate([rights, lefts])[by_end], np.tile(limited, 2)[by_end])
    bits = np.where(sources == ABSENT, 0, np.uint64(1) << sources.astype(np.uint64))
    own = np.arange(count, dtype=np.int32)
    groups = _Groups(own, np.full_like(own, -1), own.copy(), np.ones_like(own), bits)
    best = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > 0)]
    _link(lefts[best], rights[best], scores[best], links, *barred, groups)
    return groups.entities


@kernel
def _join(lefts: Codes, rights: Codes, firsts: Codes) -> None:
    for pair in range(len(lefts)):
        one, other = lefts[pair], rights[pair]
        while firsts[one] != one:
            firsts[one] = firsts[firsts[one]]
            one = firsts[one]
        while firsts[other] != other:
            firsts[other] = firsts[firsts[other]]
            other = firsts[other]
        firsts[max(one, other)] = min(one, other)
    for record in range(len(firsts)):
        firsts[record] = firsts[firsts[record]]


@helper
def _mean_score(small: int, large: int, links: _Links, groups: _Groups, best: float) -> float:
    total, count, member = 0.0, 0, small
    for _ in range(min(groups.sizes[small], MEMBERS_ASKED)):
        for at in range(links.starts[member], links.starts[member + 1]):
            if groups.entities[links.others[at]] == large:
                total, count = total + links.scores[at], count + 1
        member = groups.following[member]
    return total / count if count else best


@helper
def _is_barred(one: int, other: int, lefts: Codes, rights: Codes, entities: Codes) -> bool:
    for pair in range(len(lefts)):
        left, right = entities[lefts[pair]], entities[rights[pair]]
        if (left == one and right == other) or (left == other and right == one):
            return True
    return False


@kernel
def _link(
    lefts: Codes,
    rights: Codes,
    scores: Floats,
    links: _Links,
    barred_lefts: Codes,
    barred_rights: Codes,
    groups: _Groups,
) -> None:
    entities = groups.entities
    for pair in range(len(lefts)):
        small, large = entities[lefts[pair]], entities[rights[pair]]
        if groups.sizes[small] > groups.sizes[large]:
            small, large = large, small
        if small == large or _is_barred(small, large, barred_lefts, barred_rights, entities):
            continue
        if np.isfinite(scores[pair]):
            best = min(scores[pair], MOST_SCORE)
            mean = _mean_score(small, large, links, groups, best)
            is_weak = BEST_LINK * best + (1 - BEST_LINK) * mean <= 0
            if is_weak or groups.sources[small] & groups.sources[large]:
                continue
        member = small
        while member >= 0:
            entities[member], member = large, groups.following[member]
        groups.following[groups.lasts[large]], groups.lasts[large] = small, groups.lasts[small]
        groups.sizes[large] += groups.sizes[small]
        groups.sources[large] |= groups.sources[small]
