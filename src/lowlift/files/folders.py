"""Which files of a folder are the parts of its table, and what their paths say of their rows."""

import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from lowlift.errors import LowliftError

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
# Signs of table formats in which a transaction log says which files still count.
_LOGGED_TABLES = {
    "_delta_log": "a Delta Lake table",
    ".hoodie": "a Hudi table",
    "metadata/*.metadata.json": "an Iceberg table",
    "_spark_metadata": "the output of a Spark stream",
}
_NO_DATA = re.compile(
    r"(?i)(readme|licen[sc]e|notes?|schema)\b.*|.*\.(md|crc|log|ya?ml|toml|sql|py)"
)


class Part(NamedTuple):
    """One Parquet file of a folder. `within` is its path relative to that folder.

    `labels` are the values that subfolders such as year=2024 give to all its rows.
    """

    path: Path
    within: Path
    labels: dict[str, str]


def find_parts(folder: Path) -> list[Part]:
    """List a folder's Parquet files in natural order, so that part.10 comes after part.9."""
    root = folder.resolve()
    _refuse_logged(root, folder)
    parts = list(_parts_in(root, root, folder))
    if not parts:
        raise LowliftError(f"{folder} is a folder, and holds no Parquet files")
    if len({tuple(part.labels) for part in parts}) > 1:
        raise LowliftError(
            f"the files of {folder} do not all lie under the same NAME=VALUE folders"
        )
    return sorted(
        parts, key=lambda part: re.sub(r"\d+", lambda run: run[0].zfill(20), str(part.within))
    )


def _refuse_logged(root: Path, folder: Path) -> None:
    """Refuse a table with a transaction log, such as Delta Lake, or a data folder within one."""
    while True:
        for pattern, kind in _LOGGED_TABLES.items():
            if any(root.glob(pattern)):
                raise LowliftError(
                    f"{folder} is {kind}, whose files may hold deleted rows; read it with its own "
                    "library, and give Lowlift that dataframe or a Parquet copy"
                )
        if "=" not in root.name and root.name != "data":
            return
        root = root.parent


def _parts_in(place: Path, root: Path, folder: Path) -> list[Part]:
    parts = []
    for path in sorted(place.iterdir()):
        within = path.relative_to(root)
        if path.name.startswith(".") or (path.name.startswith("_") and "=" not in path.name):
            continue
        if path.is_dir() and "=" in path.name:
            parts += _parts_in(path, root, folder)
        elif path.is_dir():
            raise LowliftError(f"{folder} holds the folder {within}, which is not named NAME=VALUE")
        elif _is_parquet(path):
            parts.append(Part(path, within, labels_of(within)))
        elif path.stat().st_size and not _NO_DATA.fullmatch(path.name):
            raise LowliftError(f"{folder} holds {within}, which is no Parquet file; move it away")
    return parts


def labels_of(within: Path) -> dict[str, str]:
    pairs = (name.partition("=") for name in within.parent.parts)
    return {unquote(key): unquote(text) * (text != _HIVE_NULL) for key, _, text in pairs}


def _is_parquet(path: Path) -> bool:
    try:
        with path.open("rb") as stream:
            return stream.read(4) == b"PAR1"
    except OSError as error:
        raise LowliftError(f"cannot read {path}: {error.strerror}") from None
