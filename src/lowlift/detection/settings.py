"""What the user may decide for a scan."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import get_args

from lowlift.columns.profiles import Profile
from lowlift.errors import LowliftError
from lowlift.mining import parse_tau
from lowlift.options import DEFAULT_MIN_CONFIDENCE, EvidenceName, Tau

Combination = Mapping[str, str]
"""Labels by column name: a category's text, a bin's label, or "" for a missing value."""


@dataclass(frozen=True)
class Knowledge:
    """What is known before the scan, from a rules file."""

    profiles: Mapping[str, Profile] = field(default_factory=dict)
    impossible: Sequence[Combination] = ()
    legitimate: Sequence[Combination] = ()


@dataclass(frozen=True)
class Settings:
    tau: Tau | None = None
    key: str | None = None
    ignore: Sequence[str] = ()
    protect: Sequence[str] = ()
    bins: Mapping[str, int | Sequence[float | str]] = field(default_factory=dict)
    missing: Sequence[str] | None = None
    evidence: Sequence[EvidenceName] = get_args(EvidenceName)
    min_confidence: float = DEFAULT_MIN_CONFIDENCE
    knowledge: Knowledge = field(default_factory=Knowledge)

    def __post_init__(self) -> None:
        for name in ("ignore", "protect", "missing", "evidence"):
            if isinstance(lone := getattr(self, name), str):
                object.__setattr__(self, name, [lone])
        if self.tau is not None:
            parse_tau(self.tau)
        if not 0 <= self.min_confidence <= 1:
            raise LowliftError(f"the confidence must be from 0 to 1, not {self.min_confidence}")
        if unknown := set(self.evidence) - set(kinds := get_args(EvidenceName)):
            raise LowliftError(f"evidence must be among {', '.join(kinds)}, not {min(unknown)!r}")
        for name, bins in self.bins.items():
            if isinstance(bins, int) and not 0 <= bins <= 1000:
                raise LowliftError(f"{name!r} can have from 0 to 1,000 bins, not {bins}")
