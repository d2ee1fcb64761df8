"""Giving every column the type of what it holds."""

from functools import reduce
from operator import or_

import numpy as np

from lowlift.domains.cells import PARSED_SHARE, Cells
from lowlift.domains.dates.moments import are_dates
from lowlift.domains.numbers.grammar import MULTIPLES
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

MOST_NAMED = 10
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
        return f"set the type of {some_values(self.columns) or 'every column'}{but}"

    def run(self, draft: Draft) -> Draft:
        codes = []
        for name in self._open_columns(draft):
            cells = draft.cells(name)
            known = KnownTexts.of(cells.values, cells.counts)
            filled = Cells(known.texts, known.counts, draft.height, name=name)
            parsed = _as_truths_or_dates(filled) if len(known.texts) else None
            if not parsed and len(known.texts) and _are_numbers(filled):
                if are_labels(filled):
                    codes.append(name)
                else:
                    parsed = ReadNumber(name).parse(known.texts, known.counts)
            draft = _typed(draft, name, known, parsed) if parsed else _as_text(draft, name)
        if not codes:
            return draft
        return draft.remarking(f"kept as text, like codes: {some_values(codes, MOST_NAMED)}")

    def _open_columns(self, draft: Draft) -> list[str]:
        """`ignore` may have a name of the input, whatever an earlier step did to that column."""
        inputs = draft.dataset.names
        left = draft.settled | {at for at, name in enumerate(inputs) if name in self.ignore}
        ignored = [name for name in self.ignore if name not in inputs or name in draft.names]
        columns = map(draft.column, draft.chosen(self.columns, ignored))
        return [one.name for one in columns if not one.type and one.origin not in left]


def _as_truths_or_dates(cells: Cells) -> Parsed | None:
    if (truths := read_truths(cells)) is not None:
        return Parsed(truths, "boolean")
    return ReadDate(cells.name).parse(cells.values, cells.counts) if are_dates(cells) else None


def _are_numbers(cells: Cells) -> bool:
    found = ReadNumber(cells.name).parse(cells.sample, np.ones(len(cells.sample), np.int64))
    is_number = reduce(or_, found.doubts.values(), found.plain.is_not_null())
    # One number among texts, such as -1, only fills their gaps. 4K and 2B are names.
    is_stand_in = cells.sample.filter(is_number).n_unique() == 1 and not is_number.all()
    is_name = found.unit in MULTIPLES and found.unit.isupper()
    return is_number.sum() >= PARSED_SHARE * len(is_number) and not (is_stand_in or is_name)


def _typed(draft: Draft, name: str, known: KnownTexts, parsed: Parsed) -> Draft:
    """Write all that was read, or else say why the column stays as it is."""
    lead = f"{shown(name)} stays text"
    if parsed.plain.has_nulls():
        draft = remarking_on_unread(draft, name, known, parsed, f"{lead}, for {{}}")
    elif parsed.type is None:
        draft = draft.remarking(f"{shown(name)}: {parsed.remarks[-1]}")
    elif parsed.unit and (taken := name_with_unit(name, parsed.unit)) in draft.names:
        draft = draft.remarking(f"{lead}, since there is a column {shown(taken)} already")
    else:
        return with_parsed(draft, name, known, parsed, f"{shown(name)}: ")
    return _as_text(draft, name)


def _as_text(draft: Draft, name: str) -> Draft:
    """Only empty the missing markers."""
    cells = draft.cells(name)
    at = np.flatnonzero(are_missing(cells.values))
    markers = cells.values.gather(at)
    at = at[((markers != "") & ~markers.str.contains(_NAME)).to_numpy()]
    if not len(at):
        return draft
    return draft.with_cells(name, cells.rewritten(cells.values.clone().scatter(at, "")))
