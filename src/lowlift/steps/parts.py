"""Taking a text apart, into other columns or in place."""

import polars as pl
from msgspec import field

from lowlift.phrases import shown, some_values
from lowlift.steps.drafts import are_missing, remarking_on
from lowlift.steps.patterns import group_count
from lowlift.steps.step import ColumnStep, Texts
from lowlift.table.draft import Draft


class Split(ColumnStep, frozen=True, tag="split"):
    """Cuts a text `at` a separator. What is left over stays in the last part.

    `from_end` cuts at the last separators instead, and leaves the rest in the first part.
    """

    at: str
    into: Texts
    from_end: bool = field(name="from end", default=False)

    def _words(self) -> str:
        return f"split at {shown(self.at)} into {some_values(self.into, 5)}"

    def _lacks(self) -> str | None:
        is_valid = self.at and len(self.into) == len(set(self.into)) > 1
        return None if is_valid else "'at' as a separator, and 'into' as two or more columns"

    def run(self, draft: Draft) -> Draft:
        values = draft.cells(self.column).values
        separator = r"\s+" if self.at == " " else pl.escape_regex(self.at)
        cuts = len(self.into) - 1
        # Either way, a text with too few parts fills the first columns.
        patterns = (self._pattern(separator, count) for count in range(cuts, -1, -1))
        texts = values.str.strip_chars().set(pl.Series(are_missing(values)), None)
        parts = [texts.clear(len(texts))] * len(self.into)
        for pattern in patterns:
            if not texts.count():
                break
            found = texts.str.extract_groups(pattern).struct.unnest()
            for place, part in enumerate(found):
                parts[place] = parts[place].fill_null(part)
            texts = texts.set(found.to_series().is_not_null(), None)
        stripped = [part.str.strip_chars() for part in parts]
        return _with_parts(draft, self.column, self.into, stripped)

    def _pattern(self, separator: str, cuts: int) -> str:
        part = "(.*)" if self.from_end else "(.*?)"
        return f"(?s)^{separator.join([part] * (cuts + 1))}$"


class Extract(ColumnStep, frozen=True, tag="extract"):
    """Keeps what each group of a regular expression matches, in place or `into` other columns."""

    pattern: str
    into: Texts = ()

    def _words(self) -> str:
        return f"extract {self.pattern}" + f" into {some_values(self.into, 5)}" * bool(self.into)

    def _lacks(self) -> str | None:
        if (groups := group_count(self.pattern)) is None:
            return "'pattern' as a regular expression"
        if max(groups, 1) != max(len(set(self.into)), len(self.into), 1):
            return f"a column in 'into' for each group in brackets, of which it has {groups}"
        return None

    def run(self, draft: Draft) -> Draft:
        cells = draft.cells(self.column)
        pattern = self.pattern if group_count(self.pattern) else f"({self.pattern})"
        parts = cells.values.str.extract_groups(pattern).struct.unnest().get_columns()
        is_matched = pl.select(pl.any_horizontal(pl.lit(one.is_not_null()) for one in parts))
        is_unmatched = ~is_matched.to_series().to_numpy() & ~are_missing(cells.values)
        draft = remarking_on(draft, cells, is_unmatched, "found no match in {}")
        return _with_parts(draft, self.column, self.into or (self.column,), parts)


def _with_parts(draft: Draft, source: str, names: Texts, parts: list[pl.Series]) -> Draft:
    """Put each part in a new column beside the source. The source keeps a text that has none."""
    cells, last = draft.cells(source), source
    for name, part in zip(names, parts, strict=True):
        if name == source:
            draft = draft.with_cells(source, cells.rewritten(part))
        else:
            draft = draft.with_new_column(name, cells.rewritten(part.fill_null("")), after=last)
            last = name
    return draft
