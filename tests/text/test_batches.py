import numpy as np

from lowlift.text import batches
from lowlift.text.batches import WordRuns


def test_words_in_arrays_agree_with_words_in_lists():
    rng = np.random.default_rng(0)
    texts = [
        rng.choice(["a", "bb", "ccc", "dd"], size).tolist() for size in rng.integers(5, size=30)
    ]
    first, second = rng.integers(30, size=(2, 100))
    runs = WordRuns.of(texts)
    own, shared = runs.gather(first).split_by(runs.gather(second))
    for found, is_shared in (own, False), (shared, True):
        lists = [
            [word for word in texts[one] if (word in texts[other]) == is_shared]
            for one, other in zip(first, second, strict=True)
        ]
        assert found.counts().tolist() == list(map(len, lists))
        assert found.joined().tolist() == list(map("".join, lists))
        assert found.passing("a".__eq__).tolist() == [words.count("a") for words in lists]
        shortest = [min(map(len, words), default=np.nan) for words in lists]
        np.testing.assert_equal(found.least(len), shortest)


def test_the_ends_of_each_text():
    runs = WordRuns.of([["a"], ["b", "c", "a"]])
    assert runs.vocabulary[np.array(runs.ends())].tolist() == [["a", "b"], ["a", "a"]]


def test_a_slow_test_runs_only_where_it_may_hold():
    texts = np.array(["a", None, "B"], object)
    found = batches.tested_where(np.array([True, False, True]), str.isupper, texts)
    assert found.tolist() == [False, False, True]
