"""Finding texts that are a few keystrokes apart."""

import numpy as np
from rapidfuzz.distance import OSA, Postfix, Prefix
from rapidfuzz.process import cdist

from lowlift.arrays import Ints
from lowlift.text.batches import Texts, each

MOST_EDITS = 6
LONGEST_TEXT = 300


def nearby(texts: list[str], anchors: list[str]) -> tuple[Ints, Ints, Ints]:
    """Return the indexes of each text and anchor that are a few edits apart, and their distance.

    A longer anchor allows more edits. Equal texts are not paired.
    """
    given = np.array(texts, object), np.array(anchors, object)
    own_lengths, lengths = (each(len, np.int64, some) for some in given)
    allowed = np.where(lengths > LONGEST_TEXT, 0, (1 + (lengths + 3) // 7).clip(max=MOST_EDITS))
    found = [np.empty((3, 0), np.int64)]
    # Anchors that allow as many edits are alike in length, which rules out most of the texts.
    for most in set(allowed.tolist()) - {0}:
        band = np.flatnonzero(allowed == most)
        shortest, longest = lengths[band].min() - most, lengths[band].max() + most
        own = np.flatnonzero((own_lengths >= shortest) & (own_lengths <= longest))
        compared = given[1][band].tolist(), given[0][own].tolist()  # quicker with the fewer first
        distances = cdist(*compared, scorer=OSA.distance, score_cutoff=most, dtype=np.uint8)
        # A distance of 0 wraps around to 255, which excludes equal texts.
        second, first = np.divmod(np.flatnonzero(distances - np.uint8(1) < most), len(own) or 1)
        found.append(np.array([own[first], band[second], distances[second, first]]))
    first, second, edits = np.concatenate(found, axis=1)
    order = np.lexsort([second, first])
    return first[order], second[order], edits[order]


def fewest_edits(texts: Texts, first: Ints, second: Ints) -> Ints:
    """A quick lower bound on the edits between pairs of texts, of which none is empty.

    An edit changes the length or the set of letters by no more than two in all.
    """
    lengths = each(len, np.int64, texts)
    letters = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32)
    sets = np.bitwise_or.reduceat(np.uint64(1) << (letters % 64), np.cumsum(lengths) - lengths)
    gaps = abs(lengths[first] - lengths[second])
    return np.maximum(gaps, (gaps + np.bitwise_count(sets[first] ^ sets[second]) + 1) // 2)


def are_anagrams(text: str, other: str) -> bool:
    return text == other or sorted(text) == sorted(other)


def difference(text: str, other: str) -> tuple[str, str]:
    """What is left of two texts without their common start and end, in lower case and sorted."""
    text, other = text.lower(), other.lower()
    start = Prefix.similarity(text, other)
    end = Postfix.similarity(text[start:], other[start:])
    first, second = text[start : len(text) - end], other[start : len(other) - end]
    return (first, second) if first <= second else (second, first)
