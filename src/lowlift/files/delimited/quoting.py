"""Inferring from a file's first rows how its writer quotes cells, so that new cells can match."""

import re
from functools import cached_property
from typing import NamedTuple

from lowlift.errors import LowliftError
from lowlift.files.delimited.layout import Layout

_MISSING = ("", "NA")
# Where backslashes escape quotes, a text cannot have an odd one before a quote or at its end.
LOOSE_BACKSLASH = r'(^|[^\\])(\\\\)*\\("|$)'
_PARTLY_QUOTED = re.compile(r' *"[^"]*" *[^" ].*')


class _Cell(NamedTuple):
    column: int | None
    text: str
    quoted: bool


class Quoting:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._delimiter, self._backslashes = layout.head.dialect
        self.forces_quotes = re.compile(f'["\r\n{re.escape(self._delimiter)}]').search
        self._habits: dict[tuple[int, str | None], bool] = {}

    def is_blank(self, record: bytes) -> bool:
        return not record.strip(b" \t\0" + self._delimiter.encode())

    def may_be_bare(self, text: str) -> bool:
        """Whether the text reads back right with no quoting, even if it has quotes inside."""
        is_literal = not text.lstrip(" ").startswith('"') or _PARTLY_QUOTED.fullmatch(text)
        return bool(is_literal) and not self.forces_quotes(text.replace('"', ""))

    def spelled(self, text: str, quoted: bool) -> bytes:
        if not quoted and not self.forces_quotes(text):
            return text.encode()
        if self._backslashes and re.search(LOOSE_BACKSLASH, text):
            raise LowliftError(f"a file that escapes quotes with backslashes cannot hold {text!r}")
        escaped = text.replace('"', '\\"' if self._backslashes else '""')
        return f'"{escaped}"'.encode()

    def is_habit(self, column: int, text: str) -> bool:
        """Whether the file's writer would quote this text in this column, even if it need not."""
        key = (column, text if text in _MISSING else None)
        if key not in self._habits:
            self._habits[key] = self._find_habit(*key)
        return self._habits[key]

    def _find_habit(self, column: int, missing: str | None) -> bool:
        """Infer the habit for a column's values or, if `missing` is given, for that marker.

        R quotes whole columns, but not their missing values; other writers quote all or none.
        """
        cells = self._free_cells
        if missing is not None:
            voters = [cell for cell in cells if cell.text == missing] or cells
            return bool(voters) and all(cell.quoted for cell in voters)
        present = [cell for cell in cells if cell.text not in _MISSING]
        voters = [cell for cell in present if cell.column == column] or present
        return 2 * sum(cell.quoted for cell in voters) > len(voters)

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
            if not self.forces_quotes(text)
        ]
