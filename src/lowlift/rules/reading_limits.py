"""Reading a rules file's ranges, patterns and relations, and refusing any that could not work."""

import re
from collections.abc import Callable
from typing import Any

from lowlift.constraints.relation import Relation
from lowlift.domains.profiles import Profile
from lowlift.errors import LowliftError
from lowlift.rules.limits import CodePattern, Limit, Range
from lowlift.text.shapes import mask_of

# For each kind of relation, a regular expression for its columns' types (N for numbers, D for
# dates, T for any other text), and the same in words.
_COLUMNS = {
    "order": ("NN|DD", "two columns of numbers, or two of dates"),
    "copy": ("..", "two columns"),
    "sum": ("NN+|DN*DN*", "a total and its terms"),
    "product": ("NNN", "three columns of numbers"),
    "age": ("NDD", "an age and two dates"),
    "calendar": ("NNN?", "a day, a month and perhaps a year"),
    **dict.fromkeys(("year", "month", "day"), ("ND", "a number and a date")),
}


def read_limits(document: dict[str, Any], profile_of: Callable[[str], Profile]) -> list[Limit]:
    return [
        *(
            _relation(one, list(map(profile_of, one["columns"])))
            for one in document.get("relations", [])
        ),
        *(_range(one, profile_of(one["column"])) for one in document.get("ranges", [])),
        *(_pattern(one, profile_of(one["column"])) for one in document.get("patterns", [])),
    ]


def _relation(entry: dict[str, Any], profiles: list[Profile]) -> Relation:
    kind, rounding = entry["kind"], tuple(entry.get("rounding", ()))
    if kind not in _COLUMNS:
        raise LowliftError(f"a relation's kind must be one of {', '.join(_COLUMNS)}, not {kind!r}")
    types = "".join("D" if one.is_date else "N" if one.notation else "T" for one in profiles)
    allowed, needs = _COLUMNS[kind]
    if not re.fullmatch(allowed, types):
        raise LowliftError(f"the {kind} of {', '.join(entry['columns'])} needs {needs}")
    if len(rounding) not in (0, len(profiles)):
        raise LowliftError(f"the {kind} of {profiles[0].name!r} needs a rounding for each column")
    return Relation(kind, tuple(entry["columns"]), rounding, entry.get("factor", 1))


def _range(entry: dict[str, Any], profile: Profile) -> Range:
    if not profile.notation:
        raise LowliftError(f'{profile.name!r} has a range, so give it the role "number" or "date"')
    sides = [side for side in ("low", "high") if side in entry]
    bounds = profile.domain.parse_bounds(profile.name, [entry[side] for side in sides], "bounds")
    if not bounds or bounds != sorted(bounds):
        raise LowliftError(f"the range of {profile.name!r} needs a low or a high, in that order")
    return Range(profile.name, **dict(zip(sides, bounds, strict=True)))


def _pattern(entry: dict[str, Any], profile: Profile) -> CodePattern:
    masks = entry["masks"]
    if not masks or any(not mask or mask != mask_of(mask) for mask in masks):
        raise LowliftError(
            f"the masks of {profile.name!r} must have 9, A and a for digits and letters"
        )
    return CodePattern(profile.name, tuple(masks))
