"""Who may read an output: nobody who may not read the inputs that it was made from."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Readers:
    """The users who may read all of some files. Their owner always may.

    `groups` has the group of each file that is closed to others, or None if to its group too.
    """

    groups: frozenset[int | None] = frozenset()

    @classmethod
    def of(cls, inputs: Iterable[object]) -> Readers:
        """Those who may read the inputs. Whatever is no path, such as a dataframe, bars nobody."""
        groups = set()
        for path in (Path(one) for one in inputs if isinstance(one, str | os.PathLike)):
            with suppress(OSError):
                for status in _statuses(path):
                    if not status.st_mode & stat.S_IROTH:
                        groups.add(status.st_gid if status.st_mode & stat.S_IRGRP else None)
        return cls(frozenset(groups))

    def restrict(self, path: Path) -> None:
        """Take away the permissions by which anyone else could reach a file or folder."""
        if self.groups:
            status = path.stat()
            kept = stat.S_IRWXU | stat.S_IRWXG * (self.groups == {status.st_gid})
            path.chmod(status.st_mode & kept)


EVERYONE, OWNER_ONLY = Readers(), Readers(frozenset([None]))


def _statuses(path: Path) -> list[os.stat_result]:
    """The status of a file, or of a folder and all in it. A pipe or terminal says nothing."""
    if str(path) == "-":
        found = [os.fstat(0)]
    else:
        found = [one.stat() for one in (path, *path.rglob("[!.]*"))]
    return [one for one in found if stat.S_ISREG(one.st_mode) or stat.S_ISDIR(one.st_mode)]
