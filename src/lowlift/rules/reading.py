"""Reading a rules file, and refusing one that is damaged, mistyped or from a later release."""

import json
import math
import re
from pathlib import Path
from typing import Any, Union

import msgspec

from lowlift.constraints import CONSTRAINTS
from lowlift.domains import DOMAINS
from lowlift.errors import LowliftError
from lowlift.files.origin import Origin
from lowlift.files.outputs import PathName
from lowlift.rules.migration import Origins, migrated
from lowlift.rules.model import RuleSet
from lowlift.rules.schema import FORMAT, VERSION, Document, as_rules
from lowlift.steps import STEPS

# msgspec's messages, and the same for a person who edits the file.
_MISTAKES = {
    r"Object contains unknown field `(.*)`": r"has an unknown field '\1'",
    r"Object missing required field `(.*)`": r"has no '\1'",
    r"Expected `str.*": "must be text in quotes",
    r"Expected `object.*": "must be an object",
    r"Expected `array.*": "must be a list",
    r"Expected `int.*": "must be a whole number",
    r"Expected `float.*": "must be a number",
}


def read_rules(path: PathName) -> RuleSet:
    origin = Origin(Path(path))
    content = origin.read()
    try:
        # Unlike msgspec's parser, this one can refuse a repeated name, and reads UTF-16.
        document = json.loads(
            content, object_pairs_hook=_without_repeats, parse_float=_finite, parse_constant=_finite
        )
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
        return _rules(*(migrated(document) if version != VERSION else (document, {})))
    except LowliftError as error:
        raise LowliftError(f"{origin.name} has a mistake: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(entry := dict(pairs)) < len(pairs):
        raise ValueError(f"a name is given twice among {', '.join(map(repr, entry))}")
    return entry


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is no number")
    return number


def _rules(document: dict[str, Any], origins: Origins) -> RuleSet:
    schema = Document[Union[*STEPS], Union[*CONSTRAINTS], Union[*DOMAINS]]  # type: ignore[valid-type]
    try:
        return as_rules(msgspec.convert(document, schema))
    except msgspec.ValidationError as error:
        mistake, _, path = str(error).partition(" - at `$")
        path = path.removesuffix("`")
        raise LowliftError(_place(path, origins) + _in_words(mistake, path)) from None


def _place(path: str, origins: Origins) -> str:
    """Put a path such as .steps[0].to in words."""
    if entry := re.match(r"\.(\w+)\[(\d+)\]", path):
        name, at = origins.get((entry[1], int(entry[2])), (entry[1], int(entry[2])))
        path = f".{name}[{at}]{path[entry.end() :]}"
    words = [
        f"{field!r} in" if field else f"entry {int(index) + 1} of" if index else "a value in"
        for field, index in re.findall(r"\.(\w+)|\[(?:(\d+)|\.\.\.)\]", path)
    ]
    return " ".join(reversed(words)).removesuffix(" in") or "the file"


def _in_words(mistake: str, path: str) -> str:
    for pattern, words in _MISTAKES.items():
        if found := re.fullmatch(pattern, mistake):
            return f" {found.expand(words)}"
    tagged: dict[str, Any] = {".do": STEPS, ".rule": CONSTRAINTS, ".domain.kind": DOMAINS}
    kinds = next((kinds for field, kinds in tagged.items() if path.endswith(field)), None)
    if mistake.startswith("Invalid value") and kinds:
        tags = ", ".join(str(kind.__struct_config__.tag) for kind in kinds)
        return f" must be one of {tags}, not{mistake.removeprefix('Invalid value')}"
    return f": {mistake}"
