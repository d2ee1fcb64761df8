"""Rewriting the references in formulas, as a spreadsheet does when cells move."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from lowlift.files.export import SHEET_ROWS
from lowlift.files.workbook.moves import SHEET_COLUMNS, Moves, ObstacleError
from lowlift.files.workbook.structure import Box
from lowlift.runtime.extras import import_extra

_SHEET = r"(?:'(?:[^':]|'')+'|[^!':\s]+)!"
_CORNER = r"(\$?)([A-Z]{1,3}|)(\$?)(\d*)"
_REFERENCE = re.compile(rf"({_SHEET}|){_CORNER}(?::(?:\1)?{_CORNER})?", re.I)
_BRACKETED = re.compile(r"\[@?((?:'.|[^\[\]'])+)\]")


class Reference(NamedTuple):
    """`marks` has for each side of the box "$" if it is fixed, "" if not, or None if it is open."""

    prefix: str
    box: Box
    marks: tuple[str | None, ...]
    is_range: bool

    @classmethod
    def parse(cls, text: str) -> Reference | None:
        if not (found := _REFERENCE.fullmatch(text)):
            return None
        is_range = found[6] is not None
        first = found.groups()[1:5]
        last = found.groups()[5:] if is_range else first
        forms = {(bool(letters), bool(row)) for _, letters, _, row in (first, last)}
        if len(forms) > 1 or not (any if is_range else all)(forms.pop()):
            return None
        number = import_extra("openpyxl.utils", "excel").column_index_from_string
        sides: list[int] = []
        marks: list[str | None] = []
        ends = (1, 1), (SHEET_COLUMNS, SHEET_ROWS)
        for (before, letters, between, row), end in zip((first, last), ends, strict=True):
            sides += [number(letters) if letters else end[0], int(row or end[1])]
            marks += [before, between if row else None] if letters else [None, before + between]
        (left, right), (top, bottom) = sorted(sides[::2]), sorted(sides[1::2])
        if right > SHEET_COLUMNS or bottom > SHEET_ROWS:
            return None  # It is a name, such as YTD2024.
        return cls(found[1], (left, top, right, bottom), tuple(marks), is_range)

    @property
    def sheet(self) -> str:
        name = self.prefix.removesuffix("!")
        return name[1:-1].replace("''", "'") if name.startswith("'") else name

    def at(self, box: Box) -> str:
        """Spell the reference with another box."""
        letters = import_extra("openpyxl.utils", "excel").get_column_letter
        sides = [
            "" if mark is None else mark + spell(side)
            for mark, side, spell in zip(self.marks, box, [letters, str] * 2, strict=True)
        ]
        return self.prefix + "".join(sides[:2]) + (":" + "".join(sides[2:])) * self.is_range


def box_of(text: str) -> Box:
    if (reference := Reference.parse(text)) is None:
        raise ObstacleError(f"the range {text!r} cannot be read")
    return reference.box


def box_text(box: Box) -> str:
    return Reference("", box, ("",) * 4, box[:2] != box[2:]).at(box)


def copied(formula: str, right: int, down: int) -> str:
    """A formula as it would be if it were copied to another cell."""

    def shifted(text: str) -> str:
        if (reference := Reference.parse(text)) is None:
            return text
        steps = [(right, SHEET_COLUMNS), (down, SHEET_ROWS)] * 2
        left, top, end, bottom = (
            (side + step - 1) % limit + 1 if mark == "" else side
            for side, mark, (step, limit) in zip(reference.box, reference.marks, steps, strict=True)
        )
        return reference.at((left, top, end, bottom))

    return _with_operands(formula, shifted) if right or down else formula


def _with_operands(formula: str, rewrite: Callable[[str], str]) -> str:
    """Rewrite each reference or name."""
    engine = import_extra("formualizer", "excel")
    try:
        tokens = list(engine.tokenize(f"={formula}"))
    except engine.TokenizerError:
        raise ObstacleError("cannot be read") from None
    pieces, rest = [], formula
    for token in tokens:
        before, text, rest = rest.partition(token.value)
        if not text:
            raise ObstacleError("cannot be read")
        pieces += [before, rewrite(text) if token.subtype == engine.TokenSubType.Range else text]
    return "".join([*pieces, rest])


@dataclass(frozen=True)
class Follower:
    """Makes formulas follow the `moves` of the cells of one `sheet`.

    `tables` has the sheet's tables whose columns change, each with the names that it loses.
    `doubts` collects the formulas whose range ends beside an inserted row.
    """

    sheet: str
    moves: Moves
    tables: Mapping[str, Collection[str]]
    doubts: list[str] = field(default_factory=list)

    def may_concern(self, text: str) -> bool:
        """A quick test of a formula, or of XML, that is in another sheet."""
        longest_word = max(re.split(r"['\"&<>]|[^ -~]", self.sheet), key=len)
        words = "|".join(map(re.escape, (longest_word, "INDIRECT(", *self.tables)))
        across_sheets = r":[^!:<>(),]+!"
        return re.search(f"{words}|{across_sheets}", text, re.I) is not None

    def formula(self, formula: str, owner: str, is_own: bool, is_area: bool = False) -> str:
        """`is_own` says if it is in the sheet. An area, such as one to print, may change width."""
        if not is_own and not self.may_concern(formula):
            return formula

        def rewrite(text: str) -> str:
            if (reference := Reference.parse(text)) is None:
                self._check_name(text, is_own)
                return text
            is_in_sheet = (
                reference.sheet.lower() == self.sheet.lower() if reference.prefix else is_own
            )
            if not is_in_sheet:
                return text
            if self.moves and re.search(r"(?i)\b(OFFSET|HLOOKUP)\(", formula):
                raise ObstacleError("counts rows or columns, which would move")
            return self._moved(reference, text, owner, is_area)

        try:
            if self.moves and re.search(r"(?i)\bINDIRECT\(", formula):
                raise ObstacleError("uses INDIRECT, which cannot follow cells that move")
            return _with_operands(formula, rewrite)
        except ObstacleError as fault:
            raise ObstacleError(f"{owner} {fault}") from None

    def _moved(self, reference: Reference, text: str, owner: str, is_area: bool) -> str:
        left, top, right, bottom = reference.box
        rows, columns = self.moves.rows, self.moves.columns
        if (box := self.moves.box(reference.box, grows=is_area)) is None:
            raise ObstacleError(f"refers to {text}, which would be removed")
        if not is_area and not self.moves.is_title(right, bottom):
            if not columns.keeps_whole(left, right):
                raise ObstacleError(f"refers to {text}, whose columns would change")
            if reference.is_range and (rows.inserts_before(top) or rows.inserts_before(bottom + 1)):
                self.doubts.append(owner)
        return text if box == reference.box else reference.at(box)

    def _check_name(self, text: str, is_own: bool) -> None:
        """Names follow by themselves, but not a table's columns, nor a range of several sheets."""
        table = text.partition("[")[0].rpartition("!")[2].lower()
        is_unnamed = is_own and not table and "!" not in text and bool(self.tables)
        if table in self.tables or is_unnamed:
            named = [
                re.sub("'(.)", r"\1", one) for one in _BRACKETED.findall(text) if one[0] != "#"
            ]
            lost = {one for name, own in self.tables.items() if table in (name, "") for one in own}
            if len(named) != 1 or named[0].lower() in lost:
                raise ObstacleError(f"refers to {text}, whose columns would change")
        elif self.moves and ":" in text and "[" not in text:
            raise ObstacleError(f"refers to {text}, which cannot follow cells that move")
