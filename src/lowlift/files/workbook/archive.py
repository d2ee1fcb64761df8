"""Copying a workbook with some cells changed, or with rows and columns removed and added.

Libraries that load and save a workbook drop what they do not model: charts, pivot tables, the
values of formulas. Changing the cells inside the sheet's XML keeps everything else as it is.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from lowlift.errors import LowliftError
from lowlift.files.origin import Origin
from lowlift.files.workbook.cells import Sheet
from lowlift.files.workbook.dates import Calendar
from lowlift.files.workbook.edits import CellEdit
from lowlift.files.workbook.formulas import with_current_results
from lowlift.files.workbook.moves import Moves, ObstacleError
from lowlift.files.workbook.package import Package
from lowlift.files.workbook.references import box_of, box_text
from lowlift.files.workbook.reshaping import forget_removed, reshape, set_widths
from lowlift.files.workbook.structure import UNSOUND, WORKBOOK, shared_strings, sheet_part
from lowlift.files.workbook.styles import Styles

_PROPERTIES = "docProps/app.xml"


class SheetPlan(NamedTuple):
    """What a recipe does to a sheet: first the `edits`, then the `moves`, and then `new_cells`.

    The columns' new `names` and least `widths` are by their places after the moves, from 1.
    """

    edits: list[CellEdit]
    moves: Moves
    new_cells: list[CellEdit]
    names: Mapping[int, str]
    widths: Mapping[int, int]


class Book:
    """A copy of a workbook, in which one sheet is changed."""

    def __init__(self, origin: Origin, name: str) -> None:
        self._origin, self._name, self._original = origin, name, origin.read()
        self._place = f"{origin.name} (sheet {name!r})"
        with self._refusing():
            self._package = Package(self._original)
            self._part = sheet_part(self._package.archive, name)
            self._styles = Styles(self._package)
            self._calendar = Calendar.of(self._package[WORKBOOK])
            self.sheet = self._open_sheet()

    def edited(self, edits: list[CellEdit], is_kept: bool) -> bytes:
        """The workbook with the edits made. If it `is_kept`, they may replace no formula."""
        if not edits:
            return self._original
        if is_kept:
            self.sheet.check_editable(edits)
        with self._refusing():
            self._package[self._part] = self.sheet.edited(edits)
            return with_current_results(self._original, self._content())

    def reshaped(self, plan: SheetPlan) -> tuple[bytes, Sequence[str]]:
        """The workbook, and the formulas whose ranges end beside an inserted row."""
        package, moves = self._package, plan.moves
        if not (moves or plan.edits):
            return self._original, ()
        self.sheet.check_editable(plan.edits)

        def moved(part: str, address: str) -> str | None:
            if part != self._part:
                return address
            cell = moves.cell(*box_of(address)[:2])
            return box_text(cell * 2) if cell else None

        with self._refusing():
            package[self._part] = self.sheet.edited(plan.edits)
            doubts: Sequence[str] = ()
            if moves or plan.names:
                doubts = reshape(package, self._name, moves, plan.names, self._styles)
            if plan.new_cells:
                package[self._part] = self._open_sheet().edited(plan.new_cells)
            if moves.columns or plan.widths:
                set_widths(package, self._part, moves, plan.widths)
            forget_removed(package, self._part)
            return with_current_results(self._original, self._content(), moved), doubts

    def _open_sheet(self) -> Sheet:
        strings = shared_strings(self._package.archive).decode()
        return Sheet(self._package[self._part], self._place, self._calendar, self._styles, strings)

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except ObstacleError as obstacle:
            raise LowliftError(
                f"{self._place}: {obstacle}; change that, or write .csv or .parquet"
            ) from None
        except UNSOUND:
            raise LowliftError(
                f"{self._origin.name} is not a sound .xlsx workbook, so its other sheets, formulas "
                "and formats would be lost; save it as .xlsx, or write .csv"
            ) from None

    def _content(self) -> bytes:
        """The workbook, marked so that a spreadsheet recalculates the formulas on opening.

        LibreOffice does so only if neither it nor Excel saved the workbook last, so Lowlift is
        recorded as the application that did.
        """
        package = self._package
        workbook = re.sub(
            r'\sfullCalcOnLoad="\w+"|<(\w+:)?fileVersion\b[^>]*/>', "", package[WORKBOOK]
        )
        workbook = re.sub(r'\scalcId="\d+"', "", workbook)
        package[WORKBOOK] = re.sub(r"<(\w+:)?calcPr\b", r'\g<0> fullCalcOnLoad="1"', workbook)
        if _PROPERTIES in package:
            properties = package[_PROPERTIES]
            package[_PROPERTIES] = re.sub(r"(?<=Application>)[^<]+(?=</)", "Lowlift", properties)
        return package.content()
