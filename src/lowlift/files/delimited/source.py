"""A delimited text file, read a block at a time."""

from typing import IO

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.errors import LowliftError
from lowlift.files.delimited.columns import Body, read_body
from lowlift.files.delimited.decoding import Text, is_held
from lowlift.files.delimited.layout import find_layout
from lowlift.files.delimited.planning import Planner, TextOutline, outline_of
from lowlift.files.delimited.quoting import LOOSE_BACKSLASH
from lowlift.files.delimited.records import BackslashesFoundError, split_blocks
from lowlift.files.delimited.splicing import spliced
from lowlift.files.forms import Form
from lowlift.files.header import distinct_names
from lowlift.files.origin import Origin
from lowlift.files.source import RaggedRows, Source
from lowlift.options import ReadOptions
from lowlift.phrases import counted
from lowlift.table import Column, Edits
from lowlift.table.dataset import Dataset
from lowlift.table.draft import Draft

_RAGGED = "the row has too few or too many fields"


class DelimitedSource(Source):
    first_number = 1

    def __init__(self, origin: Origin, options: ReadOptions, threads: int | None) -> None:
        self.text = Text(origin, options.get("encoding"))
        try:
            body = self._read(options, threads, backslashes=False)
        except BackslashesFoundError:
            body = self._read(options, threads, backslashes=True)
        header, columns = self.layout.header, body.columns
        self._dialect = self.layout.head.dialect
        # Whatever divides the cells of a .csv, writing it to another .csv keeps it.
        named_csv = origin.path is None or ".csv" in origin.path.name.lower()
        self.form = Form.TSV if self._dialect.delimiter == "\t" and not named_csv else Form.CSV
        while len(columns) > 1 and _is_padding(header.names[len(columns) - 1], columns[-1]):
            columns.pop()
        super().__init__(origin, header.names[: len(columns)], columns, body.skipped)
        # A row may lack the delimiter with which the others end.
        is_ragged = (body.ragged_widths < len(columns)) | (body.ragged_widths > len(header.names))
        rows = self.positions(body.ragged[is_ragged])
        self.ragged_rows = RaggedRows(rows, body.ragged_widths[is_ragged])
        self.notes += header.notes
        if len(rows):
            self.notes.append(
                f"{counted(len(rows), 'row')} with too few or too many fields cannot be changed; "
                f"the first is row {body.ragged[is_ragged][0]}"
            )
        if not options.get("encoding") and self.text.encoding not in (None, "utf-8"):
            self.notes.append(f"took the encoding to be {self.text.encoding} (`encoding`)")

    def _read(self, options: ReadOptions, threads: int | None, backslashes: bool) -> Body:
        name = self.text.origin.name
        self.layout, chunks = find_layout(self.text.chunks(), name, options, backslashes)
        blocks = split_blocks(chunks, self.layout.head.dialect, name)
        return read_body(blocks, self.layout.header, self.text.origin.stored_bytes, threads)

    @property
    def legacy_encoding(self) -> str | None:
        return self.text.legacy_encoding

    def locks(self, rows: Ints, columns: Ints) -> pl.Series:
        is_ragged = np.isin(rows, self.ragged_rows.positions)
        return pl.Series([None, _RAGGED]).gather(1 * is_ragged)

    def as_stored(self, at: int, texts: pl.Series) -> pl.Series:
        if self._dialect.backslashes:
            texts = texts.set(texts.str.contains(LOOSE_BACKSLASH).fill_null(False), None)
        if not (encoding := self.legacy_encoding):
            return texts
        wide = texts.filter(texts.str.contains(r"[^\x00-\x7f]")).unique()
        lossy = [one for one in wide if not is_held(one, encoding)]
        return texts.set(texts.is_in(lossy).fill_null(False), None)

    def prefer_encoding(self, encoding: str) -> None:
        self.text.encoding = self.text.encoding or Text(self.text.origin, encoding).encoding

    def _write_as(self, form: Form, edits: Edits, stream: IO[bytes]) -> None:
        if len(locked := self.row_numbers(np.intersect1d(edits.rows, self.ragged_rows.positions))):
            raise LowliftError(f"row {locked[0]} cannot be changed: {_RAGGED}")
        self._write_draft(form, Draft.of(Dataset.from_table(self.table), edits), stream)

    def _write_draft(self, form: Form, draft: Draft, stream: IO[bytes]) -> None:
        if form is not self.form and (form, self._dialect.delimiter) != (Form.TSV, "\t"):
            return super()._write_draft(form, draft, stream)
        plan = Planner(self, draft).plan()
        blocks = split_blocks(self.text.chunks(), self._dialect, self.name)
        splices = spliced(blocks, plan, one_by_one=not self.text.is_reversible)
        return stream.writelines(self.text.encoded(splices))

    def outline(self, draft: Draft) -> TextOutline:
        return outline_of(self, draft)

    def header_of(self, draft: Draft) -> list[str]:
        """Name a last column that would otherwise be taken for padding, or leave no header."""
        header, last = super().header_of(draft), draft.columns[-1]
        if not header[-1].strip() and not draft.former_outline:
            is_empty = (draft.cells_of(last).values == "").all()
            header[-1] = last.name if is_empty or not "".join(header).strip() else header[-1]
        return header

    def names_read_back(self, draft: Draft) -> list[str]:
        if self.layout.header.height:
            return super().names_read_back(draft)
        return distinct_names([""] * len(draft.columns))


def _is_padding(name: str, column: Column) -> bool:
    """Whether a last column is only a delimiter at the end of each line."""
    return not name and column.values.head(2).to_list() == [""]
