"""Giving a Parquet file that Arrow wrote the type annotations of the file that it was read from.

Arrow keeps the bytes of intervals, variants, geometries, enums and BSON, but not the annotation
that says what they are, and has no way to set one. So that is copied between the files' footers,
which are in Thrift's compact protocol.
"""

from collections.abc import Iterator
from io import SEEK_END, BytesIO
from typing import IO, NamedTuple

from lowlift.files.varints import read_varint

_BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _STRUCT = 3, 4, 5, 6, 7, 8, 9, 12
_SCHEMA = 2  # a field of the footer
_TYPE, _LENGTH, _NAME, _CHILDREN = 1, 2, 4, 5  # fields of an element of the schema


class Annotation(NamedTuple):
    """The part of the footer that follows the name of a column or a group, and how it is stored."""

    stored_as: tuple[int, int, int]
    content: bytes


class Storage(NamedTuple):
    """How a Parquet file stores one of the table's columns, which may have others within it."""

    annotations: list[Annotation]
    kinds: list[tuple[str, str]]  # the logical and the physical type of each leaf


class _Element(NamedTuple):
    stored_as: tuple[int, int, int]
    annotation: slice


def read_footer(file: IO[bytes]) -> bytes:
    file.seek(-8, SEEK_END)
    size = int.from_bytes(file.read(4), "little")
    file.seek(-8 - size, SEEK_END)
    return file.read(size)


def read_annotations(footer: bytes) -> list[list[Annotation]]:
    """Those of each of the table's columns."""
    return [
        [Annotation(one.stored_as, footer[one.annotation]) for one in elements]
        for elements in _columns(footer)
    ]


def write_annotated(written: bytes, originals: list[Storage | None], stream: IO[bytes]) -> None:
    """Write a Parquet file, with the original annotations of each column that is stored alike."""
    footer = bytearray(read_footer(BytesIO(written)))
    stream.write(memoryview(written)[: -8 - len(footer)])
    pairs = [
        pair
        for original, elements in zip(originals, _columns(bytes(footer)), strict=True)
        if original and len(original.annotations) == len(elements)
        for pair in zip(original.annotations, elements, strict=True)
    ]
    for old, new in reversed(pairs):
        if old.stored_as == new.stored_as:
            footer[new.annotation] = old.content
    stream.write(footer + len(footer).to_bytes(4, "little") + b"PAR1")


def _columns(footer: bytes) -> list[list[_Element]]:
    """Each column's elements, but for the groups of one child, in which writers of lists differ."""
    stream = BytesIO(footer)
    for field, kind in _fields(stream):
        if field == _SCHEMA:
            break
        _read(stream, kind)
    count, _ = _list_header(stream)
    _read(stream, _STRUCT)  # the root
    columns: list[list[_Element]] = []
    awaited = 0
    for _ in range(count - 1):
        values, ends = {}, {}
        for field, kind in _fields(stream):
            values[field], ends[field] = _read(stream, kind), stream.tell()
        if not awaited:
            columns.append([])
        children = values.get(_CHILDREN, 0)
        awaited = max(awaited - 1, 0) + children
        if children != 1:
            stored_as = values.get(_TYPE, -1), values.get(_LENGTH, 0), children
            columns[-1].append(_Element(stored_as, slice(ends[_NAME], stream.tell())))
    return columns


def _fields(stream: IO[bytes]) -> Iterator[tuple[int, int]]:
    """The number and kind of each field of a struct. The caller reads the field's value."""
    field = 0
    while header := stream.read(1)[0]:
        step, kind = divmod(header, 16)
        field = field + step if step else _read(stream, _I16)
        yield field, kind


def _read(stream: IO[bytes], kind: int) -> int:
    """Return an integer, or pass over a value of any other kind. A boolean takes no bytes."""
    if kind in (_I16, _I32, _I64):
        zigzag = read_varint(stream)
        return (zigzag >> 1) ^ -(zigzag & 1)
    if kind == _STRUCT:
        for _, own in _fields(stream):
            _read(stream, own)
    elif kind == _LIST:
        count, own = _list_header(stream)
        for _ in range(count):
            _read(stream, max(own, _BYTE))  # In a list, a boolean takes a byte.
    else:
        stream.read(read_varint(stream) if kind == _BINARY else {_BYTE: 1, _DOUBLE: 8}.get(kind, 0))
    return 0


def _list_header(stream: IO[bytes]) -> tuple[int, int]:
    count, kind = divmod(stream.read(1)[0], 16)
    return (read_varint(stream) if count == 15 else count), kind
