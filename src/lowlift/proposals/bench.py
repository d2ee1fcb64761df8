"""The table for which steps are proposed, and on which they are tried."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, filterfalse, islice
from typing import Any

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.settings import Settings
from lowlift.proposals.words import has_mostly_digits, repeated_words
from lowlift.table import Column, Table
from lowlift.table.dataset import Dataset
from lowlift.table.draft import Draft
from lowlift.text.searching import contains

TRIED_ROWS = 10_000
FINISHED_ROWS = 50_000  # of a table that a recipe has changed, which must be profiled again


@dataclass(frozen=True, eq=False)
class Bench:
    """`origins` has each row's position in the input, if a recipe has come between."""

    table: ProfiledTable
    origins: Ints | None = None
    is_partial: bool = False  # whether `table` has only the first rows
    _new_names: set[str] = field(default_factory=set)
    _known: dict[tuple[object, ProfiledColumn], Any] = field(default_factory=dict)

    @classmethod
    def after(cls, draft: Draft, scanned: ProfiledTable, most_rows: int = FINISHED_ROWS) -> Bench:
        """The table that a recipe has made of the scanned one."""
        rows = draft.rows[:most_rows]
        places = np.arange(len(rows))

        def renamed(names: Sequence[str]) -> list[str]:
            origins = set(map(draft.dataset.position, names))
            return [one.name for one in draft.columns if one.origin in origins]

        columns = (
            Column.from_text(draft.texts(one, places).alias(one.name)) for one in draft.columns
        )
        old = scanned.settings
        settings = Settings(
            key=next(iter(renamed([old.key] if old.key else [])), None),
            ignore=renamed(old.ignore),
            protect=renamed(old.protect),
            missing=old.missing,
            evidence=old.evidence,
        )
        dataset = Dataset.from_table(Table(tuple(columns)))
        table = ProfiledTable.of(dataset, settings, replace(scanned.resources, progress=None))
        return cls(table, rows, len(rows) < draft.height)

    @property
    def height(self) -> int:
        return self.table.dataset.height

    def may_change(self, name: str) -> bool:
        settings = self.table.settings
        return name not in (*settings.ignore, *settings.protect, settings.key)

    def open_columns(self) -> Iterator[tuple[str, ProfiledColumn]]:
        """The columns that hold something, and that a step may change, with their names."""
        for column in self.table.columns:
            if column.profile.role is not Role.IGNORED and self.may_change(column.profile.name):
                yield column.profile.name, column

    def texts(self, column: ProfiledColumn) -> pl.Series:
        """A sample of a column's cells, trimmed, and without those that stand for no value."""
        return self.cached(_texts, column)

    def figures(self, column: ProfiledColumn) -> list[str]:
        """The same without a few repeated words, if most cells have digits, and otherwise none."""
        return self.cached(_figures, column)

    def words(self, column: ProfiledColumn) -> Ints:
        """The codes of the words that `figures` leaves out."""
        return self.cached(_words, column)

    def column(self, name: str) -> ProfiledColumn:
        return self.table.columns[self.table.dataset.position(name)]

    def cached[Result](
        self, function: Callable[[Bench, ProfiledColumn], Result], column: ProfiledColumn
    ) -> Result:
        if (function, column) not in self._known:
            self._known[function, column] = function(self, column)
        return self._known[function, column]

    def new_names(
        self, source: str, words: Sequence[str], are_clear: bool = False
    ) -> tuple[str, ...]:
        """Free names for the parts of a column, in the style of its own.

        Words that `are_clear` by themselves follow the column's name only if they are taken.
        """
        names = self.table.dataset.names
        gap = " " if " " in source or (source.istitle() and "_" not in source) else "_"
        style = str.upper if source.isupper() else str.title if source.istitle() else str
        taken = {_bare(name) for name in (*names, *self._new_names)}
        starts = [""] * are_clear + [source + gap]
        for attempt in count():
            start = starts[attempt] if attempt < len(starts) else f"{source}{gap}{attempt}{gap}"
            new = tuple(start + style(word.replace(" ", gap)) for word in words)
            if taken.isdisjoint(map(_bare, new)):
                break
        self._new_names.update(new)
        return new

    @cached_property
    def tried_rows(self) -> Ints:
        """All the rows or, of a long table, a sample."""
        is_long = self.height > TRIED_ROWS
        return np.sort(self.table.sample[:TRIED_ROWS]) if is_long else np.arange(self.height)

    def draft(self, rows: Ints, names: Sequence[str]) -> Draft:
        """A table in this process, of some rows in their order, and at least these columns."""
        dataset = self.table.dataset
        if len(rows) == self.height:
            return Draft.of(dataset)
        columns = (
            Column.from_text(dataset.column_text(rows, at).alias(name))
            for at, name in enumerate(dataset.names)
            if name in names
        )
        return Draft.of(Dataset.from_table(Table(tuple(columns))))


def _texts(_: Bench, column: ProfiledColumn) -> pl.Series:
    return pl.Series(_sample_without(column, np.empty(0, np.int64)), dtype=pl.String)


def _words(_: Bench, column: ProfiledColumn) -> Ints:
    return repeated_words(column)


def _figures(bench: Bench, column: ProfiledColumn) -> list[str]:
    return _sample_without(column, bench.words(column)) if has_mostly_digits(column) else []


def _sample_without(column: ProfiledColumn, codes: Ints) -> list[str]:
    left_out = {
        column.texts[int(code)] for code in (*codes, *np.flatnonzero(column.is_placeholder))
    }
    return [text.strip() for text in column.sample if text not in left_out]


def nearly_all(texts: list[str], fits: Callable[[str], object], share: float) -> bool:
    """Whether this share of the texts fit. For most columns, the first few settle it."""
    misfits = filterfalse(fits, texts)
    allowed = len(texts) - math.ceil(share * len(texts))
    return bool(texts) and next(islice(misfits, allowed, None), None) is None


def share_matching(texts: pl.Series, pattern: str) -> float:
    return float(contains(texts, pattern).sum() / max(len(texts), 1))


def _bare(name: str) -> str:
    return re.sub(r"[ _]", "", name.lower())
