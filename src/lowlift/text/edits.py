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
    lengths = np.array(list(map(len, anchors)), np.int64)
    allowed = np.where(lengths > LONGEST_TEXT, 0, (1 + (lengths + 3) // 7).clip(max=MOST_EDITS))
    clipped = [[text[: 2 * LONGEST_TEXT] for text in some] for some in (texts, anchors)]
    most = int(allowed.max(initial=0))
    distances = cdist(*clipped, scorer=OSA.distance, score_cutoff=most, dtype=np.uint8)
    # A distance of 0 wraps around to 255, which excludes equal texts.
    is_near = distances - np.uint8(1) < allowed.astype(np.uint8)
    first, second = np.divmod(np.flatnonzero(is_near), max(len(anchors), 1))
    return first, second, distances[first, second].astype(np.int64)


def fewest_edits(texts: Texts, first: Ints, second: Ints) -> Ints:
    """A quick lower bound on the edits between pairs of texts, of which none is empty.

    An edit changes the length or the set of letters by no more than two in all.
    """
    lengths = each(len, np.int64, texts)
    letters = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32)
    sets = np.bitwise_or.reduceat(np.uint64(1) << (letters % 64), np.cumsum(lengths) - lengths)
    gaps = abs(lengths[first] - lengths[second])
    return np.maximum(gaps, (gaps + np.bitwise_count(sets[first] ^ sets[second]) + 1) // 2)


def difference(text: str, other: str) -> tuple[str, str]:
    """What is left of two texts without their common start and end, in lower case and sorted."""
    text, other = text.lower(), other.lower()
    start = Prefix.similarity(text, other)
    end = Postfix.similarity(text[start:], other[start:])
    first, second = text[start : len(text) - end], other[start : len(other) - end]
    return (first, second) if first <= second else (second, first)
