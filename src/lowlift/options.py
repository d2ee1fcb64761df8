"""The types of the public functions' options. The command line loads this for its help."""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, NamedTuple, TypedDict

DEFAULT_MIN_CONFIDENCE = 0.7
DEFAULT_EXAMPLES = 20
WORTH_A_LOOK = 0.3  # Findings with less confidence are kept out of the way.
DEFAULT_TAUS = ("0.001", "0.002", "0.005", "0.01", "0.02", "0.05", "0.1")

Tau = float | str | Decimal | Fraction
SimilarityName = Literal["lin", "overlap", "occurrence"]
SafetyName = Literal["exact", "paper"]
EvidenceName = Literal[
    "combination",
    "spelling",
    "group",
    "format",
    "sentinel",
    "text",
    "duplicate",
    "name",
    "outlier",
    "relation",
    "junk",
    "misplaced",
]
Effect = Literal["respell", "fill", "replace"]
FixName = Literal["respell", "fill", "replace", "all"]
ExampleName = Literal["adult", "rodents"]
MeasureName = Literal["lift", "independence", "confidence"]

Progress = Callable[[str, int, int], None]
"""Called with the name of a stage, the steps done, and the steps that it has."""


class Pruning(NamedTuple):
    """A switch for each pruning rule. None of them changes the result."""

    min_support: bool = True
    support_diff: bool = True
    lift_denominator: bool = True
    frequency_bound: bool = False
    split_bound: bool = True


class ReadOptions(TypedDict, total=False):
    """How to read a file, where the guess is wrong."""

    encoding: str | None
    delimiter: str | None
    header_row: int | None
    no_header: bool
    sheet: str | None
    table: str | None
    query: str | None


class RunOptions(ReadOptions, total=False):
    """How to read a table, and what the work on it may use."""

    threads: int | None
    memory_limit: int | str | None
    progress: Progress | None
    client: Any


class ScanOptions(RunOptions, total=False):
    """What a scan would otherwise decide for itself."""

    tau: Tau | None
    key: str | None
    source: str | None
    fix: FixName | Sequence[FixName] | None
    ignore: Sequence[str] | None
    protect: Sequence[str] | None
    bins: Mapping[str, int | Sequence[float | str]] | None
    missing: Sequence[str] | None
    evidence: Sequence[EvidenceName] | None
    min_confidence: float | None
    rules: Any  # a rules file's path, or `Rules`
    decisions: Any  # reviewed findings, as a path or a dataframe
    examples: Any  # corrected rows, as a path or a dataframe
