"""Marking or merging the rows that are the same thing."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from msgspec.structs import replace

from lowlift.arrays import Ints
from lowlift.errors import LowliftError
from lowlift.files.typed.text import series_text
from lowlift.phrases import some_values
from lowlift.runtime.resources import Resources
from lowlift.steps.drafts import are_missing, profiled
from lowlift.steps.step import Pairs, Step, Texts
from lowlift.table.coded import CodedTexts
from lowlift.table.draft import Draft, whole_column
lazy from lowlift.records.entities import Entities, Judged, find_entities, records_of
lazy from lowlift.records.merging import ballots, best_rows, better_cells
lazy from lowlift.records.table import Records

ENTITY, CONFIDENCE = "entity", "entity_confidence"
_NO_NAMES = (
    "no column holds names, addresses or codes by which to know an entity; name the columns that "
    "describe one with `on`, or remove exact copies with `drop='duplicates'`"
)


class Dedupe(Step, frozen=True, tag="dedupe"):
    """Adds each row's entity and its confidence or, with `merge`, keeps one row of each sure group.

    `same` and `different` are a person's answers: pairs of records, each named by a hash.
    """

    on: Texts = ()
    source: str = ""
    merge: bool = False
    same: Pairs = ()
    different: Pairs = ()

    merges_rows = True

    def _words(self) -> str:
        by = f", judged by {some_values(self.on, 5)}" * bool(self.on)
        return f"{'merge' if self.merge else 'number'} the rows that are one entity{by}"

    def run(self, draft: Draft) -> Draft:
        return self.outcome(draft, self.entities(draft.height, self.records(draft), Resources()))

    def records(self, draft: Draft) -> Records | None:
        if not self.merge:
            draft.require_free(ENTITY)
            draft.require_free(CONFIDENCE)
        if self.on == (self.source,):
            raise LowliftError("`on` needs a column other than the `source`")
        # An earlier run's columns say nothing of what an entity is.
        described = self.on or [one for one in draft.names if one not in (ENTITY, CONFIDENCE)]
        names = list(dict.fromkeys([*described, *filter(None, [self.source])]))
        dataset, columns = profiled(draft, names)
        codes = [whole_column(dataset, at).codes for at in range(len(names))]
        source = names.index(self.source) if self.source else None
        return records_of(columns, codes, bool(self.on), source)

    def entities(self, height: int, records: Records | None, resources: Resources) -> Entities:
        if not records:
            return Entities(height, None, [_NO_NAMES])
        return find_entities(records, bool(self.on), self.same, self.different, resources)

    def with_answers(self, same: Judged, different: Judged) -> Dedupe:
        """A new answer about a pair takes the place of an older one."""
        new_same, new_different = (
            {(min(one), max(one)) for one in own} for own in (same, different)
        )
        return replace(
            self,
            same=tuple(sorted({*self.same} - new_different | new_same)),
            different=tuple(sorted({*self.different} - new_same | new_different)),
        )

    def outcome(self, draft: Draft, entities: Entities) -> Draft:
        for remark in entities.remarks:
            draft = draft.remarking(remark)
        if self.merge:
            rows = np.flatnonzero(entities.are_sure)
            groups, ranks = entities.firsts[rows], entities.ranks[rows]
            return with_rows_merged(draft, rows, groups, ranks, entities.compared_columns)
        numbers = CodedTexts.of(pl.Series(entities.numbers).cast(pl.String))
        confidences = CodedTexts.of(series_text(pl.Series(entities.confidences)))
        draft = draft.with_new_column(ENTITY, numbers, "integer")
        return draft.with_new_column(CONFIDENCE, confidences, "number")


def with_rows_merged(
    draft: Draft, rows: Ints, groups: Ints, ranks: Ints, compared: Sequence[str]
) -> Draft:
    """Keep one of the rows of each group. Their ranks settle ties."""
    if not len(rows):
        return draft
    columns = {name: draft.cells(name) for name in draft.names}
    votes = {
        name: ballots(one, are_missing(one.values), rows, groups) for name, one in columns.items()
    }
    is_kept = best_rows([votes[name] for name in compared], ranks)
    for name, cells in columns.items():
        better = better_cells(votes[name], is_kept, ranks, name in compared)
        if len(better):
            donors = np.arange(draft.height)
            donors[better["row"]] = better["donor"]
            draft = draft.with_cells(name, cells.take(donors), draft.column(name).type)
    is_dropped = np.zeros(draft.height, np.bool_)
    is_dropped[rows[~is_kept]] = True
    return draft.without_rows(is_dropped)
