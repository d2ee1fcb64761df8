"""The entities of a table: which rows are one thing, how sure that is, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.domains.column import ProfiledColumn
from lowlift.errors import LowliftError
from lowlift.phrases import shown, some_values
from lowlift.records.comparing import DIFFERENT, EQUAL, HALF, MISSING, MOVED, Levels
from lowlift.records.confidence import pair_confidences
from lowlift.records.fields import ABSENT, fields_of
from lowlift.records.grouping import MOST_SCORE, MOST_SOURCES
from lowlift.records.judging import Judge
from lowlift.records.learning import Answers
from lowlift.records.matching import Matching, match
from lowlift.records.pairs import halves, paired
from lowlift.records.table import Records
from lowlift.runtime.resources import Resources

SURE = 0.9
MOST_COPIES = 10  # An answer about a record holds for so many of its exact copies.
_WORDS = {EQUAL: "the same", HALF: "similar", MOVED: "exchanged", DIFFERENT: "different"}

type Judged = Sequence[tuple[str, str]]
"""Pairs of records, each by its hash."""


@dataclass(frozen=True, eq=False)
class Entities:
    """With no `matching`, each of `height` rows is an entity of its own."""

    height: int
    matching: Matching | None
    remarks: Sequence[str] = ()

    @cached_property
    def firsts(self) -> Ints:
        """For each row, the first row of its entity."""
        if not self.matching:
            return np.arange(self.height)
        rows, entities = self.matching.judge.records.rows, self.matching.entities
        firsts = np.full(self.height, self.height)
        np.minimum.at(firsts, entities, rows)
        return self._by_row(firsts[entities])

    @property
    def are_first(self) -> Flags:
        """Flag the first row of each entity."""
        return self.firsts == np.arange(self.height)

    @property
    def numbers(self) -> Ints:
        """Each row's entity, counted from 1 in the order of the rows."""
        return np.cumsum(self.are_first)[self.firsts]

    @cached_property
    def sizes(self) -> Ints:
        """For each row, the number of rows of its entity."""
        return np.bincount(self.firsts)[self.firsts]

    @cached_property
    def confidences(self) -> Floats:
        """For each row, the chance that its entity is right: that of the group's weakest member.

        For a row that stands alone, it is the chance that its best match is another entity.
        """
        if not (matching := self.matching):
            return np.ones(self.height)
        lefts, rights = halves(matching.compared.pairs)
        is_within = matching.entities[lefts] == matching.entities[rights]
        pairs, levels, _ = matching.compared.taken(is_within)
        scores = matching.scores[is_within]
        chances = pair_confidences(
            matching.judge, matching.weights, matching.entities, pairs, levels
        )
        chances = np.where(scores <= -MOST_SCORE, 0, np.where(np.isposinf(scores), 1, chances))
        # A member is judged half by its best link to the others, and half by all of them.
        ends, chances = np.concatenate(halves(pairs)), np.tile(chances, 2)
        members = np.zeros(self.height)
        np.maximum.at(members, ends, chances)
        links = np.bincount(ends, minlength=self.height).clip(1)
        members = (members + np.bincount(ends, chances, self.height) / links) / 2
        weakest, best = np.ones(self.height), matching.best_scores().clip(max=0)
        np.minimum.at(weakest, matching.entities, members)
        alone, grouped = (
            self._by_row(1 / (1 + np.exp(best))),
            self._by_row(weakest[matching.entities]),
        )
        return np.where(self.sizes > 1, grouped, alone).round(2)

    @property
    def are_sure(self) -> Flags:
        """Flag the rows of the groups that may be merged."""
        return (self.sizes > 1) & (self.confidences >= SURE)

    @cached_property
    def ranks(self) -> Ints:
        """Each row's place in an order that depends on its content alone."""
        return self._by_row(np.arange(self.height)) if self.matching else np.arange(self.height)

    @property
    def compared_columns(self) -> list[str]:
        return [one.name for one in self.matching.judge.records.fields] if self.matching else []

    def importance(self) -> dict[str, float]:
        """Each column's share of the evidence for the groups, the greatest first."""
        copies = np.flatnonzero(~self.are_first)
        if not (matching := self.matching) or not len(copies):
            return {}
        pairs = paired(self.ranks[copies], self.ranks[self.firsts[copies]])
        sums = matching.weights.by_field(pairs, matching.judge.compare(pairs)).clip(0).sum(axis=0)
        shares = zip(self.compared_columns, (sums / max(sums.sum(), 1e-9)).tolist(), strict=True)
        return dict(sorted(shares, key=lambda share: -share[1]))

    def reasons(self, rows: Ints) -> pl.Series:
        """How each of some rows compares with the first of its entity, field by field."""
        if not self.matching:
            return pl.Series(dtype=pl.String)
        levels = self.matching.judge.compare(
            paired(self.ranks[rows], self.ranks[self.firsts[rows]])
        )
        coarse = np.array([MISSING, *[DIFFERENT] * 3, *[HALF] * 4, EQUAL, MOVED], np.uint8)[levels]
        kinds, at = np.unique(coarse.view(f"V{coarse.shape[1]}").ravel(), return_inverse=True)
        words = [self._in_words(np.frombuffer(one, np.uint8)) for one in kinds]
        return pl.Series(words, dtype=pl.String).gather(at)

    def _in_words(self, levels: Levels) -> str:
        names = np.array(list(map(shown, self.compared_columns)))
        listed = ((word, ", ".join(names[levels == level])) for level, word in _WORDS.items())
        return "; ".join(f"{word} {columns}" for word, columns in listed if columns)

    def _by_row[Array: Ints | Floats](self, by_record: Array) -> Array:
        assert self.matching
        by_row = by_record.copy()
        by_row[self.matching.judge.records.rows] = by_record
        return by_row  # type: ignore[return-value]


def records_of(
    columns: Sequence[ProfiledColumn], codes: Sequence[Codes], are_chosen: bool, source: int | None
) -> Records | None:
    """The records to match, or None if no column could name an entity."""
    others = [at for at in range(len(columns)) if at != source]
    fields = fields_of([columns[at] for at in others], [codes[at] for at in others], are_chosen)
    if not any(are_chosen or one.is_identifying for one in fields):
        return None
    if source is None:
        return Records.of(fields, None)
    column = columns[source]
    if np.count_nonzero(~column.is_missing) > MOST_SOURCES:
        raise LowliftError(f"{column.profile.name!r} names over {MOST_SOURCES} sources")
    numbers = np.where(column.is_missing, ABSENT, np.cumsum(~column.is_missing) - 1)
    return Records.of(fields, numbers.astype(np.int32)[codes[source]])


def find_entities(
    records: Records, are_chosen: bool, same: Judged, different: Judged, resources: Resources
) -> Entities:
    judge = Judge(records, are_chosen)
    matching = match(judge, _answers(records, same, different), resources)
    remarks = []
    if parting := [records.fields[at].name for at in judge.parting]:
        remarks.append(
            f"alike rows mostly differ in {some_values(parting)}, so they were kept apart as "
            "events or variants; if they are one entity, name the columns that describe it "
            "with `on`"
        )
    return Entities(len(records), matching, remarks)


def _answers(records: Records, same: Judged, different: Judged) -> Answers:
    """The answers whose records are both in this table. A no outranks a yes."""
    if not (same or different):
        return Answers()
    holders: dict[str, list[int]] = {name: [] for pair in [*same, *different] for name in pair}
    for record, name in enumerate(records.hashes(np.arange(len(records)))):
        if name in holders and len(holders[name]) < MOST_COPIES:
            holders[name].append(record)
    judged = {
        (min(pair), max(pair)): is_same
        for is_same, given in ((True, same), (False, different))
        for one, other in given
        for pair in product(holders[one], holders[other])
        if pair[0] != pair[1]
    }
    ones, others = np.array(list(judged), np.int64).reshape(-1, 2).T
    return Answers(paired(ones, others), np.array(list(judged.values()), np.bool_))
