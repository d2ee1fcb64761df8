"""Moving what a sheet says of ranges: filters, merged cells, links, rules and widths."""

from collections.abc import Mapping
from itertools import count, groupby
from xml.dom.minidom import Document, Element

from lowlift.files.workbook.moves import SHEET_COLUMNS, Axis, Moves, ObstacleError
from lowlift.files.workbook.package import discard, elements, new_element, set_text, text_of
from lowlift.files.workbook.references import Follower, box_of, box_text, copied
from lowlift.files.workbook.structure import Box

_RULES = {
    "conditionalFormatting": "a conditional format",
    "dataValidation": "a validation",
    "sparkline": "a sparkline",
    "ignoredError": "an ignored error",
    "protectedRange": "a protected range",
}
_IMMOVABLE = {
    "control": "a form control",
    "oleObject": "an embedded object",
    "scenario": "a scenario",
    "customSheetView": "a custom view",
}
_USUAL_WIDTH = "8.43"


def move_ranges(sheet: Document, moves: Moves) -> None:
    for tag, what in _IMMOVABLE.items():
        if elements(sheet, tag):
            raise ObstacleError(f"the sheet has {what}, which cannot follow cells that move")
    move_filters(sheet, moves)
    for element in elements(sheet, "dimension", "mergeCell", "hyperlink"):
        left, top, _, _ = old = box_of(element.getAttribute("ref"))
        box, is_merged = moves.box(old, grows=True), element.localName == "mergeCell"
        if is_merged and box and box[:2] != moves.cell(left, top):
            raise ObstacleError(f"the merged cell {box_text(old)} would lose its first cell")
        _set_range(element, None if is_merged and box and box[:2] == box[2:] else box)
    for tag, axis in (("rowBreaks", moves.rows), ("colBreaks", moves.columns)):
        for page_break in (one for own in elements(sheet, tag) for one in elements(own, "brk")):
            page_break.setAttribute(
                "id", str(axis.place(int(page_break.getAttribute("id")) + 1) - 1)
            )


def move_filters(within: Document, moves: Moves) -> None:
    for filter in elements(within, "autoFilter"):
        old = box_of(filter.getAttribute("ref"))
        box = moves.box(old, grows=True)
        for criterion in elements(filter, "filterColumn") if box else ():
            assert box
            if moves.columns.removes(column := old[0] + int(criterion.getAttribute("colId"))):
                discard(criterion)
            else:
                criterion.setAttribute("colId", str(moves.columns.place(column) - box[0]))
        _set_range(filter, box)
    for element in elements(within, "sortState", "sortCondition"):
        _set_range(element, moves.box(box_of(element.getAttribute("ref")), grows=True))


def _set_range(element: Element, box: Box | None) -> None:
    if box:
        element.setAttribute("ref", box_text(box))
    else:
        discard(element)


def follow_rules(sheet: Document, name: str, follower: Follower) -> None:
    """Rewrite the formats, validations and links of any sheet."""
    is_own = name == follower.sheet
    for link in elements(sheet, "hyperlink"):
        if link.hasAttribute("location") and not link.hasAttribute("r:id"):
            owner = f"the link in {link.getAttribute('ref')} of sheet {name!r}"
            target = link.getAttribute("location")
            link.setAttribute("location", follower.formula(target, owner, is_own, is_area=True))
    for tag, what in _RULES.items():
        for rule in elements(sheet, tag):
            _follow_rule(rule, f"{what} of sheet {name!r}", is_own, follower)


def _follow_rule(rule: Element, owner: str, is_own: bool, follower: Follower) -> None:
    listed = elements(rule, "sqref")  # The newer kinds of rule have an element for it.
    olds = list(map(box_of, (text_of(listed[0]) if listed else rule.getAttribute("sqref")).split()))
    moved = (follower.moves.box(one, grows=True) for one in olds)
    if not (news := [one for one in moved if one] if is_own else olds):
        return discard(rule)
    for element in elements(rule, "formula", "formula1", "formula2", "f"):
        if not (formula := text_of(element)).strip():
            continue
        if is_own and rule.localName != "sparkline":
            set_text(element, relative_formula(formula, olds, news, owner, follower))
        else:
            set_text(element, follower.formula(formula, owner, is_own))
    for bound in elements(rule, "cfvo"):
        if value := bound.getAttribute("val"):
            bound.setAttribute("val", follower.formula(value, owner, is_own))
    if listed:
        set_text(listed[0], " ".join(map(box_text, news)))
    else:
        rule.setAttribute("sqref", " ".join(map(box_text, news)))
    return None


def relative_formula(
    formula: str, olds: list[Box], news: list[Box], owner: str, follower: Follower
) -> str:
    """Rewrite a formula that is written for the first cell of its ranges, which may be removed."""
    rows, columns = follower.moves.rows, follower.moves.columns
    (left, top), (new_left, new_top) = (
        (min(one[0] for one in boxes), min(one[1] for one in boxes)) for boxes in (olds, news)
    )
    column = next(at for at in count(left) if not columns.removes(at))
    row = next(at for at in count(top) if not rows.removes(at))
    moved = follower.formula(copied(formula, column - left, row - top), owner, is_own=True)
    return copied(moved, new_left - columns.place(column), new_top - rows.place(row))


def move_widths(sheet: Document, columns: Axis, least: Mapping[int, int]) -> None:
    """Move the columns' widths and formats, and widen some new places to their `least` width."""
    formats = elements(sheet, "sheetFormatPr")
    usual = (formats and formats[0].getAttribute("defaultColWidth")) or _USUAL_WIDTH
    settings: dict[int, dict[str, str]] = {}
    for element in elements(sheet, "col"):
        own = dict(element.attributes.items())
        for at in range(int(own.pop("min")), int(own.pop("max")) + 1):
            if not columns.removes(at) and columns.place(at) <= SHEET_COLUMNS:
                settings[columns.place(at)] = own
            width = {"width": own.get("width", usual), "customWidth": "1"}
            settings |= dict.fromkeys(columns.models.get(at, ()), width)
        discard(element)
    for at, characters in least.items():
        if float(settings.get(at, {}).get("width", usual)) < characters:
            settings[at] = settings.get(at, {}) | {"width": str(characters), "customWidth": "1"}
    if not settings:
        return
    [data] = elements(sheet, "sheetData")
    listing = new_element(data, "cols")
    elements(sheet, "worksheet")[0].insertBefore(listing, data)
    for setting, run in groupby(range(1, max(settings) + 1), settings.get):
        if setting is not None:
            places = list(run)
            listing.appendChild(new_element(data, "col", min=places[0], max=places[-1], **setting))
