"""Find and repair wrong cells in a table, with no rules and no labels."""

# Most imports are lazy, so that importing the package loads neither Numba nor Polars.

from pathlib import Path
from typing import get_args

from lowlift.errors import LowliftError, MemoryLimitError
from lowlift.options import Example, ExampleName, Pruning
from lowlift.runtime import forking as _forking  # noqa: F401  It must be loaded to notice a fork.
from lowlift.signatures import documented
lazy from lowlift.api.apply import ApplyResult, apply
lazy from lowlift.api.check import CheckResult, check
lazy from lowlift.api.clean import CleanResult, clean
lazy from lowlift.api.dedupe import DedupeResult, dedupe
lazy from lowlift.api.export import Exported, export
lazy from lowlift.api.mine import Itemset, MineResult, almost_forbidden, mine
lazy from lowlift.api.repair import Candidate, RepairResult, repair
lazy from lowlift.api.review import ReviewResult, review
lazy from lowlift.api.sample import SampleResult, sample
lazy from lowlift.api.scan import scan
lazy from lowlift.api.scan_result import ScanResult
lazy from lowlift.api.sweep import sweep
lazy from lowlift.constraints import CodePattern, Forbidden, Range, Relation
lazy from lowlift.domains import Domain
lazy from lowlift.domains.profiles import Profile, Role
lazy from lowlift.findings.patterns import Pattern
lazy from lowlift.findings.rejections import Rejection
lazy from lowlift.rules import Rules
lazy from lowlift.steps import Rename, Step

__all__ = [
    "ApplyResult",
    "Candidate",
    "CheckResult",
    "CleanResult",
    "CodePattern",
    "DedupeResult",
    "Domain",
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
    "dedupe",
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
