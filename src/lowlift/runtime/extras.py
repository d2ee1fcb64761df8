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
