"""Keyword arguments that several public functions share."""

from typing import TypedDict


class ReadOptions(TypedDict, total=False):
    """How to read a file, where the guess is wrong."""

    encoding: str | None
    delimiter: str | None
    header_row: int | None
    no_header: bool
    sheet: str | None
