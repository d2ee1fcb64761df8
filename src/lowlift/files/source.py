"""The base class of inputs: reading a table as text, and writing edits back in its own form."""

import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Ints
from lowlift.errors import LowliftError, NoRowsError
from lowlift.files import export
from lowlift.files.compression import open_output
from lowlift.files.forms import Form, requested_form
from lowlift.files.header import distinct_names
from lowlift.files.origin import Origin
from lowlift.files.outlines import LinesOutline, Outline
from lowlift.files.outputs import PathName, atomic_output, check_outputs
from lowlift.files.permissions import EVERYONE, Readers
from lowlift.files.typed.finishing import finished_column
from lowlift.files.typed.libraries import PolarsColumn
from lowlift.table import Column, Edits, Table
from lowlift.table.coded import CodedTexts
from lowlift.table.draft import RESTORED, Draft, DraftColumn


class RaggedRows(NamedTuple):
    """The rows of a text file that have fewer or more `fields` than its header."""

    positions: Ints = np.empty(0, np.int64)
    fields: Ints = np.empty(0, np.int64)


class Source:
    """An opened input. `table` is its text, and `notes` say what was assumed in reading it.

    `header` holds the names as given, which may be empty or repeated. A row's *position* counts the
    data rows from 0. Its *number* is what a person sees in the file: numbers start at
    `first_number`, and `skipped` lists in order those of title, header and blank rows.
    """

    form = Form.CSV
    first_number = 0
    # Columns such as lists or raw bytes, which are carried through and not checked.
    unjudged_columns: Sequence[int] = ()
    dtypes: Sequence[pl.DataType] = ()  # of the columns, if the format gives each a type
    key_columns: Sequence[str] = ()  # the columns that identify a database's row, wherever it is
    ragged_rows = RaggedRows()

    def __init__(
        self,
        origin: Origin | None,
        header: list[str],
        columns: Sequence[Column],
        skipped: Ints | None = None,
        name: str = "the dataframe",
    ) -> None:
        self.origin, self.header = origin, header
        self.path = origin.path if origin else None
        self.name = origin.name if origin else name
        self.notes: list[str] = []
        if not columns or not len(columns[0].codes):
            raise NoRowsError(
                f"{self.name} has {'a header but no rows' if columns else 'no columns'}", header
            )
        names = distinct_names(header)
        self.table = Table(tuple(map(Column.renamed, columns, names, strict=True)))
        self._skipped = np.empty(0, np.int64) if skipped is None else skipped
        first, last = self.row_numbers(np.array([0, self.table.height - 1])).tolist()
        if blank := last - first + 1 - self.table.height:
            self.notes.append(
                f"passed over {blank:,} blank row{'s' * (blank > 1)} within the table"
            )

    @property
    def height(self) -> int:
        return self.table.height

    @property
    def legacy_encoding(self) -> str | None:
        """A text file's encoding if it is not a form of Unicode, such as cp1252; otherwise None."""
        return None

    @property
    def typed_columns(self) -> set[int]:
        """The columns that have a type other than text."""
        texts = (pl.String, pl.Null)
        typed = {at for at, dtype in enumerate(self.dtypes) if dtype not in texts}
        return typed | {*self.unjudged_columns}

    def refuse_ragged_rows(self) -> None:
        """For work that must trust, or be free to change, every row."""
        if len(numbers := self.row_numbers(self.ragged_rows.positions)):
            raise LowliftError(f"{self.name}: row {numbers[0]} has too few or too many fields")

    def prefer_encoding(self, encoding: str) -> None:
        """Write a text file in this encoding, if its own bytes are ASCII and so show none."""

    def as_stored(self, at: int, texts: pl.Series) -> pl.Series:
        """Return each text as column `at` would read it back, or null if it cannot hold it."""
        return texts

    def row_keys(self, rows: Ints | None = None) -> pl.Series:
        """The key of each row of a database's table. A key of several cells is a JSON list."""
        names = self.table.names
        cells = [self.table.columns[names.index(name)].text(rows) for name in self.key_columns]
        if len(cells) == 1:
            return cells[0]
        keys = [json.dumps(row, ensure_ascii=False) for row in zip(*cells, strict=True)]
        return pl.Series(keys, dtype=pl.String)

    def locks(self, rows: Ints, columns: Ints) -> pl.Series:
        """Why each cell cannot be changed, or null if it can."""
        return pl.Series(dtype=pl.String).clear(len(rows))

    def are_derived(self, rows: Ints) -> Flags:
        """Flag the rows that have computed cells, such as formulas, and so may change unedited."""
        return np.zeros(len(rows), np.bool_)

    def cell_types(self, rows: Ints, columns: Ints) -> pl.Series | None:
        """Name each cell's type, which undo needs if a column can mix types; otherwise None."""
        return None

    def column_type(self, at: int) -> str | None:
        """Name a column's type so that an undo can restore it, if the format has such types."""
        return None

    def logged_types(self, rows: Ints, at: int) -> pl.Series | None:
        """The `cell_types` in one column, for a recipe's log. Raise if no undo can restore one."""
        return self.cell_types(rows, np.full(len(rows), at))

    def retyped_rows(self, draft: Draft, column: DraftColumn) -> Ints:
        """The rows whose cells an undo may need logged, even where their text is unchanged."""
        return np.empty(0, np.int64)

    def outline(self, draft: Draft) -> Outline | None:
        """What else an undo of the draft needs. It comes back as `Draft.former_outline`."""
        return None

    def digest(self) -> str:
        """The SHA-256 of the file, or of a dataframe's names and text."""
        if self.origin:
            return self.origin.digest()
        digest = hashlib.sha256()
        for column in self.table.columns:
            digest.update(pl.DataFrame({column.name: column.values}).write_csv().encode())
            digest.update(column.codes.astype("<i4").tobytes())
        return digest.hexdigest()

    def row_numbers(self, positions: Ints) -> Ints:
        """The numbers by which a person finds these rows of the table."""
        unskipped = np.asarray(positions, np.int64) + self.first_number
        gaps = self._skipped - np.arange(len(self._skipped))
        return unskipped + np.searchsorted(gaps, unskipped, side="right")

    def positions(self, row_numbers: Ints) -> Ints:
        """The inverse of `row_numbers`, with -1 where no row of the table has the number."""
        numbers = np.asarray(row_numbers, np.int64)
        positions = numbers - self.first_number - np.searchsorted(self._skipped, numbers)
        inside = (positions >= 0) & (positions < self.height)
        return np.where(inside & (self.row_numbers(positions) == numbers), positions, -1)

    @property
    def gaps(self) -> Ints:
        """For each title, header or blank row, how many rows of the table lie above it."""
        return self._skipped - np.arange(len(self._skipped)) - self.first_number

    def line_numbers(self, draft: Draft, former: LinesOutline | None) -> Ints:
        """The number of each row of a draft or, if it is restored, of the line above it."""
        is_kept = draft.rows != RESTORED
        numbers, restored = self.row_numbers(draft.rows), np.flatnonzero(~is_kept)
        if len(restored):
            kept_above, gaps = restored - np.arange(len(restored)), self.gaps
            skipped = np.searchsorted(gaps, kept_above, side="right")
            if former and len(former.gaps) == len(gaps):
                least = np.searchsorted(gaps, kept_above)
                skipped = np.searchsorted(former.gaps, restored, side="right").clip(least, skipped)
            numbers[restored] = kept_above + skipped + self.first_number - 1
        return numbers

    def edited(self, edits: Edits) -> Any:
        """Return the edited table as a dataframe of the caller's library; for a file, of Polars."""
        return self._edited_polars(edits)

    def finished(self, draft: Draft) -> Any:
        """Like `edited`, for the table that a recipe has made."""
        return self._finished_polars(draft)

    def write(
        self,
        edits: Edits | Draft,
        path: PathName,
        also: Callable[[], None] = lambda: None,
        readers: Readers = EVERYONE,
    ) -> None:
        """Write the edited table in the input's form, unless the extension asks for another.

        `also` is called before the file is put in place. If it raises, no file appears.
        """
        path = Path(path)
        check_outputs([self.origin.location if self.origin else self.path], [path])
        form = self.form_for(path)
        with atomic_output(path, readers) as temporary:
            with open_output(temporary, path) as stream:
                if isinstance(edits, Draft):
                    self._write_draft(form, edits, stream)
                else:
                    self._write_as(form, edits, stream)
            also()

    def require_undoable(self, draft: Draft, path: Path) -> None:
        """A sheet's blank rows are skipped in reading, so an undo would miss them."""
        if self.form_for(path) is not Form.XLSX:
            return
        is_blank = export.are_blank_rows(list(map(draft.cells_of, draft.columns)))
        if len(numbers := self.row_numbers(draft.rows[is_blank])):
            raise LowliftError(
                f"row {numbers[0]} would be blank in {path}, so the steps could not be undone; "
                "drop the empty rows, write .csv or .parquet, or do without the log"
            )

    def form_for(self, path: Path) -> Form:
        form = requested_form(path, self.path if self.origin else None, self.form)
        if form is Form.SQL and self.form is not Form.SQL:
            raise LowliftError(f"cannot write {path}: a script of updates needs a database's URL")
        return form

    def _write_as(self, form: Form, edits: Edits, stream: IO[bytes]) -> None:
        """Write the edited table from scratch. Subclasses override this to preserve their file."""
        if form is Form.XLSX:
            export.write_workbook(self.header, self._edited_polars(edits), stream)
        elif form in (Form.CSV, Form.TSV):
            export.write_delimited(self.header, self.table.edited(edits).columns, form, stream)
        else:
            export.write_frame(self._edited_polars(edits), form, stream)

    def _write_draft(self, form: Form, draft: Draft, stream: IO[bytes]) -> None:
        """Like `_write_as`, for the table that a recipe has made."""
        if form is Form.XLSX:
            export.write_workbook(self.header_of(draft), self._finished_polars(draft), stream)
        elif form in (Form.CSV, Form.TSV):
            columns = list(map(draft.cells_of, draft.columns))
            export.write_delimited(self.header_of(draft), columns, form, stream)
        elif form is Form.SQL:
            raise LowliftError("a script cannot take a recipe's steps; write another form")
        else:
            export.write_frame(self._finished_polars(draft), form, stream)

    def header_of(self, draft: Draft) -> list[str]:
        """A column that keeps its name keeps it as it was given, even empty or repeated."""
        names = draft.dataset.names
        return [
            self.header[one.origin]
            if one.origin is not None and one.name == names[one.origin]
            else one.name
            for one in draft.columns
        ]

    def names_read_back(self, draft: Draft) -> list[str]:
        """What the columns are called when the written draft is read."""
        return distinct_names(self.header_of(draft))

    def changed_rows(self, draft: Draft, column: DraftColumn) -> Flags:
        """Flag the draft's rows in which a column has another text than the input, or is new."""
        if column.origin is None:
            return np.ones(draft.height, np.bool_)
        is_changed = draft.rows == RESTORED
        if column.cells is not None:
            old = self.table.columns[column.origin]
            is_changed |= column.cells.differs(CodedTexts(old.values, old.codes[draft.rows]))
        return is_changed

    def _finished_polars(self, draft: Draft) -> pl.DataFrame:
        names = distinct_names(self.header_of(draft))
        typed = (finished_column(PolarsColumn, draft, one).values for one in draft.columns)
        return pl.DataFrame(dict(zip(names, typed, strict=True)))

    def _edited_polars(self, edits: Edits) -> pl.DataFrame:
        return export.with_nulls(self.table.edited(edits).text())
