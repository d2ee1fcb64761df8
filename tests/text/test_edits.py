from itertools import product

import numpy as np
from rapidfuzz.distance import OSA

from lowlift.text.edits import LONGEST_TEXT, MOST_EDITS, fewest_edits, nearby


def random_texts(letters, count, longest):
    rng = np.random.default_rng(count)
    return ["".join(rng.choice([*letters], size)) for size in rng.integers(1, longest, count)]


def test_nearby_finds_what_comparing_all_pairs_would():
    long = "a" * LONGEST_TEXT
    texts = [*random_texts("aaaab", 90, 50), "", long + "b", long + "bb"]
    anchors = [*random_texts("aaaab", 40, 50), "", long, long + "b"]
    expected = [
        (first, second, edits)
        for (first, text), (second, anchor) in product(enumerate(texts), enumerate(anchors))
        if 0 < (edits := OSA.distance(text, anchor)) <= min(1 + (len(anchor) + 3) // 7, MOST_EDITS)
        and len(anchor) <= LONGEST_TEXT
    ]
    assert list(zip(*nearby(texts, anchors), strict=True)) == expected
    assert not nearby([], anchors)[0].size
    assert not nearby(texts, [])[0].size


def test_the_bound_on_edits_is_never_too_high():
    texts = np.array(random_texts("abcdé!𝄞", 60, 7), object)
    first, second = np.indices((60, 60)).reshape(2, -1)
    edits = list(map(OSA.distance, texts[first], texts[second], strict=True))
    assert (fewest_edits(texts, first, second) <= edits).all()
    assert fewest_edits(np.array(["abc", "xyz"], object), [0], [1]).tolist() == [3]
