"""The parts of a workbook while they are being changed."""

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from xml.dom.minidom import Document, Element, parseString
from zipfile import ZipFile

from lowlift.files.workbook.structure import with_parts


class Package:
    def __init__(self, content: bytes) -> None:
        self.archive = ZipFile(BytesIO(content))
        self._changed: dict[str, str | None] = {}

    def __getitem__(self, part: str) -> str:
        return self._changed.get(part) or self.archive.read(part).decode()

    def __setitem__(self, part: str, xml: str) -> None:
        self._changed[part] = xml

    def __contains__(self, part: str) -> bool:
        return part in self.archive.namelist()

    def content(self) -> bytes:
        return with_parts(self.archive, self._changed)

    @contextmanager
    def editing(self, part: str) -> Iterator[Document]:
        """Unlike ElementTree, a DOM keeps the prefixes of namespaces, on which Excel relies."""
        document = parseString(self[part])
        before = document.toxml()
        yield document
        if (after := document.toxml()) != before:
            self[part] = after

    def of_kind(self, kind: str) -> list[str]:
        """The parts of a content type, by its last word, such as `chart`."""
        overrides = elements(parseString(self["[Content_Types].xml"]), "Override")
        typed = (
            one for one in overrides if one.getAttribute("ContentType").endswith(f".{kind}+xml")
        )
        return [part for one in typed if (part := one.getAttribute("PartName")[1:]) in self]

    def linked(self, part: str, kind: str) -> list[str]:
        """The parts to which a part has links of a kind, such as `table`."""
        if links_of(part) not in self:
            return []
        return [
            posixpath.normpath(
                posixpath.join("/", posixpath.dirname(part), link.getAttribute("Target"))
            ).lstrip("/")
            for link in elements(parseString(self[links_of(part)]), "Relationship")
            if link.getAttribute("Type").endswith(f"/{kind}")
        ]

    def remove(self, part: str, owner: str) -> None:
        self._changed[part] = None
        for listing, key in (("[Content_Types].xml", "PartName"), (links_of(owner), "Target")):
            with self.editing(listing) as document:
                for entry in elements(document, "*"):
                    if posixpath.basename(entry.getAttribute(key)) == posixpath.basename(part):
                        discard(entry)


def links_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return f"{folder}/_rels/{name}.rels"


def elements(within: Document | Element, *names: str) -> list[Element]:
    return [one for name in names for one in within.getElementsByTagNameNS("*", name)]


def new_element(beside: Element, name: str, **attributes: object) -> Element:
    """An element in the namespace of another."""
    assert beside.ownerDocument
    tag = f"{beside.prefix}:{name}" if beside.prefix else name
    element = beside.ownerDocument.createElementNS(beside.namespaceURI, tag)
    for key, value in attributes.items():
        element.setAttribute(key, str(value))
    return element


def text_of(element: Element) -> str:
    return "".join(getattr(one, "data", "") for one in element.childNodes)


def set_text(element: Element, text: str) -> None:
    assert element.ownerDocument
    for child in list(element.childNodes):
        element.removeChild(child)
    element.appendChild(element.ownerDocument.createTextNode(text))


def recount(listing: Element) -> None:
    if listing.hasAttribute("count"):
        count = sum(isinstance(one, Element) for one in listing.childNodes)
        listing.setAttribute("count", str(count))


def discard(element: Element) -> None:
    """Remove an element, and the list that it leaves empty, which Excel would call corrupt."""
    parent = element.parentNode
    assert isinstance(parent, Element)
    parent.removeChild(element)
    recount(parent)
    is_listing = parent.tagName.endswith(("s", "Group", "ext", "extLst", "sortState"))
    if is_listing and isinstance(parent.parentNode, Element) and not elements(parent, "*"):
        discard(parent)
