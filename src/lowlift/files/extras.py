"""Libraries that are installed only on request."""

from importlib import import_module
from typing import Any

from lowlift.errors import LowliftError


def import_extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise LowliftError(f"this needs {module}: pip install 'lowlift[{extra}]'") from None
