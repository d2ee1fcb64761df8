"""One line's JSON object, in which members can change while all else keeps its bytes."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

_DECODER = json.JSONDecoder(parse_float=str, parse_int=str)  # Only their ends matter here.
_BEFORE_KEY, _BEFORE_VALUE = re.compile(r"\s*,?\s*(?=\")"), re.compile(r"\s*:\s*")


@dataclass(slots=True)
class _Member:
    name: str
    lead: str  # the comma and spaces before its key
    key: str
    colon: str
    value: str


class ObjectLine:
    """New members are spaced like the line's own or, if it has too few, like the `model`'s."""

    def __init__(self, line: str, model: ObjectLine | None = None) -> None:
        self._line, self._members = line, list[_Member]()
        stop = line.index("{") + 1
        self._start = line[:stop]
        while before := _BEFORE_KEY.match(line, stop):
            name, after = _DECODER.raw_decode(line, before.end())
            colon = _BEFORE_VALUE.match(line, after)
            assert colon  # The line was read as JSON before.
            _, stop = _DECODER.raw_decode(line, colon.end())
            key, value = line[before.end() : after], line[colon.end() : stop]
            self._members.append(_Member(name, before[0], key, colon[0], value))
        self._rest, self.end = line[stop:], line[len(line.rstrip("\r\n")) :]
        members = self._members or (model._members if model else [])
        self._first_lead, self._colon = (
            (members[0].lead, members[0].colon) if members else ("", ":")
        )
        members = members if len(members) > 1 or not model else model._members
        self._comma = members[1].lead if len(members) > 1 else "," + " " * (self._colon[-1] == " ")

    def spelling(self, name: str) -> str | None:
        return next((one.value for one in reversed(self._members) if one.name == name), None)

    def rename(self, names: Mapping[str, str | None]) -> None:
        """Give some members other names, and remove those whose new name is None."""
        self._members = [one for one in self._members if names.get(one.name, "") is not None]
        for member in self._members:
            if (name := names.get(member.name)) is not None:
                member.name, member.key = name, json_string(name, self._line)

    def set(self, names: list[str], at: int, value: str | None) -> None:
        """Give `names[at]` a value, or remove it. If new, it follows the names before it."""
        own = [one for one in self._members if one.name == names[at]]
        if value is None:
            self.rename({names[at]: None})
        elif own:
            own[-1].value = value
        else:
            earlier = set(names[:at])
            places = (place for place, one in enumerate(self._members, 1) if one.name in earlier)
            key = json_string(names[at], self._line)
            member = _Member(names[at], self._comma, key, self._colon, value)
            self._members.insert(max(places, default=0), member)

    def text(self) -> str:
        parts = [self._start]
        for place, one in enumerate(self._members):
            comma = one.lead if "," in one.lead else self._comma
            parts += comma if place else self._first_lead, one.key, one.colon, one.value
        return "".join(parts) + self._rest


def json_string(text: str, like: str) -> str:
    """Write a text with the optional escapes that the JSON in `like` has."""
    string = json.dumps(text, ensure_ascii="\\u" in like)
    return string.replace("/", "\\/") if "\\/" in like else string
