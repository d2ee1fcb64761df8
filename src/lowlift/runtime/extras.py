"""Importing optional libraries only when needed, and shortening libraries' error messages."""

from importlib import import_module
from typing import Any

from lowlift.errors import LowliftError


def import_extra(module: str, extra: str) -> Any:
    """Import an optional dependency, or fail with the pip command that installs its `extra`."""
    try:
        return import_module(module)
    except ImportError:
        raise LowliftError(f"this needs {module}: pip install 'lowlift[{extra}]'") from None


def first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0]


class _LateModule:
    """A module that is imported when it is first used."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self._name), attribute)


pyarrow = _LateModule("pyarrow")  # Imported late, since reading a text file never needs it.
