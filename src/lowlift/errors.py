"""The errors that a user can act on."""

from collections.abc import Sequence
from typing import SupportsFloat

from lowlift.urls import without_password


class LowliftError(ValueError):
    """Bad input or options: a `ValueError` whose message is one line that names the cause."""

    def __init__(self, message: str) -> None:
        super().__init__(without_password(message))


class NoRowsError(LowliftError):
    """The table is empty, but for the names in `header`."""

    def __init__(self, message: str, header: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.header = header


class MemoryLimitError(LowliftError):
    """A `LowliftError` for work that would need more memory than it may take."""

    @classmethod
    def of(
        cls, tau: SupportsFloat, limit: int, fitting_size: int = 0, fitting_tau: SupportsFloat = 0
    ) -> MemoryLimitError:
        advice = "try a lower tau or a higher `memory_limit`"
        if fitting_size > 1:
            advice = f"`max_size={fitting_size}` would fit"
        elif float(fitting_tau):
            advice = f"the first step would fit at `tau={float(fitting_tau):.3g}`"
        needs = f"needs more than the memory limit of {limit / 1e6:,.1f} MB"
        return cls(f"tau {float(tau):g} {needs}; {advice}")
