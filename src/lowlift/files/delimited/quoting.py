"""Inferring from a file's first rows how its writer quotes cells, so that new cells can match."""

import re
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.errors import LowliftError
from lowlift.files.delimited import kernels
from lowlift.files.delimited.layout import Layout
from lowlift.files.delimited.records import Dialect

_MISSING = ("", "NA")
# Where backslashes escape quotes, a text cannot have an odd one before a quote or at its end.
LOOSE_BACKSLASH = r'(^|[^\\])(\\\\)*\\("|$)'
_PARTLY_QUOTED = r'^ *"[^"]*" *[^" ]'


class Habit(NamedTuple):
    """Whether a column's values, and each missing marker, are quoted even if they need not be.

    R quotes whole columns, but not their missing values; other writers quote all or none.
    """

    values: bool
    empty: bool
    na: bool


class _Cell(NamedTuple):
    column: int | None
    text: str
    quoted: bool


class Quoting:
    """The habits of a file, for writing in its own dialect unless another is given."""

    def __init__(self, layout: Layout, dialect: Dialect | None = None) -> None:
        self._layout = layout
        self._delimiter, self._backslashes = dialect or layout.head.dialect
        self._forces_quotes = re.compile(f'["\r\n{re.escape(self._delimiter)}]').search
        self.blanks = " \t\0" + self._delimiter
        markers = "|".join(_MISSING)
        self._unusual = rf'["\r\n\x{ord(self._delimiter):02x}]|^([ \t\x00]+|{markers})$'

    def traits(self, texts: pl.Series, habit: Habit) -> kernels.Bytes:
        """For each text, the flags by which the kernel decides on its quotes."""
        if self._backslashes and habit.values:
            self._refuse_backslashes(texts)
        traits = np.full(len(texts), kernels.MAY_BE_BARE, np.uint8)
        traits |= np.uint8(kernels.QUOTED_BY_HABIT * habit.values)
        rows = texts.str.contains(self._unusual).arg_true().to_numpy()
        traits[rows] = self._unusual_traits(texts.gather(rows), habit)
        return traits

    def _unusual_traits(self, texts: pl.Series, habit: Habit) -> kernels.Bytes:
        has = texts.str.contains
        has_lines = has("[\r\n]")
        has_separator = has_lines | has(self._delimiter, literal=True)
        needs_quotes = has_separator | has('"', literal=True)
        if self._backslashes:
            self._refuse_backslashes(texts.filter(needs_quotes))
        is_habit = np.full(len(texts), habit.values)
        for marker, is_quoted in zip(_MISSING, habit[1:], strict=True):
            is_habit[(texts == marker).to_numpy()] = is_quoted
        flags = {
            kernels.NEEDS_QUOTES: needs_quotes,
            kernels.QUOTED_BY_HABIT: is_habit,
            kernels.MAY_BE_BARE: ~has_separator & (~has('^ *"') | has(_PARTLY_QUOTED)),
            kernels.HAS_LINES: has_lines,
            kernels.IS_BLANK: texts.str.strip_chars(self.blanks) == "",
        }
        return np.bitwise_or.reduce([np.asarray(own) * np.uint8(bit) for bit, own in flags.items()])

    def _refuse_backslashes(self, texts: pl.Series) -> None:
        if len(loose := texts.filter(texts.str.contains(LOOSE_BACKSLASH))):
            raise LowliftError(
                f"a file that escapes quotes with backslashes cannot hold {loose[0]!r}"
            )

    def header(self, names: list[str], origins: list[int], table_width: int) -> str:
        """Spell a header of one row. A name that is still that of its origin keeps its bytes."""
        head, header = self._layout
        texts = head.rows(header.rows_above_data)[-1]
        first = head.firsts[header.rows_above_data - 1]
        spelt = [head.text[head.span(first + at)].decode() for at in range(len(texts))]
        free = [one != text for one, text in zip(spelt, texts, strict=True) if text]
        cells = [
            spelt[at]
            if 0 <= at < len(texts) and texts[at] == name
            else self._spelled(name, is_quoted=all(free))
            for name, at in zip(names, origins, strict=True)
        ]
        return self._delimiter.join([*cells, *spelt[table_width:]])

    def _spelled(self, text: str, is_quoted: bool) -> str:
        if not is_quoted and not self._forces_quotes(text):
            return text
        if self._backslashes:
            self._refuse_backslashes(pl.Series([text]))
        return '"' + text.replace('"', '\\"' if self._backslashes else '""') + '"'

    def habit(self, column: int) -> Habit:
        voters = self._votes.get(column) or self._all_votes
        return Habit(2 * sum(voters) > len(voters), *self._missing_habits)

    def new_habit(self, is_text: bool) -> Habit:
        """A new text is quoted if all texts are, and a number only if every cell is."""
        voters = [
            cell.quoted
            for cell in self._free_cells
            if cell.text not in _MISSING and (not is_text or re.search("[a-z]", cell.text))
        ]
        return Habit(bool(voters) and all(voters), *self._missing_habits)

    @cached_property
    def _missing_habits(self) -> list[bool]:
        cells = self._free_cells
        voters = ([cell for cell in cells if cell.text == marker] or cells for marker in _MISSING)
        return [bool(own) and all(cell.quoted for cell in own) for own in voters]

    @cached_property
    def _votes(self) -> dict[int | None, list[bool]]:
        """By column, whether each of its values is quoted."""
        votes: dict[int | None, list[bool]] = {}
        for cell in self._free_cells:
            if cell.text not in _MISSING:
                votes.setdefault(cell.column, []).append(cell.quoted)
        return votes

    @cached_property
    def _all_votes(self) -> list[bool]:
        return [vote for own in self._votes.values() for vote in own]

    @cached_property
    def _free_cells(self) -> list[_Cell]:
        """The first rows' cells that need no quotes, and so show the writer's habit.

        Header cells get no column, since R always quotes them.
        """
        head, above = self._layout.head, self._layout.header.rows_above_data
        return [
            _Cell(
                column if record >= above else None,
                text,
                quoted=head.text[head.span(head.firsts[record] + column)] != text.encode(),
            )
            for record, row in enumerate(head.rows(len(head)))
            if record >= above - 1 and "".join(row).strip()
            for column, text in enumerate(row)
            if not self._forces_quotes(text)
        ]
