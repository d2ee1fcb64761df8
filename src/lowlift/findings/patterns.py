"""What findings with a common cause share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from lowlift.mining import Itemsets
from lowlift.phrases import describe_itemset
from lowlift.steps import Fix
from lowlift.table.dataset import Dataset
from lowlift.text.rewritings import Rewriting

Scope = Literal["cell", "row", "cluster", "step"]


@dataclass(frozen=True, eq=False)
class Pattern:
    """One thing that is odd about the table. It may give rise to many findings.

    Attributes
    ----------
    kind : str
        The kind of evidence, such as spelling or group.
    text : str
        The pattern in words.
    columns : tuple of str
        The columns that it involves.
    items : mapping of str to str
        The odd values by column, if the pattern is about particular values.
    seen, expected : int and float, or None
        The rows that hold those values, and the rows that were expected to.
    scope : str
        What each finding is about: a cell, a whole row, or a cluster of values that are one thing.
    steps : tuple of Fix
        The steps that would mend all its findings, if their values alone decide the changes.
    rewriting : str or None
        If its suggestions respell their values, what the two texts differ in, such as letter case.
    """

    kind: str
    text: str
    columns: tuple[str, ...]
    items: Mapping[str, str] = frozendict()
    seen: int | None = None
    expected: float | None = None
    scope: Scope = "cell"
    steps: tuple[Fix, ...] = ()
    rewriting: Rewriting | None = None


def patterns_of(dataset: Dataset, itemsets: Itemsets) -> list[Pattern]:
    counts = itemsets.support.tolist(), (itemsets.product / dataset.height).tolist()
    return [
        Pattern(
            "combination",
            describe_itemset(items, seen, expected),
            tuple(items),
            items,
            seen,
            expected,
        )
        for items, seen, expected in zip(dataset.named(itemsets.items), *counts, strict=True)
    ]
