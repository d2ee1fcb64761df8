"""How much and how widely the names of one thing are used, and so which of them to prefer."""

from collections import Counter
from functools import cached_property

import numpy as np
from rapidfuzz.distance import OSA

from lowlift.arrays import Codes
from lowlift.domains.column import ProfiledColumn
from lowlift.evidence.profiled import ProfiledTable
from lowlift.text.folding import without_accents
from lowlift.text.words import differing_words

TYPO_EDITS = 2
RARE_ZIPF = 2.0
CLEAR_GAP = 1.0  # on the Zipf scale: ten times as common
MOST_REPEATS = 3  # how many times as many rows a typo may have, if spelling alone shows it


class Usage:
    """The use of some names in a pool of columns."""

    def __init__(self, table: ProfiledTable, pool: list[int], names: list[str]) -> None:
        self._table, self._pool = table, pool
        self._codes = {at: _codes_by_name(table.columns[at], names) for at in pool}
        self.rows_in = {at: self._count(at) for at in pool}
        self.rows = sum(self.rows_in.values(), Counter[str]())

    def _count(self, at: int) -> Counter[str]:
        counts = self._table.columns[at].counts
        return Counter({name: int(counts[code]) for name, code in self._codes[at].items()})

    def prefers(self, name: str, commoner: str) -> bool:
        """Whether a name is better than another that has at least as many rows."""
        if not self.rows[commoner]:
            return False
        if _is_wrapped(name) != _is_wrapped(commoner):
            return _is_wrapped(commoner)
        is_comparable = self.rows[commoner] <= MOST_REPEATS * self.rows[name]
        if commoner == without_accents(name):  # People drop accents, and seldom add them.
            return is_comparable
        if name == without_accents(commoner):
            return False
        zipf = self._table.columns[self._pool[0]].words.zipf
        own, other = (min(map(zipf, words), default=9) for words in differing_words(name, commoner))
        is_tied = self.rows[name] == self.rows[commoner]
        if max(own, other) < 9 and OSA.distance(name.lower(), commoner.lower()) <= TYPO_EDITS:
            is_typo = own - other >= CLEAR_GAP and (is_tied or other < RARE_ZIPF)
            if is_typo and is_comparable:
                return True
            if is_tied and other - own >= CLEAR_GAP:
                return False
            if own >= other and self._has_one_source(commoner, name):
                return True
        return is_tied and (own > RARE_ZIPF, len(name)) > (other > RARE_ZIPF, len(commoner))

    def _has_one_source(self, name: str, other: str) -> bool:
        """Whether a column, such as the county, has one value for a name and others for a rival."""
        if self.rows[other] < 2:
            return False
        own, others = (self._rows_of(one) for one in (name, other))
        if len(own) < 3 or len(others) < 2:
            return False
        is_constant = (own == own[0]).all(axis=0) & ~self._table.missing[own[0]]
        is_varied = (others != others[0]).any(axis=0) & ~self._table.missing[others].any(axis=0)
        is_source = is_constant & is_varied & (others != own[0]).all(axis=0)
        return bool(np.delete(is_source, self._pool).any())

    def _rows_of(self, name: str) -> Codes:
        """The items of the sampled rows that hold the name."""
        codes = np.array([self._codes[at].get(name, -1) for at in self._pool])
        held = self._sample[:, self._pool] - self._table.dataset.offsets[self._pool]
        return self._sample[(held == codes).any(axis=1)]

    @cached_property
    def _sample(self) -> Codes:
        return self._table.dataset.take(self._table.sample)


def _is_wrapped(name: str) -> bool:
    """A line break in a name is left from some page's layout, however often it was copied."""
    return "\n" in name or "\r" in name


def _codes_by_name(column: ProfiledColumn, names: list[str]) -> dict[str, int]:
    codes = np.flatnonzero(column.values.is_in(names).to_numpy())
    return dict(zip(column.values[codes].to_list(), codes.tolist(), strict=True))
