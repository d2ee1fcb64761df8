"""Giving every column the type of what it holds."""

import numpy as np

from lowlift.domains.cells import PARSED_SHARE, Cells
from lowlift.domains.dates.moments import read_moments
from lowlift.domains.numbers.labels import are_labels
from lowlift.domains.truths import read_truths
from lowlift.phrases import shown, some_values
from lowlift.steps.drafts import are_missing
from lowlift.steps.read_date import ReadDate
from lowlift.steps.read_number import ReadNumber
from lowlift.steps.reading import (
    KnownTexts,
    Parsed,
    name_with_unit,
    remarking_on_unread,
    with_parsed,
)
from lowlift.steps.step import Step, Texts
from lowlift.table.draft import Draft

_NAME = r"^\s*[A-Z][a-z]+\s*$"  # Among texts, Nan, Na and Null may be names.


class SetTypes(Step, frozen=True, tag="types"):
    """Reads numbers, dates and truth values as such, and empties markers such as NULL.

    Codes stay text, as does a column with a cell that cannot be read. With no `columns`, it does so
    in all but those to `ignore`.
    """

    columns: Texts = ()
    ignore: Texts = ()

    def _words(self) -> str:
        but = f" but {some_values(self.ignore)}" * bool(self.ignore)
        return f"give {some_values(self.columns) or 'every column'}{but} its type"

    def run(self, draft: Draft) -> Draft:
        for name in draft.chosen(self.columns, self.ignore):
            if not draft.column(name).type:
                draft = _with_type(draft, name)
        return draft


def _with_type(draft: Draft, name: str) -> Draft:
    cells = draft.cells(name)
    known = KnownTexts.of(cells.values, cells.counts)
    filled = Cells(known.texts, known.counts, draft.height, name=name)
    parsed = _parsed(filled) if len(known.texts) else None
    if parsed is None:
        return _without_markers(draft, name)
    lead = f"{shown(name)} stays text"
    if parsed.plain.has_nulls():
        draft = remarking_on_unread(draft, name, known, parsed, f"{lead}, for {{}}")
    elif parsed.type is None:
        draft = draft.remarking(f"{shown(name)}: {parsed.remarks[-1]}")
    elif parsed.unit and (taken := name_with_unit(name, parsed.unit)) in draft.names:
        draft = draft.remarking(f"{lead}, since there is a column {shown(taken)} already")
    else:
        return with_parsed(draft, name, known, parsed, f"{shown(name)}: ")
    return _without_markers(draft, name)


def _parsed(cells: Cells) -> Parsed | None:
    """Read the cells as the type that most of them have, or return None if they are texts."""
    if (truths := read_truths(cells)) is not None:
        return Parsed(truths, "boolean")
    if _are_dates(cells):
        return ReadDate(cells.name).parse(cells.values, cells.counts)
    numbers = ReadNumber(cells.name)
    if numbers.readable_share(cells.values, cells.counts) < PARSED_SHARE or are_labels(cells):
        return None
    return numbers.parse(cells.values, cells.counts)


def _are_dates(cells: Cells) -> bool:
    if cells.share_matching(r"\d\D.*\d") < PARSED_SHARE:
        return False
    found = read_moments(cells.sample)
    is_date = found.moments.is_not_null() | found.lacks_order | found.lacks_century
    return bool(np.mean(is_date.to_numpy()) >= PARSED_SHARE)


def _without_markers(draft: Draft, name: str) -> Draft:
    cells = draft.cells(name)
    at = np.flatnonzero(are_missing(cells.values))
    markers = cells.values.gather(at)
    at = at[((markers != "") & ~markers.str.contains(_NAME)).to_numpy()]
    if not len(at):
        return draft
    return draft.with_cells(name, cells.rewritten(cells.values.clone().scatter(at, "")))
