"""A step as plain data: as a findings table holds it, and as a person may abbreviate it."""

from collections.abc import Iterator, Sequence
from typing import Any, Union

import msgspec
from msgspec.structs import fields

from lowlift.errors import LowliftError
from lowlift.phrases import shown
from lowlift.steps import FIXES, STEPS, Step
from lowlift.steps.step import Texts

_SINGULAR_AND_PLURAL = {"column": "columns", "columns": "column"}


def step_text(step: Step | Sequence[Step]) -> str:
    """Steps that go together are a list."""
    step = step[0] if isinstance(step, Sequence) and len(step) == 1 else step
    return msgspec.json.encode(step, enc_hook=dict).decode()


def parse_steps(text: str) -> list[Step]:
    any_step: Any = Union[*FIXES, *STEPS]
    try:
        parsed = msgspec.json.decode(text, type=any_step | list[any_step])
        return parsed if isinstance(parsed, list) else [parsed]
    except msgspec.MsgspecError as error:
        raise LowliftError(f"{shown(text)} is no step: {error}") from None


def kind_of(entry: object) -> type[Step] | None:
    action = entry.get("do") if isinstance(entry, dict) else None
    return next((one for one in (*FIXES, *STEPS) if one.__struct_config__.tag == action), None)


def written_out(entry: Any) -> Iterator[Any]:
    """Yield the steps that an entry of a file stands for, in full.

    A person may give one text for a list, a number for a text, and several columns for one.
    """
    if not (kind := kind_of(entry)):
        yield entry
        return
    types = {one.encode_name: one.type for one in fields(kind)}
    full: dict[str, Any] = {}
    for given, value in entry.items():
        other = _SINGULAR_AND_PLURAL.get(given)
        name = other if other in types and other not in entry else given
        is_listing = types.get(name) is Texts or name == "column"
        if is_listing:
            full[name] = list(map(_as_text, value if isinstance(value, list) else [value]))
        else:
            full[name] = _as_text(value) if types.get(name) is str else value
    if "column" in types and full.get("column"):
        yield from (full | {"column": column} for column in full["column"])
    else:
        yield full


def _as_text(value: object) -> object:
    return str(value) if type(value) is int else value
