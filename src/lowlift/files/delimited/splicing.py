"""Putting new cells into the text, so that putting the old ones back restores every byte.

A cell keeps its quotes, or its lack of them. Only where the old text forced them does it not show
what its writer would do, and the cells around it decide.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby
from operator import itemgetter

import numpy as np

from lowlift.errors import LowliftError
from lowlift.files.delimited.records import Block
from lowlift.table import Edits

_MISSING = (b"", b"NA")
_ROWS_CONSULTED = 200


def spliced(blocks: Iterable[Block], edits: Edits) -> Iterator[bytes]:
    """The text of the blocks with the edits made. Here `edits.rows` are row numbers."""
    order = np.lexsort((edits.columns, edits.rows))
    numbers = edits.rows[order]
    for block in blocks:
        start, stop = np.searchsorted(
            numbers, [block.first_number, block.first_number + len(block)]
        )
        chosen = order[start:stop]
        records, columns = edits.rows[chosen] - block.first_number, edits.columns[chosen]
        texts = [edits.texts[index] for index in chosen.tolist()]
        yield _Splicer(block).edited(Edits(records, columns, texts))


class _Splicer:
    def __init__(self, block: Block) -> None:
        self.block, self.delimiter = block, block.delimiter.encode()
        self._special = re.compile(b'["\r\n' + re.escape(self.delimiter) + b"]")
        self._styles: dict[tuple[int, bytes | None], bool] = {}

    def edited(self, edits: Edits) -> bytes:
        """The edits' rows are this block's records, in order."""
        block, pieces, copied = self.block, [], 0
        cells = block.firsts[edits.rows] + edits.columns
        changes = zip(
            edits.rows.tolist(),
            edits.columns.tolist(),
            block.texts(cells),
            edits.texts,
            strict=True,
        )
        for record, group in groupby((c for c in changes if c[2] != c[3]), key=itemgetter(0)):
            span = block.span(block.firsts.item(record), block.widths.item(record))
            edited = self._edited_record(record, span, [change[1:] for change in group])
            pieces += [block.text[copied : span.start], edited]
            copied = span.stop
        return b"".join([*pieces, block.text[copied : block.size]])

    def _edited_record(
        self, record: int, span: slice, changes: list[tuple[int, str, str]]
    ) -> bytes:
        text, first = self.block.text, self.block.firsts.item(record)
        was_kept_by_quotes = self._is_blank(text[span].replace(b'"', b""))
        pieces, copied = [], span.start
        for column, old, new in changes:
            if "\0" in new:
                raise LowliftError(f"a text file cannot hold the NUL character in {new!r}")
            cell = self.block.span(first + column)
            quoted = text[cell] != old.encode()
            if quoted and (was_kept_by_quotes or self._special.search(old.encode())):
                quoted = self._writer_quotes(column, new.encode())
            pieces += [text[copied : cell.start], self._spelled(new.encode(), quoted)]
            copied = cell.stop
        if self._is_blank(b"".join(pieces) + text[copied : span.stop]):
            pieces[-1] = self._spelled(pieces[-1], quoted=True)  # Or the row would be skipped.
        return b"".join(pieces) + text[copied : span.stop]

    def _is_blank(self, record: bytes) -> bool:
        return not record.strip(b" \t" + self.delimiter)

    def _spelled(self, text: bytes, quoted: bool) -> bytes:
        if quoted or self._special.search(text):
            return b'"' + text.replace(b'"', b'""') + b'"'
        return text

    def _writer_quotes(self, column: int, text: bytes) -> bool:
        key = (column, text if text in _MISSING else None)
        if key not in self._styles:
            self._styles[key] = self._find_style(*key)
        return self._styles[key]

    def _find_style(self, column: int, missing: bytes | None) -> bool:
        """R quotes whole columns, but not their missing values; other writers quote all or none."""
        cells = self._free_cells
        if missing is not None:
            same = [quoted for _, text, quoted in cells if text == missing]
            return bool(cells) and all(same or [quoted for _, _, quoted in cells])
        present = [(place, quoted) for place, text, quoted in cells if text not in _MISSING]
        votes = [quoted for place, quoted in present if place == column]
        votes = votes or [quoted for _, quoted in present]
        return 2 * sum(votes) > len(votes)

    @cached_property
    def _free_cells(self) -> list[tuple[int, bytes, bool]]:
        """Column, text and whether it is quoted, for nearby cells that need no quotes."""
        block, cells = self.block, []
        for first, row in zip(block.firsts.tolist(), block.rows(_ROWS_CONSULTED), strict=False):
            if not self._is_blank("".join(row).encode()):
                for column, text in enumerate(map(str.encode, row)):
                    if not self._special.search(text):
                        cells.append((column, text, block.text[block.span(first + column)] != text))
        return cells
