"""Writing a rules file: JSON with one column or rule on each line, for people to edit."""

import json
from functools import partial
from typing import Any

from lowlift.constraints.relation import Relation
from lowlift.domains.profiles import Profile
from lowlift.files import atomic_output
from lowlift.files.outputs import PathName
from lowlift.files.permissions import Readers
from lowlift.rules.limits import CodePattern, Range
from lowlift.rules.model import RuleSet
from lowlift.rules.stored_lessons import as_entries

FORMAT, VERSION = "lowlift-rules", 2

_on_one_line = partial(json.dumps, ensure_ascii=False)


def write_rules(rules: RuleSet, path: PathName, readers: Readers) -> None:
    document = {
        "format": FORMAT,
        "version": VERSION,
        "key": rules.key,
        "impossible": [dict(items) for items in rules.impossible],
        "legitimate": [dict(items) for items in rules.legitimate],
        **as_entries(rules.lessons),
        "columns": [_column(profile, rules) for profile in rules.columns.values()],
        "dependencies": [
            {"determinant": determinant, "dependent": dependent}
            for determinant, dependent in rules.dependencies
        ],
        "relations": [_relation(one) for one in rules.limits if isinstance(one, Relation)],
        "ranges": [_range(one, rules) for one in rules.limits if isinstance(one, Range)],
        "patterns": [one._asdict() for one in rules.limits if isinstance(one, CodePattern)],
        "forbidden": [rule._asdict() | {"items": dict(rule.items)} for rule in rules.forbidden],
    }
    fields = ",\n".join(f'  "{name}": {_laid_out(part)}' for name, part in document.items())
    with atomic_output(path, readers) as temporary:
        temporary.write_text("{\n" + fields + "\n}\n", encoding="utf-8")


def _laid_out(part: object) -> str:
    if not (isinstance(part, list) and part):
        return _on_one_line(part)
    return "[\n" + ",\n".join(f"    {_on_one_line(entry)}" for entry in part) + "\n  ]"


def _column(profile: Profile, rules: RuleSet) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": profile.name, "role": profile.role}
    entry["missing"] = profile.missing
    if profile.notation:
        entry["notation"] = profile.notation
    if profile.is_binned:
        entry["edges"] = [_quantity(edge, profile) for edge in profile.edges]
        entry["exact"] = [_quantity(edge, profile) for edge in profile.exact]
    if profile.name in rules.values:
        entry["values"] = list(rules.values[profile.name])
    return entry


def _relation(relation: Relation) -> dict[str, Any]:
    entry: dict[str, Any] = {"kind": relation.kind, "columns": relation.columns}
    if any(relation.rounding):
        entry["rounding"] = relation.rounding
    if relation.factor != 1:
        entry["factor"] = relation.factor
    return entry


def _range(limit: Range, rules: RuleSet) -> dict[str, Any]:
    bounds = {"low": limit.low, "high": limit.high}
    profile = rules.columns[limit.column]
    spelled = {side: _quantity(one, profile) for side, one in bounds.items() if one is not None}
    return {"column": limit.column, **spelled}


def _quantity(edge: float, profile: Profile) -> float | str:
    return profile.domain.stored(edge)
