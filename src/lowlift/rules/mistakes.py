"""msgspec's complaints about a rules file, for the person who edits it."""

import re
from typing import Any

from lowlift.constraints import CONSTRAINTS
from lowlift.domains import DOMAINS
from lowlift.findings.rejections import Rejection
from lowlift.phrases import nearest
from lowlift.rules.lines import Lines
from lowlift.rules.migration import Origins
from lowlift.rules.schema import Document, StoredColumn
from lowlift.steps import FIXES, STEPS

_MISTAKES = {
    r"Object missing required field `(.*)`": r"has no '\1'",
    r"Expected `str.*": "must be text in quotes",
    r"Expected `object.*": "must be an object",
    r"Expected `array.*": "must be a list",
    r"Expected `int.*": "must be a whole number",
    r"Expected `float.*": "must be a number",
    r"Expected `bool.*": "must be true or false",
}
# What a person likely meant by a step that lacks its 'from'.
_MEANT = {"rename": "rename column", "number": "read number", "date": "read date"}


def explain(error: str, document: dict[str, Any], origins: Origins, lines: Lines) -> str:
    """Say where a mistake is, what it is, and what may have been meant."""
    mistake, _, path = error.partition(" - at `$")
    path = path.removesuffix("`")
    name, index, inner = re.match(r"\.?(\w*)(?:\[(\d+)\])?(.*)", path).groups()  # type: ignore[union-attr]
    entry = document[name][int(index)] if index else document
    unknown = re.fullmatch(r"Object contains unknown field `(.*)`", mistake)
    if unknown:
        words = f" has an unknown field {unknown[1]!r}"
        if valid := _valid_fields(name, entry, inner):
            words += f"; the nearest is {nearest(unknown[1], valid)!r}"
    else:
        words = _in_words(mistake, name, inner, entry)
    field = inner.removeprefix(".").partition("[")[0] or (unknown[1] if unknown else "")
    if index:
        name, at = origins.get((name, int(index)), (name, int(index)))
        line, path = lines.find(name, at, field), f".{name}[{at}]{inner}"
    else:
        line = lines.find(name or field)
    return f" on line {line}" * bool(line) + f": {_place(path)}{words}"


def _kinds(name: str, inner: str) -> list[Any]:
    """The structs that may stand at a place in the file."""
    if inner.startswith(".domain"):
        return DOMAINS
    by_list: dict[str, list[Any]] = {
        "": [Document],
        "steps": [*STEPS, *FIXES],
        "fixes": FIXES,
        "constraints": CONSTRAINTS,
        "rejected": [Rejection],
        "columns": [StoredColumn],
    }
    return by_list.get(name, [])


def _valid_fields(name: str, entry: dict[str, Any], inner: str) -> list[str]:
    entry = entry.get(inner.removeprefix("."), entry)
    return [
        field
        for kind in _kinds(name, inner)
        if entry.get(kind.__struct_config__.tag_field) == kind.__struct_config__.tag
        for field in kind.__struct_encode_fields__
    ]


def _place(path: str) -> str:
    """Put a path such as .steps[0].to in words."""
    words = [
        f"{field!r} in" if field else f"entry {int(index) + 1} of" if index else "a value in"
        for field, index in re.findall(r"\.(\w[\w ]*)|\[(?:(\d+)|\.\.\.)\]", path)
    ]
    return " ".join(reversed(words)).removesuffix(" in") or "the file"


def _in_words(mistake: str, name: str, inner: str, entry: Any) -> str:
    if mistake.endswith("required field `from`") and (meant := _MEANT.get(entry.get("do"))):
        return f" has no 'from'; did you mean the step {meant!r}?"
    for pattern, words in _MISTAKES.items():
        if found := re.fullmatch(pattern, mistake):
            return f" {found.expand(words)}"
    if given := re.fullmatch(r"Invalid value '(.*)'", mistake):
        tags = [str(kind.__struct_config__.tag) for kind in _kinds(name, inner)]
        meant = nearest(given[1], tags)
        return f" must be one of {', '.join(tags)}, not {given[1]!r}; the nearest is {meant!r}"
    return f": {mistake}"
