"""A delimited text file, read a block at a time."""

from typing import IO

import polars as pl

from lowlift.files.delimited.columns import read_columns
from lowlift.files.delimited.decoding import Text
from lowlift.files.delimited.layout import find_layout
from lowlift.files.delimited.quoting import Quoting
from lowlift.files.delimited.records import split_blocks
from lowlift.files.delimited.splicing import spliced
from lowlift.files.forms import Form
from lowlift.files.origin import Origin
from lowlift.files.source import Source
from lowlift.options import ReadOptions
from lowlift.table import Column, Edits


class DelimitedSource(Source):
    first_number = 1

    def __init__(self, origin: Origin, options: ReadOptions, threads: int | None) -> None:
        self._text = Text(origin, options.get("encoding"))
        self._layout, chunks = find_layout(self._text.chunks(), origin.name, options)
        header, self._delimiter = self._layout.header, self._layout.head.delimiter
        # Whatever divides the cells of a .csv, writing it to another .csv keeps it.
        named_csv = origin.path is None or ".csv" in origin.path.name.lower()
        self.form = Form.TSV if self._delimiter == "\t" and not named_csv else Form.CSV
        blocks = split_blocks(chunks, self._delimiter, origin.name)
        columns, skipped = read_columns(blocks, header, origin.name, threads)
        while len(columns) > 1 and _is_padding(header.names[len(columns) - 1], columns[-1]):
            columns.pop()
        super().__init__(origin, header.names[: len(columns)], columns, skipped)
        self.notes += header.notes
        if not options.get("encoding") and self._text.encoding not in (None, "utf-8"):
            self.notes.append(f"took the encoding to be {self._text.encoding} (`encoding`)")

    @property
    def legacy_encoding(self) -> str | None:
        encoding = self._text.encoding
        return None if encoding is None or encoding.startswith("utf") else encoding

    def as_stored(self, at: int, texts: pl.Series) -> pl.Series:
        if not (encoding := self.legacy_encoding):
            return texts
        wide = texts.filter(texts.str.contains(r"[^\x00-\x7f]")).unique()
        lossy = [one for one in wide if one.encode(encoding, "replace").decode(encoding) != one]
        return texts.set(texts.is_in(lossy).fill_null(False), None)

    def prefer_encoding(self, encoding: str) -> None:
        self._text.encoding = self._text.encoding or Text(self._text.origin, encoding).encoding

    def _write_as(self, form: Form, edits: Edits, stream: IO[bytes]) -> None:
        if form is not self.form and (form, self._delimiter) != (Form.TSV, "\t"):
            return super()._write_as(form, edits, stream)
        blocks = split_blocks(self._text.chunks(), self._delimiter, self.name)
        by_number = edits._replace(rows=self.row_numbers(edits.rows))
        return stream.writelines(
            self._text.encoded(spliced(blocks, by_number, Quoting(self._layout)))
        )


def _is_padding(name: str, column: Column) -> bool:
    """Whether a last column is only a delimiter at the end of each line."""
    return not name and column.values.head(2).to_list() == [""]
