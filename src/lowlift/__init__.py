"""Find and repair wrong cells in a table, with no rules and no labels."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from lowlift.errors import LowliftError, MemoryLimitError
from lowlift.options import Example, ExampleName, Pruning
from lowlift.runtime import forking as _forking  # noqa: F401  It must be loaded to notice a fork.
from lowlift.signatures import documented

if TYPE_CHECKING:
    from lowlift.api.apply import ApplyResult, apply
    from lowlift.api.check import CheckResult, check
    from lowlift.api.clean import CleanResult, clean
    from lowlift.api.export import Exported, export
    from lowlift.api.mine import Itemset, MineResult, almost_forbidden, mine
    from lowlift.api.repair import Candidate, RepairResult, repair
    from lowlift.api.review import ReviewResult, review
    from lowlift.api.sample import SampleResult, sample
    from lowlift.api.scan import ScanResult, scan
    from lowlift.api.sweep import sweep
    from lowlift.columns.profiles import Profile, Role
    from lowlift.columns.relations import Relation
    from lowlift.columns.steps import Step
    from lowlift.detection.candidates import Pattern
    from lowlift.detection.knowledge import Rejection, Rename
    from lowlift.rules import Forbidden, Rules
    from lowlift.rules.limits import CodePattern, Range

# Loaded on first use, so that importing the package loads neither Numba nor Polars.
_MODULES = {
    "api.apply": ("ApplyResult", "apply"),
    "api.check": ("CheckResult", "check"),
    "api.clean": ("CleanResult", "clean"),
    "api.export": ("Exported", "export"),
    "api.mine": ("Itemset", "MineResult", "almost_forbidden", "mine"),
    "api.repair": ("Candidate", "RepairResult", "repair"),
    "api.review": ("ReviewResult", "review"),
    "api.sample": ("SampleResult", "sample"),
    "api.scan": ("ScanResult", "scan"),
    "api.sweep": ("sweep",),
    "rules": ("Forbidden", "Rules"),
    "columns.profiles": ("Profile", "Role"),
    "columns.relations": ("Relation",),
    "columns.steps": ("Step",),
    "detection.candidates": ("Pattern",),
    "detection.knowledge": ("Rejection", "Rename"),
    "rules.limits": ("CodePattern", "Range"),
}

__all__ = [
    "ApplyResult",
    "Candidate",
    "CheckResult",
    "CleanResult",
    "CodePattern",
    "Exported",
    "Forbidden",
    "Itemset",
    "LowliftError",
    "MemoryLimitError",
    "MineResult",
    "Pattern",
    "Profile",
    "Pruning",
    "Range",
    "Rejection",
    "Relation",
    "Rename",
    "RepairResult",
    "ReviewResult",
    "Role",
    "Rules",
    "SampleResult",
    "ScanResult",
    "Step",
    "almost_forbidden",
    "apply",
    "check",
    "clean",
    "example",
    "export",
    "mine",
    "repair",
    "review",
    "sample",
    "scan",
    "sweep",
]


@documented
def example(name: Example = "adult") -> Path:
    """Give the path of an example table that comes with Lowlift.

    Returns
    -------
    Path
        A gzipped CSV file.

    Examples
    --------
    >>> lowlift.example("rodents").name
    'rodents.csv.gz'
    """
    if name not in get_args(ExampleName):
        raise LowliftError(f"the examples are {' and '.join(get_args(ExampleName))}, not {name!r}")
    return Path(__file__).parent / "examples" / f"{name}.csv.gz"


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"lowlift.{module}"), name)
    raise AttributeError(f"module 'lowlift' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
