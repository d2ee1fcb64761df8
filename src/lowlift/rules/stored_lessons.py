"""Converting lessons (steps, renames and rejections) to and from the entries of a rules file."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import polars as pl

from lowlift.domains.masks import mask_of
from lowlift.domains.profiles import Profile
from lowlift.errors import LowliftError
from lowlift.evidence.knowledge import Lesson, Rejection, Rename
from lowlift.findings.topics import TOPICS
from lowlift.steps.text_steps import ACTIONS, CASES, NUMBER, NUMBER_STYLES, Step, outline_of

Entry = dict[str, Any]

SHAPES = {
    "steps?": [{"column": str, "do": str, "from?": str, "to?": str, "beside?": [str]}],
    "renames?": [{"column": str, "to": str, "from": [str], "where?": dict}],
    "rejected?": [{"column": str, "values?": [str], "where?": dict, "kind?": str, "with?": [str]}],
}


def as_entries(lessons: Sequence[Lesson]) -> dict[str, list[Entry]]:
    entries: dict[str, list[Entry]] = {"steps": [], "renames": [], "rejected": []}
    for one in lessons:
        if isinstance(one, Step):
            optional = {"from": one.old, "to": one.new, "beside": one.beside}
            entries["steps"].append({"column": one.column, "do": one.action, **_given(optional)})
        elif isinstance(one, Rename):
            change = {"column": one.column, "to": one.new, "from": one.olds}
            entries["renames"].append(change | _given({"where": dict(one.where)}))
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


def read_lessons(document: Entry, profile_of: Callable[[str], Profile]) -> Iterator[Lesson]:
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
        texts = entry.get("from", ""), entry.get("to", ""), tuple(entry.get("beside", ()))
        step = _checked(Step(entry["column"], entry["do"], *texts))
        if step.action == "move":
            profile_of(step.new)
        yield step
    yield from map(_rejection, document.get("rejected", []))


def _checked(step: Step) -> Step:
    if step.action not in ACTIONS:
        raise LowliftError(f"a step can do one of {', '.join(ACTIONS)}, not {step.action!r}")
    old, new = step.old, step.new
    marks = [re.sub("[^9Aa]", "", mask) for mask in (old, new)]
    needs = {
        "case": (new in CASES, f"'to' one of {', '.join(CASES)}"),
        "date": (_are_date_formats(step), "'from' and 'to' as date formats such as %Y-%m-%d"),
        "number": ({old, new} <= NUMBER_STYLES.keys(), "'from' and 'to' such as 1,234.5"),
        "layout": (
            bool(marks[0]) and old == mask_of(old) and marks[0] == marks[1],
            "'from' and 'to' as masks with the same 9, A and a",
        ),
        "keep": (
            old == NUMBER or old == outline_of(old) != "",
            "'from' as number, or such as 9:9 a",
        ),
        "cut": (bool(old), "'from'"),
        "move": (old == mask_of(old) != "", "'from' as a mask, and 'to' as a column"),
    }
    if step.action.startswith("replace"):
        is_done_once = bool(old) and step.rewritten(pl.Series([new])).is_null().all()
        needs[step.action] = (is_done_once, "a 'from' that is not a word of its 'to'")
    is_valid, fields = needs.get(step.action, (True, ""))
    if not is_valid:
        raise LowliftError(f"the step {step.action!r} for {step.column!r} needs {fields}")
    return step


def _are_date_formats(step: Step) -> bool:
    if step.action != "date" or "%" not in step.old or "%" not in step.new:
        return False
    try:
        for notation in (step.old, step.new):
            pl.Series([0], dtype=pl.Datetime("ms")).dt.strftime(notation)
        step.rewritten(pl.Series(["1"]))
    except pl.exceptions.PolarsError:
        return False
    return True


def _rejection(entry: Entry) -> Rejection:
    name, kind = entry["column"], entry.get("kind")
    if not entry.get("values") and (not kind or entry.get("where")):
        raise LowliftError(f"a rejection for {name!r} needs 'values', or a 'kind' with no 'where'")
    if kind and kind not in TOPICS:
        raise LowliftError(f"a rejected kind must be one of {', '.join(TOPICS)}, not {kind!r}")
    values, others = tuple(entry.get("values", ())), tuple(entry.get("with", ()))
    return Rejection(name, values, entry.get("where", {}), kind, others)
