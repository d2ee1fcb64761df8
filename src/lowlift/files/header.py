"""Finding the header among the first rows of a file or sheet, and naming the columns."""

import re
from collections.abc import Callable, Sequence
from itertools import chain, compress, zip_longest
from operator import eq
from typing import NamedTuple

from lowlift.errors import LowliftError
from lowlift.options import ReadOptions

MAX_COLUMNS = 16_384
HEAD_ROWS = 40
_ROWS_COMPARED = 30
_NUMBER = re.compile(r"\s*[-+]?\d[\d.,]*\s*")
_YEAR = re.compile(r"\s*(19|20)\d\d\s*")

Row = list[str]


class Header(NamedTuple):
    """The column names as given, the number of rows before the data, and notes for the user."""

    names: list[str]
    rows_above_data: int
    notes: list[str]
    height: int = 1  # the rows that hold the names


def find_header(rows: Sequence[Row], width: int, name: str, options: ReadOptions) -> Header:
    """Find the header in a file's first `rows`, passing over titles and comments.

    `width` is the number of cells that most rows have, and `name` names the file in messages.
    """
    check_width(width, name)
    if not any(map(_filled, rows)):
        raise LowliftError(f"{name} is empty")
    if (number := options.get("header_row")) is not None:
        if not 1 <= number <= len(rows) or not _filled(rows[number - 1]):
            raise LowliftError(f"{name} has no header in row {number}; rows count from 1")
        return Header(rows[number - 1], number, [])
    if options.get("no_header"):
        first = _first_not(rows, lambda index: _is_remark(rows[index], width))
        return Header(distinct_names([""] * len(rows[first])), first, [], height=0)
    first = _first_not(rows, lambda index: _is_title(rows, index, width))
    for top in (first - 1, first):
        if names := _two_row_names(rows, top, is_title=top < first):
            note = f"took rows {top + 1} and {top + 2} as the header (`header_row`)"
            return Header(names, top + 2, [note], height=2)
    return Header(rows[first], first + 1, _notes(rows, first, name))


def check_width(width: int, name: str) -> None:
    if width > MAX_COLUMNS:
        raise LowliftError(f"{name} has {width:,} columns; the limit is {MAX_COLUMNS:,}")


def distinct_names(header: list[str]) -> list[str]:
    """Empty names become column_N, and a repeated name gets _2, _3 and so on."""
    taken = set(header)
    names: dict[str, None] = {}
    copies: dict[str, int] = {}
    for number, given in enumerate(header, start=1):
        name = stem = given if given.strip() else f"column_{number}"
        while name in names or (name != given and name in taken):
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem}_{copies[stem]}"
        names[name] = None
    return list(names)


def _first_not(rows: Sequence[Row], passed_over: Callable[[int], bool]) -> int:
    """Return the index of the first row not `passed_over`, or else of the first that has text."""
    filled = (index for index, row in enumerate(rows) if _filled(row))
    kept = (index for index in range(len(rows)) if not passed_over(index))
    return next(chain(kept, filled))


def _filled(row: Row) -> int:
    return len(row) - [*map(str.strip, row)].count("")


def _is_remark(row: Row, width: int) -> bool:
    """Whether a row cannot be part of the table."""
    return not _filled(row) or (len(row) != width and (len(row) == 1 or row[0].startswith("#")))


def _is_title(rows: Sequence[Row], index: int, width: int) -> bool:
    """Whether a row is a title or a comment above the header.

    A sparse row may be a header with empty names, so it is a title only above a better header.
    """
    if _is_remark(rows[index], width):
        return True
    if not _may_be_title(rows, index, width):
        return False
    below = (each for each in range(index + 1, len(rows)) if not _may_be_title(rows, each, width))
    better = next(below, None)
    return better is not None and not _looks_like_data(rows, better, _filled(rows[index]) > 1)


def _may_be_title(rows: Sequence[Row], index: int, width: int) -> bool:
    row = rows[index]
    filled = _filled(row)
    if not filled or row[0].startswith("# ") or (width > 1 and filled == 1 and row[0].strip()):
        return True
    set_apart = index + 1 < len(rows) and not _filled(rows[index + 1])
    return 2 * filled < width or ((set_apart or row[0].startswith("#")) and filled < width)


def _looks_like_data(rows: Sequence[Row], index: int, by_any_number: bool = False) -> bool:
    """Whether a row looks like data: all numbers, or with a cell that recurs in its column."""
    row = rows[index]
    numbers = [bool(_NUMBER.fullmatch(cell)) for cell in row if cell.strip()]
    if all(numbers) or (by_any_number and any(numbers)):
        return True
    below = [other for other in rows[index + 1 : index + _ROWS_COMPARED] if other != row]
    shared = (cell for other in below for cell in compress(row, map(eq, row, other, strict=False)))
    return any(map(str.strip, shared))


def _two_row_names(rows: Sequence[Row], top: int, is_title: bool) -> list[str] | None:
    """Join row `top` with the next into names, if it has headings that each span several columns.

    A row that `is_title` by itself is joined only if the next leaves names blank or repeated.
    """
    below = rows[top + 2 : top + _ROWS_COMPARED]
    if top < 0 or not any(map(_filled, below)) or _filled(rows[top]) < 2:
        return None
    pairs = [(a.strip(), b.strip()) for a, b in zip_longest(*rows[top : top + 2], fillvalue="")]
    names, spanned, heading = [], [], ""
    for at, (upper, lower) in enumerate(pairs):
        if heading and lower and upper in ("", heading):
            spanned.append(at)
        else:
            heading = upper
        names.append(" ".join(dict.fromkeys(filter(None, [heading, lower]))))
        heading = heading if lower else ""
    if not spanned:
        return None
    lowers = [lower for upper, lower in pairs if upper or lower]
    if is_title:
        return names if len(set(lowers) - {""}) < len(lowers) else None
    body = zip_longest(*filter(_filled, below), fillvalue="")
    columns = [[cell.strip() for cell in cells] for cells in body]
    return names if _are_subheadings(pairs, columns, spanned) else None


def _are_subheadings(pairs: list[tuple[str, str]], columns: list[Row], spanned: list[int]) -> bool:
    """Whether the second of each column's pair of cells is a name, rather than its first value.

    None is like a value, and either the spanned columns hold numbers or a full column has a gap.
    """
    has_gap, is_over_numbers = False, True
    for at, ((upper, lower), cells) in enumerate(zip(pairs, columns, strict=False)):
        if _NUMBER.fullmatch(lower) and not _YEAR.fullmatch(lower):
            return False
        if lower and lower in cells:
            return False
        has_gap |= bool(upper) and not lower and all(cells)
        if at in spanned:
            numbers = sum(1 for cell in cells if _NUMBER.fullmatch(cell))
            is_over_numbers &= 2 * numbers > _filled(cells) and not _NUMBER.fullmatch(lower)
    return has_gap or is_over_numbers


def _notes(rows: Sequence[Row], index: int, name: str) -> list[str]:
    has_title, took = any(map(_filled, rows[:index])), f"took row {index + 1} as the header"
    if len(rows[index]) > 2 and 2 * _filled(rows[index]) <= len(rows[index]):
        return [f"{took}, though it leaves many columns unnamed (`header_row`)"]
    if not _looks_like_data(rows, index):
        return [f"{took} (`header_row`)"] if has_title else []
    if has_title:
        raise LowliftError(
            f"{name}: row {index + 1} looks like data, and no row above it names every column; "
            "give `header_row`, `no_header` or `delimiter`"
        )
    return [f"{took}, though it looks like data (`no_header`)"]
