"""How a file's writer quotes cells, as its first rows show."""

import re
from functools import cached_property
from typing import NamedTuple

from lowlift.files.delimited.layout import Layout

_MISSING = ("", "NA")


class _Cell(NamedTuple):
    column: int | None
    text: str
    quoted: bool


class Quoting:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.forces_quotes = re.compile(f'["\r\n{re.escape(layout.head.delimiter)}]').search
        self._habits: dict[tuple[int, str | None], bool] = {}

    def is_blank(self, record: bytes) -> bool:
        return not record.strip(b" \t" + self._layout.head.delimiter.encode())

    def may_be_bare(self, text: str) -> bool:
        return not text.startswith('"') and not self.forces_quotes(text.replace('"', ""))

    def spelled(self, text: str, quoted: bool) -> bytes:
        if quoted or self.forces_quotes(text):
            text = '"' + text.replace('"', '""') + '"'
        return text.encode()

    def is_habit(self, column: int, text: str) -> bool:
        """Whether the writer would quote this text here with no need to."""
        key = (column, text if text in _MISSING else None)
        if key not in self._habits:
            self._habits[key] = self._find_habit(*key)
        return self._habits[key]

    def _find_habit(self, column: int, missing: str | None) -> bool:
        """R quotes whole columns, but not their missing values; other writers quote all or none."""
        cells = self._free_cells
        if missing is not None:
            voters = [cell for cell in cells if cell.text == missing] or cells
            return bool(voters) and all(cell.quoted for cell in voters)
        present = [cell for cell in cells if cell.text not in _MISSING]
        voters = [cell for cell in present if cell.column == column] or present
        return 2 * sum(cell.quoted for cell in voters) > len(voters)

    @cached_property
    def _free_cells(self) -> list[_Cell]:
        """The cells that need no quotes. The header's, which R always quotes, have no column."""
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
