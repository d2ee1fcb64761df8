"""The references of a scan: those that it is given, and those that its rules name."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lowlift.constraints import Reference
from lowlift.constraints.reference import UNNAMED, read_reference
from lowlift.errors import LowliftError
from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.references.pairing import Given, pair_columns
from lowlift.files import Data, open_source
from lowlift.files.addresses import Address, whole_path
from lowlift.files.outputs import is_stream


@dataclass(frozen=True)
class References:
    given: Sequence[Given]
    pairs: Mapping[str, str]

    @classmethod
    def read(cls, given: Data | Sequence[Data], pairs: Mapping[str, str] | None) -> References:
        listed = [] if given is None else given if isinstance(given, list | tuple) else [given]
        if pairs and not listed:
            raise LowliftError("`pair` needs a `reference`")
        return cls(list(map(_read, listed)), pairs or {})

    @property
    def files(self) -> list[Path | None]:
        return [Address.parse(one.file).path for one in self.given if one.file]

    def added_to(self, table: ProfiledTable) -> tuple[ProfiledTable, list[str]]:
        """The table, knowing the rows of all its references; and notices of what was paired.

        A reference that is given takes the place of the rules' own for the same columns.
        """
        known = table.settings.knowledge
        paired = pair_columns(table, self.given, self.pairs) if self.given else []
        taken = {name for one in paired for name in one.column_names}
        kept = [
            one.opened() if isinstance(one, Reference) else one
            for one in known.constraints
            if not isinstance(one, Reference) or taken.isdisjoint(one.column_names)
        ]
        settings = replace(table.settings, knowledge=replace(known, constraints=[*kept, *paired]))
        notices = [f"paired {one.describe_pairs()} (`pair`)" for one in paired]
        return replace(table, settings=settings), notices


def _read(data: Data) -> Given:
    if not isinstance(data, str | os.PathLike):
        return Given(UNNAMED, open_source(data).table)
    address, table = Address.parse(os.fspath(data)), read_reference(os.fspath(data))
    is_pipe = address.path is not None and is_stream(address.path)
    return Given(UNNAMED if is_pipe else str(address.moved(whole_path)), table)
