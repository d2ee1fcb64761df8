"""Writing findings tables, in format version 3."""

import io
from codecs import BOM_UTF8
from collections.abc import Sequence
from pathlib import Path
from typing import IO

import polars as pl

from lowlift.errors import LowliftError
from lowlift.files import atomic_output, export
from lowlift.files.compression import open_output
from lowlift.files.forms import Form, requested_form
from lowlift.files.permissions import EVERYONE, Readers
from lowlift.findings.escaping import BLANK, NEEDS_ESCAPE, escaped, seals
from lowlift.runtime.extras import import_extra

_SHEET_WIDTHS = {"column": 20, "value": 24, "suggestion": 24, "reason": 80, "fingerprint": 18}


def as_stored(
    findings: pl.DataFrame, encoding: str | None = None, is_sealed: bool = True
) -> pl.DataFrame:
    """Return the findings as a file holds them: escaped, with seals after the fingerprints.

    The table's legacy `encoding` is recorded too. The changes may remove every non-ASCII byte, and
    an undo could then not detect it.
    """
    if encoding:
        findings = findings.with_columns(encoding=pl.lit(encoding))
    # Few columns have any text to escape, and looking is cheaper than rewriting.
    needs = findings.select(pl.col(pl.String).str.contains(NEEDS_ESCAPE).any())
    stored = findings.with_columns(
        escaped(pl.col([one.name for one in needs if one.item()]))
    ).with_columns(
        pl.col("key", "suggestion").replace("", BLANK), pl.col("value").replace("", None)
    )
    if not is_sealed:
        return stored
    value, suggestion = seals(findings["value"]), seals(findings["suggestion"])
    seal = ("/" + value + "/" + suggestion).replace("//", "")
    return stored.with_columns(fingerprint=findings["fingerprint"].fill_null("") + seal)


def write_findings(
    findings: pl.DataFrame | Sequence[pl.DataFrame],
    path: Path,
    encoding: str | None = None,
    readers: Readers = EVERYONE,
) -> None:
    """Write findings, which may come in parts that have the same columns."""
    parts = [findings] if isinstance(findings, pl.DataFrame) else findings
    # Seals are for the way through a spreadsheet, which a longer table cannot take.
    is_sealed = sum(map(len, parts)) < export.SHEET_ROWS
    write_cells([as_stored(part, encoding, is_sealed) for part in parts], path, readers)


def write_cells(parts: Sequence[pl.DataFrame], path: Path, readers: Readers) -> None:
    """Write a table whose text is already escaped, as CSV unless the extension says otherwise."""
    form = requested_form(path, None, Form.CSV)
    if form is Form.SQL:
        raise LowliftError(f"cannot write {path}: only a changed table can be a script")
    with atomic_output(path, readers) as temporary, open_output(temporary, path) as stream:
        if form is Form.XLSX:
            _write_sheet(pl.concat(parts), stream)
        elif form in (Form.CSV, Form.TSV):
            # Without a byte-order mark, Excel takes the file to be in its own code page.
            if str(path) != "-" and not all(map(_is_ascii, parts)):
                stream.write(BOM_UTF8)
            separator = "\t" if form is Form.TSV else ","
            for at, part in enumerate(parts):
                export.write_csv(part, stream, separator=separator, include_header=not at)
        else:
            export.write_frame(pl.concat(parts), form, stream)


def _is_ascii(cells: pl.DataFrame) -> bool:
    text = pl.col(pl.String).str
    is_narrow = cells.select((text.len_bytes() == text.len_chars()).all())
    return "".join(cells.columns).isascii() and all(column.all() for column in is_narrow)


def _write_sheet(cells: pl.DataFrame, stream: IO[bytes]) -> None:
    """Write a workbook. Text columns get the text format, so what is typed there stays as typed."""
    if cells.height >= export.SHEET_ROWS:
        raise LowliftError(f"{cells.height:,} findings do not fit a sheet; write .csv")
    archive = io.BytesIO()
    with import_extra("xlsxwriter", "excel").Workbook(archive, {"in_memory": True}) as book:
        sheet, text = book.add_worksheet("findings"), book.add_format({"num_format": "@"})
        sheet.write_row(0, 0, cells.columns, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, cells.height, cells.width - 1)
        for at, column in enumerate(cells):
            is_text = column.dtype == pl.String
            sheet.set_column(at, at, _SHEET_WIDTHS.get(column.name, 13), text if is_text else None)
            for row, cell in enumerate(column, 1):
                if is_text and cell:
                    export.check_fits_cell(cell, row + 1)
                    sheet.write_string(row, at, cell, text)
                elif not is_text:
                    sheet.write(row, at, cell)
    stream.write(archive.getbuffer())
