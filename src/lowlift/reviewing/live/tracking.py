"""Following the findings of a look through the decisions that came after it."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from lowlift.findings.cells import WHOLE_ROW
from lowlift.reviewing.live.facets import Facet, Facets
from lowlift.reviewing.live.history import Stage
from lowlift.reviewing.live.looks import Look
from lowlift.reviewing.live.work import Dismissal
from lowlift.steps.recipe import Recipe, finish
from lowlift.table.coded import CodedTexts
from lowlift.table.draft import REMOVED, Draft, DraftColumn
from lowlift.table.row_tags import as_tags

_DISMISSAL = pl.Schema(
    {"name": pl.String(), "kind": pl.String(), "accept": pl.Boolean(), "tag": pl.List(pl.String)}
)


class Tracker:
    """Tells which doubts of a look are still open, and what they would now suggest."""

    def __init__(self, look: Look, seen: Draft, facets: Facets) -> None:
        """`seen` is the table as the person first saw it with these findings."""
        self._seen, self._facets = seen, facets
        self._none = look.findings.clear()
        doubts = look.findings.filter(~pl.col("accept")).partition_by("column", as_dict=True)
        self._about_rows = doubts.pop((WHOLE_ROW,), self._none)
        self._by_column = {look.scanned.columns[at].identity: own for (at,), own in doubts.items()}
        self._known: dict[int | str, tuple[Facet, pl.DataFrame]] = {}

    def still_open(self, draft: Draft, later: Sequence[Stage]) -> pl.DataFrame:
        """The open doubts, with each `column` and `value` as in the draft."""
        parts = [self._of_rows(draft)]
        for at, column in enumerate(draft.columns):
            if column.identity in self._by_column:
                facet, known = self._facets.of(draft, column), self._known.get(column.identity)
                if not (known and known[0] is facet):
                    known = self._known[column.identity] = facet, self._of_column(facet, later)
                parts.append(known[1].with_columns(column=pl.lit(at, pl.Int64)))
        return pl.concat(parts, rechunk=True)

    def _of_rows(self, draft: Draft) -> pl.DataFrame:
        """A row is no copy once its original is gone."""
        own = self._about_rows
        rows = own["row"].to_numpy(), own["donor_row"].fill_null(own["row"]).to_numpy()
        return own.filter(np.all([draft.places(one) != REMOVED for one in rows], axis=0))

    def _of_column(self, facet: Facet, later: Sequence[Stage]) -> pl.DataFrame:
        identity = facet.column.identity
        own = self._by_column[identity]
        now = _texts(facet.draft, identity, own["row"])
        seen = _texts(self._seen, identity, own["row"])
        is_same = (now == seen) | (now == own["value"])  # A safe fix may have been taken back.
        converted = _converted(own.with_columns(value=seen), identity, later)
        # To read 0.0002kg as a number does not make it a likely weight.
        is_converted = ~is_same & (now == converted["value"]) & (now != "") & ~own["is_about_value"]
        suggestion = pl.when(is_converted).then(converted["suggestion"]).otherwise("suggestion")
        own = own.with_columns(
            value=now, suggestion=self._followed(own["suggestion"], facet).fill_null(suggestion)
        )
        return own.filter(is_same | is_converted, pl.col("suggestion").ne_missing(pl.col("value")))

    def _followed(self, suggestions: pl.Series, facet: Facet) -> pl.Expr:
        """What has become of each suggested value that the column once had, and has no more."""
        identity = facet.column.identity
        former = _column(self._seen, identity)
        if former is None or former.cells is facet.column.cells:
            return pl.lit(None, pl.String)
        cells = self._seen.cells_of(former)
        wanted = suggestions.drop_nulls().unique()
        gone = wanted.filter(~wanted.is_in(facet.draft.cells_of(facet.column).values.implode()))
        rows = cells.rows_where(cells.values.is_in(gone.implode()))
        news = _texts(facet.draft, identity, pl.Series(self._seen.rows[rows]))
        fates = pl.DataFrame({"old": cells.text(rows), "new": news}).filter(pl.col("new") != "")
        fates = fates.group_by("old").agg(pl.col("new").mode().min())
        return pl.col("suggestion").replace_strict(
            fates["old"], fates["new"], default=None, return_dtype=pl.String
        )


def _converted(doubts: pl.DataFrame, identity: int | str, later: Sequence[Stage]) -> pl.DataFrame:
    """Each `value` and `suggestion` in the form that later steps have given the column."""
    rows = doubts["row"]
    for stage in later:
        if identity in stage.converted:
            old, new = (_texts(one, identity, rows) for one in (stage.before, stage.after))
            doubts = doubts.with_columns(
                value=pl.when(pl.col("value") == old).then(new),
                suggestion=_as_converted(doubts, identity, stage),
            )
    return doubts


def _as_converted(doubts: pl.DataFrame, identity: int | str, stage: Stage) -> pl.Series:
    """What the steps would have made of each suggestion in its cell. A cell tries only one."""
    before, rows, suggestions = stage.before, doubts["row"], doubts["suggestion"]
    places = before.places(rows.to_numpy())
    is_tried = suggestions.is_not_null() & rows.is_first_distinct() & pl.Series(places != REMOVED)
    (name,) = (one.name for one in before.columns if one.identity == identity)
    tried = CodedTexts.of(suggestions.filter(is_tried))
    edited = before.with_cells(name, before.cells(name).edited(places[is_tried.to_numpy()], tried))
    after = finish(edited, Recipe(stage.entry.steps)).draft
    return _texts(after, identity, rows).set(~is_tried, None)


def _column(draft: Draft, identity: int | str) -> DraftColumn | None:
    return next((one for one in draft.columns if one.identity == identity), None)


def _texts(draft: Draft, identity: int | str, rows: pl.Series) -> pl.Series:
    """What some rows of the input hold in a column of the draft; null if either is gone."""
    if (column := _column(draft, identity)) is None:
        return pl.Series(dtype=pl.String).clear(len(rows))
    places = draft.places(rows.to_numpy())
    return draft.texts(column, places.clip(0)).set(pl.Series(places == REMOVED), None)


def in_draft(cells: pl.DataFrame, draft: Draft) -> pl.DataFrame:
    """Those cells of the input that the draft still has, each `column` as its position there."""
    places = {one.origin: at for at, one in enumerate(draft.columns)}
    columns = pl.Series([places.get(at) for at in range(len(draft.dataset.names))], dtype=pl.Int64)
    has_row = pl.Series(draft.places(cells["row"].to_numpy()) != REMOVED)
    cells = cells.with_columns(column=columns.gather(cells["column"]))
    return cells.filter(has_row, pl.col("column").is_not_null())


def dismissals_of(findings: pl.DataFrame) -> tuple[Dismissal, ...]:
    groups = findings.group_by("name", "kind", "accept", maintain_order=True).agg("hash")
    return tuple(
        Dismissal(name, kind, is_fix, as_tags(hashes))
        for name, kind, is_fix, hashes in groups.iter_rows()
    )


def are_dismissed(findings: pl.DataFrame, dismissals: Iterable[Dismissal]) -> pl.Series:
    lines = [(one.column, one.kind, one.is_fix, one.rows) for one in dismissals]
    if not lines:
        return pl.repeat(False, len(findings), eager=True)
    dismissed = pl.DataFrame(lines, _DISMISSAL, orient="row").explode("tag")
    dismissed = dismissed.with_columns(hash=pl.col("tag").str.to_integer(base=16, dtype=pl.UInt64))
    named = findings.join(dismissed, on=["name", "kind", "accept", "hash"], how="semi")
    return findings["id"].is_in(named["id"].implode())
