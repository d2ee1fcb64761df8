"""What a report is about."""

from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from lowlift.columns.view import View
from lowlift.detection.decisions import accepted_edits
from lowlift.detection.detect import Detection
from lowlift.detection.settings import Settings
from lowlift.files import Source
from lowlift.table.dataset import Dataset


@dataclass(frozen=True)
class Subject:
    """`findings` are the detection's cells, in the same order. `clean` has applied the accepted."""

    source: Source
    dataset: Dataset
    settings: Settings
    detection: Detection
    findings: pl.DataFrame
    is_applied: bool

    @cached_property
    def before(self) -> View:
        return replace(self.detection.view, source=self.dataset)

    @cached_property
    def after(self) -> View:
        return self.before.edited(*accepted_edits(self.detection.cells))
