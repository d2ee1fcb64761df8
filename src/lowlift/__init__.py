"""Find and repair wrong cells in a table, with no rules and no labels."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lowlift.errors import LowliftError, MemoryLimitError
from lowlift.options import Pruning

if TYPE_CHECKING:
    from lowlift.api.mine import Itemset, MineResult, almost_forbidden, mine, sweep
    from lowlift.api.repair import Candidate, RepairResult, repair
    from lowlift.api.scan import CleanResult, ScanResult, clean, scan

# Loaded on first use, so that importing the package loads neither Numba nor Polars.
_MODULES = {
    "mine": ("Itemset", "MineResult", "almost_forbidden", "mine", "sweep"),
    "repair": ("Candidate", "RepairResult", "repair"),
    "scan": ("CleanResult", "ScanResult", "clean", "scan"),
}

__all__ = [
    "Candidate",
    "CleanResult",
    "Itemset",
    "LowliftError",
    "MemoryLimitError",
    "MineResult",
    "Pruning",
    "RepairResult",
    "ScanResult",
    "almost_forbidden",
    "clean",
    "example",
    "mine",
    "repair",
    "scan",
    "sweep",
]


def example() -> Path:
    """The path of the example table: Adult, from the UCI Machine Learning Repository."""
    return Path(__file__).parent / "examples" / "adult.csv.gz"


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"lowlift.api.{module}"), name)
    raise AttributeError(f"module 'lowlift' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
