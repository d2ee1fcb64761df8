"""The tables on which constraints are tested."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Floats, Ints, Words
from lowlift.domains.missing import is_missing
from lowlift.domains.profiles import Profile, Role
from lowlift.domains.view import View
from lowlift.runtime.resources import Resources
from lowlift.table import Edits
from lowlift.table.dataset import Dataset
from lowlift.table.editing import edited
from lowlift.table.sampling import Hashed, hash_rows


@dataclass(frozen=True, eq=False)
class Checked:
    """A table with the profiles by which constraints read it, such as those of a rules file.

    The methods give and take an entry for each distinct value of a column, and not for each row.
    """

    dataset: Dataset
    profiles: Mapping[str, Profile]
    resources: Resources

    @cached_property
    def view(self) -> View:
        """The table with its values mapped to the profiles' categories and bins."""
        profiles = [
            self.profiles.get(name) or Profile(name, Role.IGNORED, "the rules do not have it")
            for name in self.dataset.names
        ]
        return View.of(self.dataset, profiles)

    def values(self, name: str) -> pl.Series:
        return self.dataset.values[self.dataset.position(name)]

    def counts(self, name: str) -> Ints:
        return self.dataset.counts[self.dataset.position(name)]

    def is_missing(self, name: str) -> Flags:
        return is_missing(self.values(name), self.profiles[name].missing)

    def quantities(self, name: str) -> Floats:
        """Each value as a number, or as seconds since 1970; NaN if missing or other text."""
        quantities = self.profiles[name].domain.parse(self.values(name))
        return np.where(self.is_missing(name), np.nan, quantities)

    def row_hashes(self, names: Sequence[str]) -> Words:
        """A hash of each row's trimmed texts in these columns, which is 0 if all are missing."""
        hashed: Hashed = {
            self.dataset.position(name): self.values(name).str.strip_chars().hash().to_numpy()
            * ~self.is_missing(name)
            for name in names
        }
        return np.concatenate(self.dataset.blocks.map(hash_rows, hashed))

    def rows_with(self, name: str, is_chosen: Flags) -> Ints:
        """The rows that hold one of the chosen values of a column."""
        items = np.flatnonzero(is_chosen) + self.dataset.offsets[self.dataset.position(name)]
        return self.dataset.rows_with(items.astype(np.int32))[0]


@dataclass(frozen=True, eq=False)
class Change:
    """Some edits, and the table before and after them."""

    before: Checked
    edits: Edits

    @cached_property
    def after(self) -> Checked:
        return replace(self.before, dataset=edited(self.before.dataset, self.edits))
