"""The flags of a command, made from the options that the Python functions take."""

import ast
import inspect
import re
import shlex
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

from cyclopts import Group, Parameter

from lowlift.errors import LowliftError
from lowlift.options import Pruning, ScanOptions
from lowlift.signatures import GROUPS, Declared, declared_parameters

_FLAGS = {"client": ["--scheduler"], "weights": ["--weight"], "n": ["--rows", "-n"]}
_PYTHON_ONLY = {"progress"}
_MAY_START_WITH_A_HYPHEN = {"file", "findings", "missing"}
_HELP_GROUPS = {name: Group(name, sort_key=at) for at, name in enumerate(GROUPS) if name}
_KEYWORD = re.compile(r"`([a-z_]+)(?:=([^`]*))?`")


def as_command(function: Callable[..., int | None]) -> Callable[..., int | None]:
    """The function with a flag for each of its options, as Cyclopts wants it."""
    declared = declared_parameters(function)
    parameters = [_as_flag(one) for one in declared if one.parameter.name not in _PYTHON_ONLY]

    @wraps(function)
    def command(*args: Any, **given: Any) -> int | None:
        parsed = {name: parse(given[name]) for name, parse in _PARSERS.items() if name in given}
        return function(*args, **given | parsed)

    del command.__wrapped__
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {one.name: one.annotation for one in parameters}
    return command


def _as_flag(declared: Declared) -> inspect.Parameter:
    parameter, option = declared
    if option is None:
        return parameter
    flag = Parameter(
        name=_FLAGS.get(parameter.name),
        help=with_flags(f"{option.help} {option.shell}"),
        group=_HELP_GROUPS.get(option.group or "", "Parameters"),
        allow_leading_hyphen=parameter.name in _MAY_START_WITH_A_HYPHEN,
    )
    plain = option.typed_as or parameter.annotation
    # The default of a flag that needs parsing is the function's own.
    default = None if parameter.name in _PARSERS else parameter.default
    return parameter.replace(annotation=Annotated[plain, flag], default=default)


def with_flags(message: str) -> str:
    """A message names a keyword as `max_size` or `max_size=3`. Here that becomes --max-size 3."""

    def as_flag(keyword: re.Match[str]) -> str:
        name, value = keyword.groups()
        flag = _FLAGS.get(name, [f"--{name.replace('_', '-')}"])[0]
        try:
            return f"{flag} {shlex.quote(str(ast.literal_eval(value)))}" if value else flag
        except ValueError, SyntaxError:  # It is a cell's text, which has backticks too.
            return keyword[0]

    return _KEYWORD.sub(lambda one: as_flag(one) if one[1] in _NAMED else one[0], message)


def _bins(texts: list[str]) -> dict[str, int | list[float | str]]:
    bins: dict[str, int | list[float | str]] = {}
    for text in texts:
        name, _, given = text.rpartition("=")
        if not name or not given:
            raise LowliftError(f"--bins takes COLUMN=COUNT or COLUMN=EDGE,EDGE,..., not {text!r}")
        bins[name] = int(given) if given.isdecimal() else [one for one in given.split(",") if one]
    return bins


def _weights(texts: list[str]) -> dict[str, float]:
    weights = {}
    for text in texts:
        name, _, number = text.rpartition("=")
        try:
            weights[name] = float(number)
        except ValueError:
            raise LowliftError(f"--weight takes COLUMN=NUMBER, not {text!r}") from None
    return weights


def _pairs(texts: list[str]) -> dict[str, str]:
    if wrong := [text for text in texts if "=" not in text]:
        raise LowliftError(f"--pair takes COLUMN=OTHER, not {wrong[0]!r}")
    return {name: other for name, _, other in (text.rpartition("=") for text in texts)}


def _pruning(text: str) -> Pruning:
    chosen = {name.strip().replace("-", "_") for name in text.split(",")} - {"none"}
    if unknown := chosen - set(Pruning._fields):
        rules = ", ".join(Pruning._fields).replace("_", "-")
        raise LowliftError(f"there is no pruning rule {min(unknown)!r}; the rules are {rules}")
    return Pruning(*(rule in chosen for rule in Pruning._fields))


_PARSERS: dict[str, Callable[[Any], Any]] = {
    "bins": _bins,
    "evidence": lambda texts: ",".join(texts).split(","),
    "pair": _pairs,
    "pruning": _pruning,
    "weights": _weights,
}
_NAMED = {
    *ScanOptions.__annotations__,
    "on",
    "max_size",
    "top",
    "safety",
    "save_rules",
    "overwrite",
    "work",
}
"""The keywords that messages name."""
