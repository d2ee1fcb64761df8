"""Planting contradictions, typos and blanks: the errors that other rows can correct."""

from collections.abc import Callable

import numpy as np
import polars as pl

from lowlift.evidence.profiled import ProfiledTable
from lowlift.table import Edits
from training.generated.vocabulary import Random
from training.planting.correct import CorrectTable

ALPHABET = "abcdefghijklmnopqrstuvwxyz"

type Plant = Callable[[Planter, int], None]
"""Plants about so many errors of one kind."""


class Planter:
    """A copy of a correct table. Each method plants about `count` errors of one kind in `cells`."""

    def __init__(self, correct: CorrectTable, rng: Random) -> None:
        self.correct, self.rng = correct, rng
        self.names, self.truth, self.codes = correct.frame.columns, correct.cells, correct.codes
        self.cells = self.truth.copy()
        self.is_open = self.truth != ""

    @property
    def is_wrong(self) -> np.ndarray:
        return self.cells != self.truth

    def frame(self) -> pl.DataFrame:
        return pl.DataFrame(dict(zip(self.names, self.cells.T.tolist(), strict=True)))

    def profiled(self) -> ProfiledTable:
        """The table with its errors. What is known of the other columns is not worked out again."""
        rows, columns = np.nonzero(self.cells != self.correct.cells)
        edits = Edits(rows, columns, list(map(str, self.cells[rows, columns])))
        return self.correct.profiled.edited(edits)

    def contradictions(self, count: int) -> None:
        """Another row's value, where one or two columns fix the cell in 30 or more rows."""
        self._swap(self.correct.ruled, count)

    def wrong_dependents(self, count: int) -> None:
        """Another row's value, in a column that follows from another, also in small groups."""
        self._swap(self.correct.dependent, count)

    def swaps(self, count: int) -> None:
        """Another row's value anywhere. Most of these leave a plausible row."""
        self._swap(self.is_open, count)

    def exchanges(self, count: int) -> None:
        """The values of two neighbouring columns in each other's place."""
        first = int(self.rng.integers(len(self.names) - 1))
        rows = self.rng.choice(
            len(self.cells), min(count // 2 + 1, len(self.cells) // 10), replace=False
        )
        self.cells[rows, first], self.cells[rows, first + 1] = (
            self.truth[rows, first + 1],
            self.truth[rows, first],
        )

    def blanks(self, count: int) -> None:
        self.cells[self._choose(self.is_open, count)] = ""

    def blank_dependents(self, count: int) -> None:
        """Blanks all over one column, by preference one that follows from another."""
        weights = self.correct.dependent.mean(axis=0) + 0.02
        column = self.rng.choice(len(weights), p=weights / weights.sum())
        self.cells[self._choose(np.arange(len(weights)) == column, count)] = ""

    def typos(self, count: int) -> None:
        least = self.rng.choice([1, 1, 4, 4, 4])
        smudge = self.rng.choice(list(ALPHABET)) if self.rng.random() < 0.25 else None
        is_typed = (
            self.correct.letters >= least if smudge is None else self.is_open & self.correct.repeats
        )
        for row, column in zip(*self._choose(is_typed, count), strict=True):
            text = self.truth[row, column]
            # A misread glyph is misread wherever it stands.
            self.cells[row, column] = (
                text.replace(self.rng.choice(list(text)), smudge) if smudge else self._mistype(text)
            )

    def slips(self, count: int) -> None:
        """A character lost or doubled, in any repeating value: a name, a code or a number."""
        is_doubled = self.rng.random() < 0.3
        for row, column in zip(*self._choose(self.correct.repeats, count), strict=True):
            text = self.truth[row, column]
            at = int(self.rng.integers(len(text)))
            self.cells[row, column] = (
                text[: at + is_doubled] + text[at + (not is_doubled) :] or text
            )

    def repeated_typos(self, count: int) -> None:
        """A few misspellings, each in many rows."""
        misspellings = int(self.rng.integers(1, 4))
        for row, column in zip(
            *self._choose((self.correct.letters >= 5) & self.correct.repeats, misspellings),
            strict=True,
        ):
            alike = np.flatnonzero(self.codes[:, column] == self.codes[row, column])
            chosen = self.rng.permutation(alike)[: min(count // misspellings + 1, len(alike) // 6)]
            self.cells[chosen, column] = self._mistype(self.truth[row, column])

    def blocks(self, count: int) -> None:
        """One wrong value in many rows of a column: in rows from one source, or scattered."""
        determined = self.correct.ruled | self.correct.dependent
        for row, column in zip(*self._choose(determined, self.rng.integers(1, 3)), strict=True):
            is_hit = determined[:, column].copy()
            if self.rng.random() < 0.7:
                is_hit &= self.codes[:, column] == self.codes[row, column]
            most = min(max(count, 2), is_hit.sum() // 5)
            source = self.rng.integers(len(self.names))
            if source != column and self.rng.random() < 0.5:
                is_hit &= self.codes[:, source] == self.codes[row, source]
            rows = np.flatnonzero(is_hit)
            rows = rows[:most] if self.rng.random() < 0.5 else self.rng.permutation(rows)[:most]
            others = self.truth[
                self.is_open[:, column] & (self.codes[:, column] != self.codes[row, column]), column
            ]
            if len(others):
                self.cells[rows, column] = self.rng.choice(others)

    def unreliable_sources(self) -> None:
        """In a table of reports: sources that are often wrong or silent, and some that copy."""
        rng, (thing, source) = self.rng, self.codes[:, :2].T
        wrongness = rng.beta(0.7, rng.uniform(0.8, 3), source.max() + 1)
        copies = rng.integers(rng.integers(2, 8), size=source.max() + 1)
        for column in range(2, len(self.names)):
            rumours = rng.choice(self.truth[:, column], (thing.max() + 1, copies.max() + 1))
            is_wrong = rng.random(len(thing)) < wrongness[source] * rng.uniform(0.3, 1.3)
            is_wrong |= (rng.random(rumours.shape) < rng.uniform(0, 0.3))[thing, copies[source]]
            self.cells[is_wrong, column] = rumours[thing, copies[source]][is_wrong]
            self.cells[(rng.random(source.max() + 1) < 0.15)[source], column] = ""

    def _choose(self, is_allowed: np.ndarray, count: int) -> tuple[np.ndarray, ...]:
        places = np.flatnonzero(is_allowed & self.is_open)
        # Errors in much of a column would be its way, and no errors.
        chosen = self.rng.choice(places, min(count, len(places) // 6), replace=False)
        return np.unravel_index(chosen, self.cells.shape)

    def _swap(self, is_allowed: np.ndarray, count: int) -> None:
        rows, columns = self._choose(is_allowed, 4 * count)
        others = self.truth[self.rng.integers(len(self.truth), size=len(rows)), columns]
        kept = np.flatnonzero((others != self.truth[rows, columns]) & (others != ""))[:count]
        self.cells[rows[kept], columns[kept]] = others[kept]

    def _mistype(self, text: str) -> str:
        at = int(self.rng.integers(len(text)))
        letter = ALPHABET[self.rng.integers(26)]
        letter = letter.upper() if text.isupper() and self.rng.random() < 0.5 else letter
        before, own, after = text[:at], text[at], text[at + 1 :]
        ways = [
            before + letter + own + after,
            before + after,
            before + letter + after,
            before + after[:1] + own + after[1:],
        ]
        new = ways[self.rng.integers(4)] or text
        return self._mistype(new) if self.rng.random() < 0.06 else new


def plant_one_kind(planter: Planter) -> None:
    """Errors of one kind, in the first of a few kinds that the table has room for."""
    rng = planter.rng
    highest_rates = {
        planter.contradictions: 0.03,
        planter.wrong_dependents: 0.03,
        planter.blocks: 0.03,
        planter.blank_dependents: 0.15,
        planter.typos: 0.1,
    }
    kinds = list(highest_rates)
    for at in rng.choice(len(kinds), 3, replace=False, p=[0.3, 0.3, 0.22, 0.1, 0.08]):
        rate = highest_rates[kinds[at]] * np.exp(-rng.uniform(0, 3.5))
        kinds[at](int(rate * len(planter.cells)) + 1)
        if planter.is_wrong.any():
            return


def plant_mixture(planter: Planter, dense_share: float = 0.25) -> None:
    """Some kinds of error, sparse or in up to a tenth of the cells, in some or all columns."""
    rng, (height, width) = planter.rng, planter.cells.shape
    kinds: dict[Callable[[int], None], float] = {
        planter.contradictions: 0.5,
        planter.wrong_dependents: 0.3,
        planter.typos: 0.45,
        planter.repeated_typos: 0.12,
        planter.slips: 0.15,
        planter.blanks: 0.3,
        planter.blocks: 0.3,
        planter.exchanges: 0.08,
        planter.swaps: 0.15,
    }
    chosen = [kind for kind, chance in kinds.items() if rng.random() < chance] or [
        planter.contradictions
    ]
    is_dense = rng.random() < dense_share and height * width < 100_000
    rate = (
        np.exp(rng.uniform(np.log(0.01), np.log(0.1))) * width
        if is_dense
        else np.exp(rng.uniform(np.log(0.001), np.log(0.04)))
    )
    if rng.random() < 0.25:
        planter.is_open &= rng.random(width) < 0.5
    for kind in chosen:
        kind(int(rate * height / len(chosen)) + 1)
