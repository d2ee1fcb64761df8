"""What the user may decide for a scan."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, NamedTuple, get_args

from lowlift.errors import LowliftError
from lowlift.evidence.knowledge import Knowledge
from lowlift.mining import parse_tau
from lowlift.options import DEFAULT_MIN_CONFIDENCE, Effect, EvidenceName, FixName, Tau


class ContextLimits(NamedTuple):
    """In a table of over `most_cells`, contexts are counted in a sample of `sampled_rows`."""

    most_cells: int = 3_000_000
    sampled_rows: int = 40_000


@dataclass(frozen=True)
class Settings:
    tau: Tau | None = None
    key: str | None = None
    source: str | None = None
    ignore: Sequence[str] = ()
    protect: Sequence[str] = ()
    bins: Mapping[str, int | Sequence[float | str]] = frozendict()
    missing: Sequence[str] | None = None
    evidence: Sequence[EvidenceName] = get_args(EvidenceName)
    fix: Sequence[FixName] = ()
    min_confidence: float = DEFAULT_MIN_CONFIDENCE
    knowledge: Knowledge = field(default_factory=Knowledge)
    context_limits: ContextLimits = field(default_factory=ContextLimits)

    def __post_init__(self) -> None:
        for name in ("ignore", "protect", "missing", "evidence", "fix"):
            if isinstance(lone := getattr(self, name), str):
                object.__setattr__(self, name, [lone])
        if self.tau is not None:
            parse_tau(self.tau)
        if not 0 <= self.min_confidence <= 1:
            raise LowliftError(f"the confidence must be from 0 to 1, not {self.min_confidence}")
        _require_among("evidence", self.evidence, get_args(EvidenceName))
        _require_among("fix", self.fix, get_args(FixName))
        object.__setattr__(self, "bins", {name: _plain(bins) for name, bins in self.bins.items()})
        for name, bins in self.bins.items():
            if isinstance(bins, int) and not 0 <= bins <= 1000:
                raise LowliftError(f"{name!r} can have from 0 to 1,000 bins, not {bins}")

    @property
    def applied_effects(self) -> list[Effect]:
        """The effects whose confident findings are accepted."""
        return [one for one in get_args(Effect) if {one, "all"} & {"respell", *self.fix}]


def _require_among(option: str, given: Sequence[str], allowed: Sequence[str]) -> None:
    if unknown := set(given) - set(allowed):
        raise LowliftError(f"{option} must be among {', '.join(allowed)}, not {min(unknown)!r}")


def _plain(bins: Any) -> int | list[float | str]:
    """Convert a column's `bins`, which may be of NumPy's types, to an int or a list of edges."""
    if isinstance(bins, Integral):
        return int(bins)
    if isinstance(bins, str) or not isinstance(bins, Iterable):
        raise LowliftError(f"bins must be a whole number or a list of edges, not {bins!r}")
    return list(bins)
