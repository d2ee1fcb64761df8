"""Naming a whole table in one text: a file, `book.xlsx#sheet`, or a database's `URL#table`."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from lowlift.errors import LowliftError
from lowlift.files.opening import open_source
from lowlift.files.source import Source
from lowlift.urls import file_of, is_url, without_password


def whole_path(file: Path) -> Path:
    """The file keeps its own name, since a symbolic link may be pointed at a newer one."""
    return file.parent.resolve() / file.name


class Address(NamedTuple):
    place: str  # a path, or a database's URL
    part: str = ""  # a sheet, or a database's table

    @classmethod
    def parse(cls, text: str) -> Address:
        # A # may also be part of a password, or of a file's name.
        named = r"(.+)#([\w .$-]+)" if is_url(text) else r"(?i)(.+\.xls[xm])#(.+)"
        found = re.fullmatch(named, text)
        return cls(*found.groups()) if found else cls(text)

    def __str__(self) -> str:
        return f"{self.place}#{self.part}" if self.part else self.place

    @property
    def path(self) -> Path | None:
        """The file that holds the table, if any does."""
        return file_of(self.place) if is_url(self.place) else Path(self.place)

    @property
    def name(self) -> str:
        """The table's own name, or else the file's without its extensions."""
        return self.part or Path(self.place).name.partition(".")[0]

    def open(self) -> Source:
        if not is_url(self.place):
            return open_source(self.place, sheet=self.part or None)
        if not self.part:
            raise LowliftError("a database's URL must end in # and the name of a table")
        return open_source(self.place, table=self.part)

    def moved(self, move: Callable[[Path], str | Path]) -> Address:
        """The address with another path for its file."""
        if self.path is None:
            return self
        scheme = f"{self.place.partition(':')[0]}:///" if is_url(self.place) else ""
        return self._replace(place=scheme + os.fspath(move(self.path)).replace(os.sep, "/"))

    def without_password(self) -> Address:
        if not is_url(self.place):
            return self
        return self._replace(place=re.sub(r"[?&][^?&]*\*\*\*$", "", without_password(self.place)))
