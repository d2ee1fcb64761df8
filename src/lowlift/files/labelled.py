"""One file of a folder, with the columns that the names of its folders hold."""

from dataclasses import replace
from typing import IO, Any, cast

import numpy as np
import polars as pl

from lowlift.errors import LowliftError
from lowlift.files import export, open_source
from lowlift.files.folders import Part
from lowlift.files.forms import Form
from lowlift.files.outlines import Outline
from lowlift.files.typed.libraries import ArrowColumn, TypedColumn
from lowlift.files.typed.sources import FrameSource
from lowlift.table import Column, Edits
from lowlift.table.coded import CodedTexts
from lowlift.table.dataset import Dataset
from lowlift.table.draft import Draft


class LabelledSource(FrameSource):
    """A Parquet file, with an extra last column for each NAME=VALUE folder that it lies in."""

    library = ArrowColumn

    def __init__(self, part: Part) -> None:
        self._file = cast(FrameSource, open_source(part.path))
        self._labels = {
            name: text for name, text in part.labels.items() if name not in self._file.header
        }
        codes = np.zeros(self._file.height, np.int32)
        labels = [Column(name, pl.Series([text]), codes) for name, text in self._labels.items()]
        header = [*self._file.header, *self._labels]
        super().__init__(self._file.origin, header, [*self._file.table.columns, *labels])
        self.form = self._file.form
        self.dtypes = [*self._file.dtypes, *(pl.String() for _ in labels)]
        self.unjudged_columns = self._file.unjudged_columns

    def edited(self, edits: Edits) -> Any:
        labels = {name: pl.lit(text or None, pl.String) for name, text in self._labels.items()}
        return self._file.edited(edits).with_columns(**labels)

    def _write_as(self, form: Form, edits: Edits, stream: IO[bytes]) -> None:
        self._file._write_as(form, edits, stream)

    def typed_column(self, at: int) -> TypedColumn:
        if at < len(self._file.header):
            return self._file.typed_column(at)
        column = self.table.columns[at]
        return ArrowColumn.of(export.typed(CodedTexts(column.values, column.codes), None))

    def outline(self, draft: Draft) -> Outline | None:
        return self._file.outline(self._without_labels(draft))

    def _write_draft(self, form: Form, draft: Draft, stream: IO[bytes]) -> None:
        if not (own := self._without_labels(draft)).columns:
            raise LowliftError("no column would be left but those in the folders' names")
        self._file._write_draft(form, own, stream)

    def _without_labels(self, draft: Draft) -> Draft:
        columns = tuple(one for one in draft.columns if (one.origin or 0) < len(self._file.header))
        return replace(draft, dataset=Dataset.from_table(self._file.table), columns=columns)
