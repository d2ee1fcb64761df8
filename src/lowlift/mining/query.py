"""What a search looks for, and how it may prune."""

from dataclasses import dataclass, field
from fractions import Fraction

from lowlift.arrays import Codes, Ints
from lowlift.errors import LowliftError
from lowlift.options import Pruning, Tau


@dataclass(frozen=True)
class Query:
    """Asks for the itemsets with lift at most `tau`, or that could get it if `slack` rows changed.

    `block` lists rows that are left out when supports are counted. If `items` are given, only the
    itemsets made of them are found.
    """

    tau: Fraction
    max_size: int | None = None
    slack: int = 0
    block: Ints | None = None
    pruning: Pruning = field(default_factory=Pruning)
    items: Codes | None = None

    def __post_init__(self) -> None:
        if self.max_size is not None and self.max_size < 2:
            raise LowliftError(f"the largest itemset size must be 2 or more, not {self.max_size}")


def parse_tau(tau: Tau) -> Fraction:
    """Take τ as the decimal that the user typed, so that ties are judged exactly."""
    try:
        exact = Fraction(str(tau).replace(",", "."))
    except ValueError, ZeroDivisionError:
        exact = None
    if exact is None or not 0 < exact < 1:
        raise LowliftError(f"tau must be a number above 0 and below 1, not {tau}")
    return exact
