"""What the steps that read texts as values of a type have in common."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.domains.cells import sample_by_rows
from lowlift.phrases import shown
from lowlift.steps.drafts import are_missing, remarking_on
from lowlift.steps.step import ColumnStep
from lowlift.table.draft import CellType, Draft


class Parsed(NamedTuple):
    """What a step makes of some texts."""

    plain: pl.Series  # for each text; null if it is left
    type: CellType | None  # if none is left
    unit: str = ""  # that the column's name lacks
    remarks: tuple[str, ...] = ()
    doubts: Mapping[str, pl.Series] = frozendict()  # reasons, with the texts that they are left for


class KnownTexts(NamedTuple):
    """A column's distinct values that are not missing, trimmed, and their places among all."""

    texts: pl.Series
    counts: Ints
    places: Ints

    @classmethod
    def of(cls, values: pl.Series, counts: Ints) -> KnownTexts:
        places = np.flatnonzero(~are_missing(values))
        return cls(values.gather(places).str.strip_chars(), counts[places], places)


class ReadStep(ColumnStep, frozen=True):
    """Writes a column's values in plain form, and gives it their type if it could read them all."""

    def parse(self, texts: pl.Series, counts: Ints) -> Parsed:
        """Read a column's trimmed texts, of which none is missing, given the cells of each."""
        raise NotImplementedError

    def readable_share(self, values: pl.Series, counts: Ints) -> float:
        """Estimate, from a sample, the share of a column's filled cells that the step can read."""
        sample = sample_by_rows(values, counts)
        texts, ones, _ = KnownTexts.of(sample, np.ones(len(sample), np.int64))
        return self.parse(texts, ones).plain.count() / len(texts) if len(texts) else 0

    def run(self, draft: Draft) -> Draft:
        cells = draft.cells(self.column)
        known = KnownTexts.of(cells.values, cells.counts)
        parsed = self.parse(known.texts, known.counts)
        draft = remarking_on_unread(draft, self.column, known, parsed, "left {}")
        return with_parsed(draft, self.column, known, parsed)


def remarking_on_unread(
    draft: Draft, name: str, known: KnownTexts, parsed: Parsed, start: str
) -> Draft:
    """Add a remark for each reason that texts were left for. `start` has a {} for their count."""
    cells, is_left = draft.cells(name), parsed.plain.is_null()
    for reason, is_doubted in (*parsed.doubts.items(), ("that could not be read", is_left)):
        is_named = np.zeros(len(cells.values), np.bool_)
        is_named[known.places] = (is_left & is_doubted).to_numpy()
        draft = remarking_on(draft, cells, is_named, f"{start} {reason}")
        is_left &= ~is_doubted
    return draft


def with_parsed(
    draft: Draft, name: str, known: KnownTexts, parsed: Parsed, lead: str = ""
) -> Draft:
    """Write the plain forms, blanks for markers, and the unit. `lead` starts each remark."""
    cells = draft.cells(name)
    values = parsed.plain
    if len(values) < len(cells.values):
        values = pl.repeat("", len(cells.values), eager=True).scatter(known.places, values)
    type = None if parsed.plain.has_nulls() else parsed.type
    draft = draft.with_cells(name, cells.rewritten(values), type)
    for remark in parsed.remarks:
        draft = draft.remarking(lead + remark)
    if not parsed.unit:
        return draft
    draft.require_free(new_name := name_with_unit(name, parsed.unit))
    draft = draft.with_column(name, replace(draft.column(name), name=new_name))
    return draft.remarking(f"{lead}the column is now called {shown(new_name)}")


def name_with_unit(name: str, unit: str) -> str:
    return f"{name.rstrip()} ({unit})"
