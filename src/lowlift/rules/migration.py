"""Bringing a rules file of format version 1 or 2 into the present form."""

from typing import Any

from lowlift.errors import LowliftError
from lowlift.steps import FIXES

# For each old list: the list that now has its entries, and the tag that they get there.
_OLD_LISTS: dict[str, tuple[str, dict[str, str]]] = {
    "columns": ("columns", {}),
    "renames": ("fixes", {"do": "rename"}),
    "steps": ("fixes", {}),
    "rejected": ("rejected", {}),
    "dependencies": ("constraints", {"rule": "dependency"}),
    "relations": ("constraints", {"rule": "relation"}),
    "ranges": ("constraints", {"rule": "range"}),
    "patterns": ("constraints", {"rule": "pattern"}),
    "forbidden": ("constraints", {"rule": "forbidden"}),
}

type Origins = dict[tuple[str, int], tuple[str, int]]
"""For the list and index of each entry, those that it had in the file."""


def migrated(old: dict[str, Any]) -> tuple[dict[str, Any], Origins]:
    """Return the new document, and where its entries came from, for error messages."""
    given, origins = _without_nulls(old), {}
    for name in sorted({"constraints", "fixes"} & given.keys()):
        raise LowliftError(f"{name!r} needs format version 3")
    if "columns" not in given:
        raise LowliftError("the file has no 'columns'")
    new = {name: part for name, part in given.items() if name not in _OLD_LISTS}
    for source in [name for name in _OLD_LISTS if name in given]:
        if not isinstance(given[source], list):
            raise LowliftError(f"{source!r} must be a list")
        name, tag = _OLD_LISTS[source]
        entries = new.setdefault(name, [])
        for at, entry in enumerate(given[source]):
            origins[name, len(entries)] = source, at
            if isinstance(entry, dict):
                entry = _without_nulls(entry) | tag
                entry = _with_own_arguments(entry) if source == "steps" else entry
            entries.append(entry)
    return new, origins


def _without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: part for name, part in fields.items() if part is not None}


def _with_own_arguments(step: dict[str, Any]) -> dict[str, Any]:
    """In version 2, every step could have the same three arguments, and needed none."""
    for kind in FIXES:
        if kind.__struct_config__.tag == step.get("do"):
            unused = {"from", "to", "beside"} - set(kind.__struct_encode_fields__)
            complete = {"from": "", "to": ""} | step
            return {name: part for name, part in complete.items() if name not in unused}
    return step
