"""The styles of a workbook's cells, to which one can be added for another number format."""

from functools import cached_property
from xml.dom.minidom import Document, Element, parseString

from lowlift.files.workbook.package import Package, elements, new_element, recount
from lowlift.files.workbook.structure import STYLES, number_formats

GENERAL = "0"
_FIRST_OWN_FORMAT = 164


class Styles:
    """A style is named by its number, and a format as `number_formats` names it."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._formats = {str(at): one for at, one in enumerate(number_formats(package.archive))}
        self._found: dict[tuple[str, str], str] = {}

    def format_of(self, style: str) -> str:
        return self._formats.get(style or "0", GENERAL)

    def with_format(self, style: str, number_format: str) -> str:
        """The style that differs from this one only in having the number format."""
        if self.format_of(style) == number_format:
            return style
        if (style, number_format) not in self._found:
            self._found[style, number_format] = self._find_or_add(int(style or 0), number_format)
        return self._found[style, number_format]

    @cached_property
    def _document(self) -> Document:
        return parseString(self._package[STYLES])

    def _find_or_add(self, style: int, number_format: str) -> str:
        [listing] = elements(self._document, "cellXfs")
        styles = elements(listing, "xf")
        for at, other in enumerate(styles):
            if self.format_of(str(at)) == number_format and _look(other) == _look(styles[style]):
                return str(at)
        new = styles[style].cloneNode(True)
        assert new is not None
        new.setAttribute("numFmtId", self._format_number(number_format, listing))
        new.setAttribute("applyNumberFormat", "1")
        listing.appendChild(new)
        recount(listing)
        self._package[STYLES] = self._document.toxml()
        self._formats[str(len(styles))] = number_format
        return str(len(styles))

    def _format_number(self, number_format: str, beside: Element) -> str:
        if number_format.isdecimal():
            return number_format
        if not elements(self._document, "numFmts"):
            root = elements(self._document, "styleSheet")[0]
            root.insertBefore(new_element(beside, "numFmts", count=0), root.firstChild)
        [listing], code = elements(self._document, "numFmts"), number_format[1:-1]
        for own in elements(listing, "numFmt"):
            if own.getAttribute("formatCode") == code:
                return own.getAttribute("numFmtId")
        taken = (int(one.getAttribute("numFmtId")) for one in elements(self._document, "numFmt"))
        number = max([_FIRST_OWN_FORMAT - 1, *taken]) + 1
        listing.appendChild(new_element(beside, "numFmt", numFmtId=number, formatCode=code))
        recount(listing)
        return str(number)


def _look(style: Element) -> list[str]:
    """All of a style but its number format."""
    parts = [style.getAttribute(key) or "0" for key in ("fontId", "fillId", "borderId", "xfId")]
    return parts + [one.toxml() for one in elements(style, "*")]
