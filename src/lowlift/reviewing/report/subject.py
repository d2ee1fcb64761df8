"""What a report is about."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from lowlift.arrays import Codes
from lowlift.domains.view import View
from lowlift.evidence.settings import Settings
from lowlift.files import Source
from lowlift.scanning.deciding import Detection
from lowlift.table.dataset import Dataset
from lowlift.table.editing import find_items, widened


@dataclass(frozen=True)
class Subject:
    """A scanned table, and the results of the scan.

    `findings` has a row for each of `detection.cells`, in the same order. `is_applied` is true if
    `clean` has already made the accepted changes.
    """

    source: Source
    dataset: Dataset
    settings: Settings
    detection: Detection
    findings: pl.DataFrame
    steps: pl.DataFrame  # the findings that are steps: those of the recipe, and proposed ones
    is_applied: bool
    hidden: frozenset[str] = frozenset()  # columns of which only suspect cells may be shown

    @cached_property
    def before(self) -> View:
        """The table as it was read, with every suggestion added to its column's values."""
        cells = self.detection.cells.drop_nulls("suggestion")
        wider = widened(self.dataset, cells["column"].to_numpy(), cells["suggestion"])
        return View.of(wider, self.detection.analysis.profiles)

    @cached_property
    def after(self) -> View:
        """The table with the accepted changes made, and the same item numbers as `before`."""
        accepted = self.detection.cells.filter("accept")
        return self.before.edited(accepted["row"].to_numpy(), self.suggested_items(accepted))

    def suggested_items(self, cells: pl.DataFrame) -> Codes:
        return find_items(self.before.source, cells["column"].to_numpy(), cells["suggestion"])
