"""Replacing cells in the XML of a sheet."""

import re
from datetime import datetime
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple
from xml.sax.saxutils import escape

from lowlift.errors import LowliftError
from lowlift.files.export import check_fits_cell
from lowlift.files.workbook.edits import CellEdit, Shape, shape_of
from lowlift.files.workbook.rich_text import Run, reworded, runs_in
from lowlift.files.workbook.styles import Styles
from lowlift.runtime.extras import import_extra

_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_TAG_START = re.compile(r"(</?)(?:\w+:)?")
_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')


def escaped(text: str) -> str:
    """Spell by their codes the characters that XML cannot hold."""
    return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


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
        self, xml: str, name: str, from_1904: bool, styles: Styles, shared_strings: str
    ) -> None:
        self.xml, self.name, self._shared_xml, self._styles = xml, name, shared_strings, styles
        self._utils = import_extra("openpyxl.utils", "excel")
        self._dates = import_extra("openpyxl.utils.datetime", "excel")
        self._epoch = self._dates.MAC_EPOCH if from_1904 else self._dates.WINDOWS_EPOCH
        data = re.search(r"<(\w+:|)sheetData\b", xml)
        self._prefix = prefix = data[1] if data else ""
        rows = re.finditer(rf'<{prefix}row\b[^>]*?\sr="(\d+)"[^>]*>', xml)
        self._row_starts = {int(row[1]): row.end() for row in rows}
        self._cell_pattern = re.compile(rf"\s*<{prefix}c\b([^>]*?)(?:/>|>(.*?)</{prefix}c>)", re.S)
        spans = re.finditer(rf'<{prefix}(mergeCell|f\b(?=[^>]*t="array"))[^>]*ref="([^"]+)"', xml)
        self._ranges = [(span[1], self._utils.range_boundaries(span[2])) for span in spans]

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
        while match := self._cell_pattern.match(self.xml, position):
            attributes = dict(_ATTRIBUTE.findall(match[1]))
            if "r" not in attributes:
                raise self._refusal(f"the cells of row {row} are stored without their addresses")
            found = self._utils.column_index_from_string(attributes["r"].rstrip("0123456789")) - 1
            if found == column:
                style, kind = attributes.get("s", ""), attributes.get("t", "n")
                return Cell(position, match.end(), style, kind, match[2] or "")
            if found > column:
                break
            position = match.end()
        return Cell(position, position)

    def _near(self, row: int, column: int) -> int:
        """Where a cell starts if it is stored in the usual way, or else where its row does."""
        start, prefix = self._row_starts[row], self._prefix
        tag = f'<{prefix}c r="{self._utils.get_column_letter(column + 1)}{row}"'
        return max(self.xml.find(tag, start, self.xml.find(f"</{prefix}row>", start)), start)

    def _address(self, edit: CellEdit) -> str:
        return f"{self._utils.get_column_letter(edit.column + 1)}{edit.row}"

    def _refusal(self, problem: str) -> LowliftError:
        return LowliftError(f"{self.name}: {problem}; write .csv instead")

    def _has_formula(self, cell: Cell) -> bool:
        return f"<{self._prefix}f" in cell.content

    def check_editable(self, edits: list[CellEdit]) -> None:
        for edit in edits:
            self._check_editable(edit, self._cell(edit.row, edit.column))

    def _check_editable(self, edit: CellEdit, cell: Cell) -> None:
        is_formula = self._has_formula(cell)
        for kind, (left, top, right, bottom) in self._ranges:
            if top <= edit.row <= bottom and left <= edit.column + 1 <= right:
                is_formula |= kind == "f"
                if kind == "mergeCell" and (top, left) != (edit.row, edit.column + 1):
                    raise self._refusal(f"{self._address(edit)} is hidden in a merged cell")
        if is_formula:
            raise self._refusal(f"changing {self._address(edit)} would lose its formula")

    def type_of(self, row: int, column: int) -> str | None:
        """Name a cell's type for the undo log, or return None if it is empty or cannot be found.

        The name is `text`, `boolean`, an error such as #N/A, or `number` followed by the number
        format, which is what marks a date.
        """
        try:
            cell = self._cell(row, column)
        except LowliftError:
            return None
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
            return cell._replace(type="b" if kind == "boolean" else "s")
        return cell._replace(type="n", style=self._styles.with_format(cell.style, number_format))

    def _replacement(self, edit: CellEdit, cell: Cell) -> str:
        """Return the XML of the edited cell."""
        model = self._cell(edit.model, edit.column)
        if edit.type and (not edit.text or edit.type != self.type_of(edit.model, edit.column)):
            model, edit = self._of_type(cell, edit.type), edit._replace(keeps_shape=False)
            shape = shape_of(edit.text) if edit.shape == Shape.TEXT else edit.shape
            kind, content = self._new_content(edit._replace(shape=shape), model, cell)
        elif edit.text and edit.model_holds_text and self._is_lendable(model):
            kind, content = model.type, model.content
        else:
            kind, content = self._new_content(edit, model, cell)
        # Only its style makes a number a date, so a cell of another shape takes the model's.
        restyled = kind == "n" and content and not (edit.keeps_shape and cell.type == "n")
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
        return runs_in(cell.content)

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
        if not any(run.text for run in old_runs):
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
        serial = self._dates.to_excel(moment, self._epoch)
        if serial < 0 and edit.type and self._epoch == self._dates.WINDOWS_EPOCH:
            return repr(serial - 1)  # LibreOffice's dates before 1900 are read a day late.
        return repr(serial) if serial >= 0 else None
