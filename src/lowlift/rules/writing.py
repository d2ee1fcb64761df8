"""Writing a rules file: JSON or TOML with one column or rule on each line, for people to edit."""

import json
import re
from collections.abc import Mapping
from functools import partial
from typing import Any

import msgspec

from lowlift.files import atomic_output
from lowlift.files.outputs import PathName
from lowlift.files.permissions import Readers
from lowlift.rules.model import RuleSet
from lowlift.rules.schema import as_document, is_toml

_on_one_line = partial(json.dumps, ensure_ascii=False)


def write_rules(rules: RuleSet, path: PathName, readers: Readers) -> None:
    document = msgspec.to_builtins(as_document(rules), enc_hook=_plain)
    text = _as_toml(document) if is_toml(path) else _as_json(document)
    with atomic_output(path, readers) as temporary:
        temporary.write_text(text, encoding="utf-8")


def _plain(part: Any) -> object:
    """What a program may put in rules, and JSON lacks: any mapping, and NumPy's numbers."""
    return dict(part) if isinstance(part, Mapping) else part.item()


def _as_json(document: dict[str, Any]) -> str:
    fields = ",\n".join(f'  "{name}": {_laid_out(part)}' for name, part in document.items())
    return "{\n" + fields + "\n}\n"


def _as_toml(document: dict[str, Any]) -> str:
    """TOML's own writers give each field of a long entry a line, which would bury a recipe."""
    lines = []
    for name, part in document.items():
        if isinstance(part, str | int):
            lines.append(f"{name} = {_inline(part)}")
        elif part:
            lines += ["", f"{name} = [", *(f"  {_inline(entry)}," for entry in part), "]"]
    return "\n".join(lines) + "\n"


def _inline(part: object) -> str:
    if isinstance(part, dict):
        given = ((name, value) for name, value in part.items() if value is not None)
        return "{" + ", ".join(f"{_toml_key(name)} = {_inline(own)}" for name, own in given) + "}"
    if isinstance(part, list | tuple):
        if len(part) > 1 and isinstance(part[0], list | tuple):  # Pairs may be thousands.
            return "[\n" + "".join(f"    {_inline(pair)},\n" for pair in part) + "  ]"
        return f"[{', '.join(map(_inline, part))}]"
    if isinstance(part, str) and part.isprintable() and "'" not in part and {*part} & {*'"\\'}:
        return f"'{part}'"  # A formula or a pattern then needs no escapes.
    return _on_one_line(part).replace("\x7f", "\\u007f")


def _toml_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _inline(name)


def _laid_out(part: object) -> str:
    if not (isinstance(part, list | tuple) and part):
        return _on_one_line(part)
    return "[\n" + ",\n".join(f"    {_on_one_line(entry)}" for entry in part) + "\n  ]"
