"""Converting lessons (steps, renames and rejections) to and from the entries of a rules file."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import msgspec

from lowlift.domains.profiles import Profile
from lowlift.errors import LowliftError
from lowlift.findings.rejections import Rejection
from lowlift.findings.topics import TOPICS
from lowlift.steps import STEPS, Rename, Step

Entry = dict[str, Any]

SHAPES = {
    "steps?": [{"column": str, "do": str, "from?": str, "to?": str, "beside?": [str]}],
    "renames?": [{"column": str, "to": str, "from": [str], "where?": dict}],
    "rejected?": [{"column": str, "values?": [str], "where?": dict, "kind?": str, "with?": [str]}],
}


def as_entries(lessons: Sequence[Step | Rejection]) -> dict[str, list[Entry]]:
    entries: dict[str, list[Entry]] = {"steps": [], "renames": [], "rejected": []}
    for one in lessons:
        if isinstance(one, Rename):
            change = {"column": one.column, "to": one.new, "from": one.olds}
            entries["renames"].append(change | _given({"where": dict(one.where)}))
        elif isinstance(one, Step):
            entries["steps"].append({"column": one.column, **msgspec.to_builtins(one)})
        else:
            about = {
                "values": one.values,
                "where": dict(one.where),
                "kind": one.kind,
                "with": one.columns,
            }
            entries["rejected"].append({"column": one.column, **_given(about)})
    return entries


def _given(fields: Entry) -> Entry:
    return {name: part for name, part in fields.items() if part}


def read_lessons(
    document: Entry, profile_of: Callable[[str], Profile]
) -> Iterator[Step | Rejection]:
    for entry in (one for part in SHAPES for one in document.get(part.rstrip("?"), [])):
        where = entry.get("where", {})
        for name in [entry["column"], *where, *entry.get("with", [])]:
            profile_of(name)
        if not all(isinstance(text, str) for text in where.values()):
            raise LowliftError(
                f"the values under 'where' for {entry['column']!r} must be text in quotes"
            )
    for entry in document.get("renames", []):
        yield Rename(entry["column"], tuple(entry["from"]), entry["to"], entry.get("where", {}))
    for entry in document.get("steps", []):
        step = _step(entry)
        for name in step.other_columns:
            profile_of(name)
        yield step
    yield from map(_rejection, document.get("rejected", []))


def _step(entry: Entry) -> Step:
    kinds = {kind.__struct_config__.tag: kind for kind in STEPS if kind is not Rename}
    if (kind := kinds.get(entry["do"])) is None:
        raise LowliftError(
            f"a step can do one of {', '.join(map(str, kinds))}, not {entry['do']!r}"
        )
    given = {"from": "", "to": ""} | entry
    try:
        return msgspec.convert(
            {name: given[name] for name in kind.__struct_encode_fields__ if name in given}, kind
        )
    except msgspec.ValidationError as error:
        raise LowliftError(str(error)) from None


def _rejection(entry: Entry) -> Rejection:
    name, kind = entry["column"], entry.get("kind")
    if not entry.get("values") and (not kind or entry.get("where")):
        raise LowliftError(f"a rejection for {name!r} needs 'values', or a 'kind' with no 'where'")
    if kind and kind not in TOPICS:
        raise LowliftError(f"a rejected kind must be one of {', '.join(TOPICS)}, not {kind!r}")
    values, others = tuple(entry.get("values", ())), tuple(entry.get("with", ()))
    return Rejection(name, values, entry.get("where", {}), kind, others)
