"""Writing a rules file: JSON with one column or rule on each line, for people to edit."""

import json
from collections.abc import Mapping
from functools import partial
from typing import Any

import msgspec

from lowlift.files import atomic_output
from lowlift.files.outputs import PathName
from lowlift.files.permissions import Readers
from lowlift.rules.model import RuleSet
from lowlift.rules.schema import as_document

_on_one_line = partial(json.dumps, ensure_ascii=False)


def write_rules(rules: RuleSet, path: PathName, readers: Readers) -> None:
    document = msgspec.to_builtins(as_document(rules), enc_hook=_plain)
    fields = ",\n".join(f'  "{name}": {_laid_out(part)}' for name, part in document.items())
    with atomic_output(path, readers) as temporary:
        temporary.write_text("{\n" + fields + "\n}\n", encoding="utf-8")


def _plain(part: Any) -> object:
    """What a program may put in rules, and JSON lacks: any mapping, and NumPy's numbers."""
    return dict(part) if isinstance(part, Mapping) else part.item()


def _laid_out(part: object) -> str:
    if not (isinstance(part, list | tuple) and part):
        return _on_one_line(part)
    return "[\n" + ",\n".join(f"    {_on_one_line(entry)}" for entry in part) + "\n  ]"
