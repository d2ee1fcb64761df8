"""Replacing cells in the XML of a sheet."""

import re
from bisect import bisect_left
from datetime import datetime
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import NamedTuple
from xml.sax.saxutils import escape

from lowlift.errors import LowliftError
from lowlift.files.export import check_fits_cell
from lowlift.files.workbook.dates import Calendar
from lowlift.files.workbook.edits import CellEdit, Shape, shape_of
from lowlift.files.workbook.markup import CELL
from lowlift.files.workbook.rich_text import Run, reworded, runs_in
from lowlift.files.workbook.structure import Box, special_ranges
from lowlift.files.workbook.styles import Styles
from lowlift.runtime.extras import import_extra

_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_TAG_START = re.compile(r"(</?)(?:\w+:)?")
_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')


def escaped(text: str) -> str:
    """Spell by their codes the characters that XML cannot hold."""
    return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


@lru_cache(1024)
def _style_and_type(attributes: str) -> tuple[str, str]:
    named = dict(_ATTRIBUTE.findall(attributes))
    return named.get("s", ""), named.get("t", "n")


def _holds(box: Box, edit: CellEdit) -> bool:
    left, top, right, bottom = box
    return top <= edit.row <= bottom and left <= edit.column + 1 <= right


class Cell(NamedTuple):
    """A cell's span in the XML, its `s` (style) and `t` (type) attributes, and its inner XML.

    A cell that the sheet lacks has no content, and an empty span at the place where it would go.
    """

    start: int
    stop: int
    style: str = ""
    type: str = ""
    content: str = ""


class Sheet:
    """The XML of one sheet. Rows count from 1, and columns from 0."""

    def __init__(
        self, xml: str, name: str, calendar: Calendar, styles: Styles, shared_strings: str
    ) -> None:
        self.xml, self.name, self._shared_xml, self._styles = xml, name, shared_strings, styles
        self._utils = import_extra("openpyxl.utils", "excel")
        self._calendar = calendar
        data = re.search(r"<(\w+:|)sheetData\b", xml)
        self._prefix = prefix = data[1] if data else ""
        rows = re.finditer(rf'<{prefix}row\b[^>]*?\sr="(\d+)"[^>]*>', xml)
        self._row_starts = {int(row[1]): row.end() for row in rows}
        self._cell_start, self._row_end = f'<{prefix}c r="', f"</{prefix}row>"
        self._letters_in = re.compile(f"{self._cell_start}([A-Z]+)").findall

    def edited(self, edits: list[CellEdit]) -> str:
        pieces, copied = [], 0
        for edit in sorted(edits, key=attrgetter("row", "column")):
            cell = self._cell(edit.row, edit.column)
            pieces += [self.xml[copied : cell.start], self._replacement(edit, cell)]
            copied = cell.stop
        return "".join([*pieces, self.xml[copied:]])

    def _cell(self, row: int, column: int) -> Cell:
        if row not in self._row_starts:
            raise self._refusal(f"row {row} is stored without its number")
        position = self._near(row, column)
        while match := CELL.match(self.xml, position):
            before, letters, _, after, content = match.groups("")
            if not letters:
                raise self._refusal(f"the cells of row {row} are stored without their addresses")
            found = self._utils.column_index_from_string(letters) - 1
            if found == column:
                return Cell(position, match.end(), *_style_and_type(before + after), content)
            if found > column:
                break
            position = match.end()
        return Cell(position, position)

    def _near(self, row: int, column: int) -> int:
        """Where the cell starts, or one before it, if stored in the usual way; or else the row."""
        xml, start, utils = self.xml, self._row_starts[row], self._utils
        stop = xml.find(self._row_end, start)
        letters = utils.get_column_letter(column + 1)
        if (found := xml.find(f'{self._cell_start}{letters}{row}"', start, stop)) < 0:
            held = self._letters_in(xml, start, stop)
            if earlier := bisect_left(held, column + 1, key=utils.column_index_from_string):
                found = xml.find(f'{self._cell_start}{held[earlier - 1]}{row}"', start, stop)
        return max(found, start)

    def _address(self, edit: CellEdit) -> str:
        return f"{self._utils.get_column_letter(edit.column + 1)}{edit.row}"

    def _refusal(self, problem: str) -> LowliftError:
        return LowliftError(f"{self.name}: {problem}; write .csv instead")

    def _has_formula(self, cell: Cell) -> bool:
        return f"<{self._prefix}f" in cell.content

    def check_editable(self, edits: list[CellEdit]) -> None:
        arrays, merged = special_ranges(self.xml.encode())
        for edit in edits:
            if any(_holds(box, edit) and box[:2] != (edit.column + 1, edit.row) for box in merged):
                raise self._refusal(f"{self._address(edit)} is hidden in a merged cell")
            is_in_array = any(_holds(box, edit) for box in arrays)
            if is_in_array or self._has_formula(self._cell(edit.row, edit.column)):
                raise self._refusal(f"changing {self._address(edit)} would lose its formula")

    def type_of(self, row: int, column: int) -> str | None:
        """Name a cell's type for the undo log, or return None if it is empty or cannot be found.

        The name is `text`, `boolean`, an error such as #N/A, or `number` followed by the number
        format, which is what marks a date.
        """
        try:
            return self._type(self._cell(row, column))
        except LowliftError:
            return None

    def _type(self, cell: Cell) -> str | None:
        if cell.type == "e":
            return re.sub("<[^>]*>", "", cell.content)
        if not cell.content:
            return None
        if cell.type == "n":
            return f"number {self._styles.format_of(cell.style)}"
        return "boolean" if cell.type == "b" else "text"

    def _of_type(self, cell: Cell, wanted: str) -> Cell:
        """Return the cell with a type that `type_of` named, and with that number format."""
        kind, _, number_format = wanted.partition(" ")
        if kind != "number":
            return Cell(cell.start, cell.stop, cell.style, "b" if kind == "boolean" else "s")
        return Cell(cell.start, cell.stop, self._styles.with_format(cell.style, number_format), "n")

    def _replacement(self, edit: CellEdit, cell: Cell) -> str:
        """Return the XML of the edited cell."""
        model = cell if edit.model == edit.row else self._cell(edit.model, edit.column)
        keeps_shape = edit.keeps_shape
        if edit.type and (not edit.text or edit.type != self._type(model)):
            model, keeps_shape = self._of_type(cell, edit.type), False
            if edit.shape == Shape.TEXT and model.type != "s":
                edit = edit._replace(shape=shape_of(edit.text))
            kind, content = self._new_content(edit, model, cell)
        elif edit.text and edit.model_holds_text and self._is_lendable(model):
            kind, content = model.type, model.content
        else:
            kind, content = self._new_content(edit, model, cell)
        # Only its style makes a number a date, so a cell of another shape takes the model's.
        restyled = kind == "n" and content and not (keeps_shape and cell.type == "n")
        style = model.style if restyled else cell.style
        attributes = f'r="{self._address(edit)}"' + (f' s="{style}"' if style else "")
        return f'<{self._prefix}c {attributes} t="{kind}">{content}</{self._prefix}c>'

    def _is_lendable(self, model: Cell) -> bool:
        """Whether a cell holds a bare value. A string may carry formats, which are its own."""
        return model.type not in ("s", "inlineStr") and not self._has_formula(model)

    @cached_property
    def _shared_strings(self) -> list[str]:
        return re.split(r"<(?:\w+:)?si\b", self._shared_xml)[1:]

    def _runs(self, cell: Cell) -> list[Run]:
        if cell.type == "s" and (number := re.search(r">(\d+)<", cell.content)):
            return runs_in(self._shared_strings[int(number[1])])
        return runs_in(cell.content) if cell.content else []

    def _new_content(self, edit: CellEdit, model: Cell, cell: Cell) -> tuple[str, str]:
        """Return the `t` attribute and inner XML for a text, typed like `model` if possible."""
        text, prefix = edit.text, self._prefix
        if not text and re.fullmatch(r"#[A-Z0-9/_]+[!?]?", edit.type or ""):
            return "e", f"<{prefix}v>{edit.type}</{prefix}v>"
        if not text:
            return "n", ""
        if (value := self._typed_value(edit, model)) is not None:
            return model.type, f"<{prefix}v>{value}</{prefix}v>"
        check_fits_cell(text, edit.row)
        return "inlineStr", f"<{prefix}is>{self._string(text, self._runs(cell))}</{prefix}is>"

    def _string(self, text: str, old_runs: list[Run]) -> str:
        prefix = self._prefix
        if not old_runs or not any(run.text for run in old_runs):
            return f'<{prefix}t xml:space="preserve">{escape(escaped(text))}</{prefix}t>'
        # The shared strings may give the namespace another prefix than the sheet does.
        return "".join(
            f"<{prefix}r>{_TAG_START.sub(rf'\g<1>{prefix}', run.format)}"
            f"{self._string(run.text, [])}</{prefix}r>"
            for run in reworded(old_runs, text)
        )

    def _typed_value(self, edit: CellEdit, model: Cell) -> str | None:
        """Return a boolean, number or date as the sheet stores it, or None to keep it text."""
        text = edit.text
        if edit.shape == Shape.TEXT:
            return None
        if model.type == "b" and edit.shape == Shape.BOOLEAN:
            return str(int(text == "true"))
        if model.type != "n":
            return None
        if edit.shape == Shape.NUMBER:
            return text
        if clock := re.fullmatch(r"(-?)(\d+):(\d\d):([\d.]+)", text):
            seconds = 3600 * int(clock[2]) + 60 * int(clock[3]) + float(clock[4])
            return clock[1] + repr(seconds / 86_400)
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            return None
        if moment.tzinfo:
            return None
        # Excel cannot show a negative date, so only a cell that had one gets one.
        serial = self._calendar.serial(moment)
        return repr(serial) if serial >= 1 or (edit.type and not 0 <= serial < 1) else None
