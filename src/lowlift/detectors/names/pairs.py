"""The two names of many links, as arrays. Each name is taken apart once."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lowlift.arrays import Flags, Ints
from lowlift.detectors.names.forms import Forms
from lowlift.detectors.names.links import WAYS
from lowlift.text.batches import Texts, WordRuns
from lowlift.text.words import TOKEN


class Side(NamedTuple):
    """One end of each link."""

    forms: Forms
    words: WordRuns  # those of the phrase
    tokens: WordRuns  # all the words as they are written, but in lower case


@dataclass(frozen=True)
class NamePairs:
    ways: Ints  # indexes into `WAYS`
    name: Side
    other: Side

    @classmethod
    def of(cls, forms: Forms, ways: Ints, places: Ints, others: Ints) -> NamePairs:
        linked, ends = np.unique(np.append(places, others), return_inverse=True)
        words = WordRuns.of([phrase.split(" ") for phrase in forms.phrase[linked]])
        tokens = WordRuns.of([TOKEN.findall(text.lower()) for text in forms.text[linked]])
        name, other = (
            Side(forms.only(linked[end]), words.gather(end), tokens.gather(end))
            for end in ends.reshape(2, -1)
        )
        return cls(ways, name, other)

    def are_by(self, *ways: str) -> Flags:
        return np.array([way in ways for way in WAYS])[self.ways]

    @property
    def texts(self) -> tuple[Texts, Texts]:
        return self.name.forms.text, self.other.forms.text

    @cached_property
    def shared(self) -> WordRuns:
        return self.name.words.split_by(self.other.words)[1]

    @cached_property
    def differing(self) -> tuple[WordRuns, WordRuns]:
        """The words that only the first name has, and only the second."""
        return _unshared(self.name.words, self.other.words)

    @cached_property
    def differing_tokens(self) -> tuple[WordRuns, WordRuns]:
        return _unshared(self.name.tokens, self.other.tokens)

    @cached_property
    def differing_letters(self) -> tuple[Texts, Texts]:
        own, others = self.differing
        return own.joined(), others.joined()

    @cached_property
    def is_reordered(self) -> Flags:
        own, others = self.differing
        return (own.counts() + others.counts() == 0) & (
            self.name.forms.phrase != self.other.forms.phrase
        )

    @cached_property
    def has_digits(self) -> Flags:
        """Whether the first name has any."""
        return self.name.tokens.passing(_has_digit) > 0


def _unshared(words: WordRuns, others: WordRuns) -> tuple[WordRuns, WordRuns]:
    return words.split_by(others)[0], others.split_by(words)[0]


def _has_digit(word: str) -> bool:
    return not word.isalpha() and any(map(str.isdigit, word))
