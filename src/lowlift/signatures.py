"""Giving a function the keywords and the documentation that `lowlift.options` declares."""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterator
from functools import wraps
from inspect import Parameter
from typing import Annotated, Any, NamedTuple, get_args, get_origin

from lowlift.options import OVERRIDES, READING, RESEARCH, RUNNING, Option

GROUPS = (None, OVERRIDES, READING, RUNNING, RESEARCH)
_LINE_WIDTH = 88
_MODULE = re.compile(r"\b(?:[a-z_]+\.)+(?=[A-Z])")


class Declared(NamedTuple):
    """A parameter with its plain type, and its `Option` if it has one."""

    parameter: Parameter
    option: Option | None


def declared_parameters(function: Callable[..., Any]) -> list[Declared]:
    """The function's parameters, with `**options: Unpack[...]` spelt out keyword by keyword."""
    found = []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is Parameter.VAR_KEYWORD:
            keywords = map(_declared, _keywords(*get_args(parameter.annotation)))
            found += sorted(keywords, key=lambda one: GROUPS.index(one.option and one.option.group))
        else:
            found.append(_declared(parameter))
    return found


def _keywords(options: type) -> Iterator[Parameter]:
    for name, annotation in options.__annotations__.items():
        default = get_args(annotation)[1].default
        yield Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _declared(parameter: Parameter) -> Declared:
    if get_origin(parameter.annotation) is Annotated:
        plain, note, *_ = get_args(parameter.annotation)
        if isinstance(note, Option):
            return Declared(parameter.replace(annotation=plain), note)
    return Declared(parameter, None)


def documented[**Arguments, Result](
    function: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    """Show every keyword in the signature, and describe each in a section of the docstring.

    The section goes before `Returns`. A keyword that the function does not take is refused.
    """
    declared = declared_parameters(function)
    parameters = [one.replace(annotation=_TypeName(one.annotation)) for one, _ in declared]
    signature = inspect.signature(function).replace(parameters=parameters)

    @wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if unknown := kwargs.keys() - signature.parameters.keys():
            name = function.__name__
            raise TypeError(f"{name}() got an unexpected keyword argument {min(unknown)!r}")
        return function(*args, **kwargs)

    section = "\n".join(["Parameters", "----------", *map(_entry, declared)])
    summary, heading, rest = (inspect.getdoc(function) or "").partition("Returns\n---")
    call.__doc__ = f"{summary}{section}\n\n{heading}{rest}"
    call.__signature__ = signature  # type: ignore[attr-defined]
    return call


class _TypeName:
    """Prints a type as one would write it, with no modules."""

    def __init__(self, annotation: Any) -> None:
        self._annotation = annotation

    def __repr__(self) -> str:
        name = inspect.formatannotation(self._annotation)
        return _MODULE.sub("", name).replace("NoneType", "None")


def _entry(declared: Declared) -> str:
    parameter, option = declared
    assert option, f"{parameter.name} needs an Option"
    heading = f"{parameter.name} : {_TypeName(parameter.annotation)!r}"
    if parameter.default is not Parameter.empty:
        heading += f", default={parameter.default!r}"
    text = textwrap.fill(f"{option.help} {option.python}".strip(), _LINE_WIDTH)
    return f"{heading}\n{textwrap.indent(text, '    ')}"
