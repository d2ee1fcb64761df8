"""Reading a rules file, and refusing one that is damaged, mistyped or from a later release."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from lowlift.domains.notations import domain_from_notation
from lowlift.domains.profiles import MISSING_LABEL, Combination, Profile, Role
from lowlift.errors import LowliftError
from lowlift.files.origin import Origin
from lowlift.files.outputs import PathName
from lowlift.rules.model import Forbidden, RuleSet
from lowlift.rules.reading_limits import read_limits
from lowlift.rules.stored_lessons import SHAPES, read_lessons
from lowlift.rules.writing import FORMAT, VERSION

# The file's schema. A shape is a type, a list of one shape, or a dict of fields with their shapes.
# A "?" after a field's name makes it optional.
_COLUMN = {
    **{"name": str, "role": str, "missing?": [str], "notation?": str, "values?": [str]},
    **{"edges?": [int | float | str], "exact?": [int | float | str]},
}
_DOCUMENT = {
    **{"format": str, "version": int, "key?": str, "columns": [_COLUMN]},
    **{"impossible?": [dict], "legitimate?": [dict]},
    "dependencies?": [{"determinant": str, "dependent": str}],
    "relations?": [
        {"kind": str, "columns": [str], "rounding?": [int | float], "factor?": int | float}
    ],
    "ranges?": [{"column": str, "low?": int | float | str, "high?": int | float | str}],
    "patterns?": [{"column": str, "masks": [str]}],
    **SHAPES,
    "forbidden?": [{"items": dict, "seen?": int, "expected?": int | float}],
}
_TYPE_NAMES = {str: "text in quotes", dict: "an object", list: "a list"}


def read_rules(path: PathName) -> RuleSet:
    origin = Origin(Path(path))
    content = origin.read()
    try:
        document = json.loads(content, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise LowliftError(f"{origin.name} is damaged, or is no rules file: {error}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise LowliftError(f"{origin.name} is no rules file; a scan makes one with `save_rules`")
    if (version := document.get("version")) not in range(1, VERSION + 1):
        is_newer = isinstance(version, int) and version > VERSION
        advice = "upgrade Lowlift" if is_newer else "the file is damaged"
        versions = f"format version {version}, and this release reads up to {VERSION}"
        raise LowliftError(f"{origin.name} has {versions}; {advice}")
    try:
        return _rules(_checked(document, _DOCUMENT, "the file"))
    except LowliftError as error:
        raise LowliftError(f"{origin.name} has a mistake: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(entry := dict(pairs)) < len(pairs):
        raise ValueError(f"a name is given twice among {', '.join(map(repr, entry))}")
    return entry


def _checked(part: Any, shape: Any, place: str) -> Any:
    """Check a part of the document against its shape, and return it without its null fields.

    `place` names the part in error messages.
    """
    kind: Any = type(shape) if isinstance(shape, list | dict) else shape
    if not isinstance(part, kind) or (isinstance(part, float) and not math.isfinite(part)):
        raise LowliftError(f"{place} must be {_TYPE_NAMES.get(kind, 'a number')}")
    if isinstance(shape, list):
        return [_checked(one, shape[0], f"entry {at} of {place}") for at, one in enumerate(part, 1)]
    if not isinstance(shape, dict):
        return part
    given = {name: one for name, one in part.items() if one is not None}
    shapes = {name.removesuffix("?"): inner for name, inner in shape.items()}
    if unknown := given.keys() - shapes.keys():
        raise LowliftError(f"{place} has an unknown field {min(unknown)!r}")
    if lacking := (shape.keys() & shapes.keys()) - given.keys():
        raise LowliftError(f"{place} has no {min(lacking)!r}")
    within = "" if shape is _DOCUMENT else f" in {place}"
    return {name: _checked(one, shapes[name], f"{name!r}{within}") for name, one in given.items()}


def _rules(document: dict[str, Any]) -> RuleSet:
    columns = {entry["name"]: _profile(entry) for entry in document["columns"]}
    if len(columns) < len(document["columns"]):
        raise LowliftError("two columns have the same name")
    labels = _Labels(columns)
    pairs = [(one["determinant"], one["dependent"]) for one in document.get("dependencies", [])]
    for name in [*(name for pair in pairs for name in pair), *filter(None, [document.get("key")])]:
        labels.profile(name)
    return RuleSet(
        columns,
        {entry["name"]: entry["values"] for entry in document["columns"] if "values" in entry},
        document.get("key"),
        [labels.combination(items) for items in document.get("impossible", [])],
        [labels.combination(items, any_role=True) for items in document.get("legitimate", [])],
        pairs,
        [
            Forbidden(**entry | {"items": labels.combination(entry["items"])})
            for entry in document.get("forbidden", [])
        ],
        read_limits(document, labels.profile),
        list(read_lessons(document, labels.profile)),
    )


def _profile(entry: dict[str, Any]) -> Profile:
    name, roles = entry["name"], [role.value for role in Role]
    if entry["role"] not in roles:
        raise LowliftError(f"the role of {name!r} must be one of {', '.join(roles)}")
    role = Role(entry["role"])
    domain = domain_from_notation(name, role, entry.get("notation"))
    edges, exact = (
        tuple(sorted(set(domain.parse_bounds(name, entry.get(part, [])))))
        for part in ("edges", "exact")
    )
    missing = tuple(entry.get("missing", []))
    return Profile(name, role, "as the rules say", missing, domain, edges, exact)


class _Labels:
    """Checks that combinations name what a column can hold, since a wrong one would never fire."""

    def __init__(self, columns: Mapping[str, Profile]) -> None:
        self._columns = columns
        self._bins = {
            name: profile.recoding(pl.Series(dtype=pl.String))[1].to_list()
            for name, profile in columns.items()
            if profile.is_binned
        }

    def profile(self, name: str) -> Profile:
        if name not in self._columns:
            raise LowliftError(f"{name!r} is not among its columns")
        return self._columns[name]

    def combination(self, items: dict[str, Any], any_role: bool = False) -> Combination:
        if not items:
            raise LowliftError("a combination is empty")
        return {name: self._label(name, label, any_role) for name, label in items.items()}

    def _label(self, name: str, label: Any, any_role: bool) -> str:
        profile = self.profile(name)
        _checked(label, str, f"the value of {name!r} in a combination")
        if not (profile.is_mined or any_role):
            raise LowliftError(f'{name!r} is in a combination, so give it the role "category"')
        if label in profile.missing:
            return MISSING_LABEL
        if name in self._bins and label not in self._bins[name]:
            bins = ", ".join(map(repr, profile.bin_labels()))
            raise LowliftError(f"{name!r} has no bin {label!r}; its bins are {bins}")
        return str(label)
