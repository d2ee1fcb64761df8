"""What is known before a scan: from the input, a rules file or examples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from lowlift.constraints import Constraint, OneOf
from lowlift.constraints.implied import as_written
from lowlift.constraints.tables import Checked
from lowlift.domains.profiles import Combination, Profile
from lowlift.files.source import RaggedRows
from lowlift.findings.rejections import Rejection
from lowlift.runtime.resources import Resources
from lowlift.steps import Fix, Rename
from lowlift.table.dataset import Dataset

ANSWERS = pl.Schema(
    {
        "row": pl.Int64,
        "column": pl.Int64,
        "value": pl.String,
        "truth": pl.String,
        # An "example", a person's "decision", or "assumed": what a review left as it was.
        "origin": pl.String,
    }
)
"""An *answer* says what one cell, given by position, should hold."""


@dataclass(frozen=True)
class Knowledge:
    """Everything that a scan is told in advance about its table."""

    profiles: Mapping[str, Profile] = frozendict()  # by column name
    impossible: Sequence[Combination] = ()  # combinations that are always errors
    legitimate: Sequence[Combination] = ()  # combinations that are correct, however rare
    # The labels of each mined column in the table that the rules came from.
    values: Mapping[str, Sequence[str]] = frozendict()
    steps: Sequence[Fix] = ()  # saved, or shown by examples
    rejections: Sequence[Rejection] = ()
    constraints: Sequence[Constraint] = ()  # all that `check` would test
    stated: Sequence[
        Constraint
    ] = ()  # those that a person wrote, but for references and `impossible`
    ragged_rows: RaggedRows = field(default_factory=RaggedRows)
    answers: pl.DataFrame = field(default_factory=ANSWERS.to_frame)  # those of examples

    def constraints_on(self, names: set[str]) -> list[Constraint]:
        """The constraints that need no other columns than these."""
        return [one for one in self.constraints if names.issuperset(one.column_names)]

    def checked(self, dataset: Dataset, resources: Resources) -> Checked:
        """A table as the constraints read it."""
        return Checked(dataset, as_written(self.profiles, dataset), resources)

    @cached_property
    def legitimate_values(self) -> dict[str, set[str]]:
        """By column, the values that are right as they are spelt."""
        pairs = [pair for one in self.legitimate if len(one) == 1 for pair in one.items()]
        pairs += [(one.column, one.new) for one in self.steps if isinstance(one, Rename)]
        listing = (one for one in self.stated if isinstance(one, OneOf))
        pairs += [(one.column, text) for one in listing for text in one.texts]
        values: dict[str, set[str]] = {}
        for name, value in pairs:
            values.setdefault(name, set()).add(value)
        return values


def given(answers: pl.DataFrame) -> pl.DataFrame:
    """The answers that a person gave."""
    return answers.filter(pl.col("origin") != "assumed")
