"""Users' text within SQL, where it stays text."""

import json
import re
from collections.abc import Mapping
from string.templatelib import Template

from lowlift.errors import LowliftError


def sql(template: Template) -> str:
    """Fill in a template. `{text}` is quoted as a text, and `{text:name}` as a name.

    Only `{text:sql}` is taken as it is. Several texts become a list with commas.
    """
    parts = []
    for part in template:
        if isinstance(part, str):
            parts.append(part)
        else:
            texts = [part.value] if isinstance(part.value, str) else part.value
            parts.append(", ".join(map(_QUOTINGS[part.format_spec], texts)))
    return "".join(parts)


def literal(text: str, spelt_out: Mapping[str, str] = frozendict()) -> str:
    """Quote a text. `spelt_out` gives SQL for each character that must not stand in the quotes.

    Those are put in by `replace`, since a chain of || would pass SQLite's limit on depth.
    """
    tag = "<#"
    while tag in text:
        tag += "#"
    marks = {one: f"{tag}{ord(one)}>" for one in spelt_out if one in text}
    quoted = _quoted(text.translate(str.maketrans(marks)), "'")
    for character, mark in marks.items():
        quoted = f"replace({quoted}, '{mark}', {spelt_out[character]})"
    return quoted


def with_latin1_escaped(query: str) -> str:
    """Spell in ASCII each text of a query that has accents, and that LATIN1 can hold.

    psql sends a script as if it were in the database's encoding, so that in a LATIN1 database é
    would be read as two characters. JSON has the one escape that all three databases know.
    """

    def spelt(quoted: re.Match[str]) -> str:
        text = (quoted["text"] or "").replace("''", "'")
        if text.isascii() or max(text) > "\xff":
            return quoted[0]
        return sql(t"(json({json.dumps([text])}) ->> 0)")

    return re.sub("\"[^\"]*\"|'(?P<text>(?:[^']|'')*)'", spelt, query)


def identifier(name: str) -> str:
    return _quoted(name, '"')


def _portable_literal(text: str) -> str:
    # PostgreSQL takes a backslash for an escape if standard_conforming_strings is off.
    return literal(text, {"\\": r"substr('\\', 1, 1)"})


def _quoted(text: str, mark: str) -> str:
    if "\0" in text:
        raise LowliftError(f"SQL cannot hold the text {text!r}")
    return mark + text.replace(mark, mark * 2) + mark


_QUOTINGS = frozendict({"": _portable_literal, "name": identifier, "sql": str})
