"""Many texts and their words as arrays, so that a test runs once for each distinct word."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lowlift.arrays import Flags, Floats, Ints

Texts = NDArray[np.object_]


def each(function: Callable[..., object], dtype: DTypeLike, *given: Texts) -> NDArray[Any]:
    """The function's result for each text, or for each pair of texts."""
    results = map(function, *(one.tolist() for one in given), strict=True)
    return np.fromiter(results, dtype, len(given[0]))


def tested_where(is_possible: Flags, test: Callable[..., object], *given: Texts) -> Flags:
    """The result of a slow test, which is run only where it may hold."""
    found = np.zeros(len(is_possible), np.bool_)
    found[is_possible] = each(test, np.bool_, *(one[is_possible] for one in given))
    return found


@dataclass(frozen=True)
class WordRuns:
    """The words of `size` texts, one text after another. Most methods give a result for each."""

    vocabulary: Texts
    numbers: Ints  # each word's place in the vocabulary
    owners: Ints  # the text that each word is in
    size: int

    @classmethod
    def of(cls, texts: Sequence[Sequence[str]]) -> WordRuns:
        words = list(chain.from_iterable(texts))
        places = dict(zip(dict.fromkeys(words), count()))
        numbers = np.fromiter(map(places.__getitem__, words), np.int64, len(words))
        owners = np.repeat(np.arange(len(texts)), list(map(len, texts)))
        return cls(np.array(list(places), object), numbers, owners, len(texts))

    def counts(self) -> Ints:
        return np.bincount(self.owners, minlength=self.size)

    def gather(self, texts: Ints) -> WordRuns:
        counts = self.counts()
        owners = np.repeat(np.arange(len(texts)), counts[texts])
        shifts = np.cumsum(counts)[texts] - np.cumsum(counts[texts])
        numbers = self.numbers[np.arange(len(owners)) + shifts[owners]]
        return WordRuns(self.vocabulary, numbers, owners, len(texts))

    def split_by(self, others: WordRuns) -> tuple[WordRuns, WordRuns]:
        """The words that each text has alone, and those that its partner in `others` has too."""
        keys, theirs = (one.owners * len(self.vocabulary) + one.numbers for one in (self, others))
        theirs.sort()
        is_shared = np.searchsorted(theirs, keys) < np.searchsorted(theirs, keys, "right")
        return self._only(~is_shared), self._only(is_shared)

    def _only(self, is_kept: Flags) -> WordRuns:
        return replace(self, numbers=self.numbers[is_kept], owners=self.owners[is_kept])

    def ends(self) -> tuple[Ints, Ints]:
        """The numbers of the first and the last words. Every text must have a word."""
        counts = self.counts()
        stops = np.cumsum(counts)
        return self.numbers[stops - counts], self.numbers[stops - 1]

    def least(self, measure: Callable[[str], float]) -> Floats:
        """NaN for a text with no words."""
        least = np.full(self.size, np.nan)
        np.fmin.at(least, self.owners, self._for_each_word(measure, np.float64))
        return least

    def passing(self, test: Callable[[str], object]) -> Ints:
        """How many words pass the test."""
        return np.bincount(self.owners[self._for_each_word(test, np.bool_)], minlength=self.size)

    def joined(self, part: Callable[[str], str] = str) -> Texts:
        """The words, or some part of each, with nothing between them."""
        joined = np.full(self.size, "", object)
        np.add.at(joined, self.owners, self._for_each_word(part, object))
        return joined

    def _for_each_word(self, function: Callable[[str], object], dtype: DTypeLike) -> NDArray[Any]:
        used = np.flatnonzero(np.bincount(self.numbers))
        results = np.empty(len(self.vocabulary), dtype)
        results[used] = each(function, dtype, self.vocabulary[used])
        return results[self.numbers]
