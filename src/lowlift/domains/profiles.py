"""How a column is read: its domain, role, missing markers and bins."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np
import polars as pl

from lowlift.arrays import Codes
from lowlift.domains import Categories, Domain
from lowlift.domains.missing import is_missing

MISSING_LABEL = ""

Combination = Mapping[str, str]
"""A set of values that occur together in a row, as a label for each column name.

A label is a category's text, a bin's label, or "" for a missing value.
"""


class Role(StrEnum):
    """How a column is mined and judged.

    Categories, numbers and dates are mined. In a key, nearly every row has its own value. A name
    column holds names, codes or free text, with too many values to mine.
    """

    CATEGORY = "category"
    NUMBER = "number"
    DATE = "date"
    KEY = "key"
    NAME = "name"
    IGNORED = "ignored"


@dataclass(frozen=True)
class Profile:
    """How one column is read.

    Attributes
    ----------
    name : str
        The column's name.
    role : Role
        How it is mined and judged.
    reason : str
        Why it has that role.
    missing : tuple of str
        The texts that stand for a missing value in it, the most common first.
    domain : Domain
        What it holds, and how it writes it.
    notation : str or None
        For numbers, the decimal mark. For dates, a format such as %Y-%m-%d.
    edges : tuple of float
        Numbers and dates are put in bins for mining. Each edge starts a bin, and one more bin holds
        all that is lower. A date is given in seconds since 1970.
    exact : tuple of float
        The edges whose bin holds that one value alone.
    """

    name: str
    role: Role
    reason: str
    missing: tuple[str, ...] = ()
    domain: Domain = field(default_factory=Categories)
    edges: tuple[float, ...] = ()
    exact: tuple[float, ...] = ()

    @property
    def is_binned(self) -> bool:
        return self.role in (Role.NUMBER, Role.DATE)

    @property
    def notation(self) -> str | None:
        return self.domain.notation

    @property
    def is_mined(self) -> bool:
        return self.is_binned or self.role is Role.CATEGORY

    @property
    def is_quantity(self) -> bool:
        """Whether the column holds numbers or dates, binned or not, rather than numeric codes."""
        return self.is_mined and self.domain.is_quantity

    def with_quantities(self, plain: Domain) -> Profile:
        """The profile, given that a constraint takes its column for such numbers or dates."""
        return self

    def with_values(self, texts: Iterable[str]) -> Profile:
        """The profile, given that a constraint names these texts as values of its column."""
        return self

    def bin_labels(self) -> list[str]:
        texts = [self.domain.spell(edge) for edge in self.edges]
        if not texts:
            return ["any"]
        inner = [
            low if edge in self.exact else f"{low} to under {high}"
            for edge, low, high in zip(self.edges, texts, texts[1:], strict=False)
        ]
        last = texts[-1] if self.edges[-1] in self.exact else f"{texts[-1]} or more"
        return [f"under {texts[0]}", *inner, last]

    def recoding(self, values: pl.Series) -> tuple[Codes, pl.Series]:
        """Map the values to categories or bins for mining: return their codes, and the labels.

        All missing markers share one blank label, which follows the categories or bins. A binned
        column has one more label after that, for text that cannot be parsed.
        """
        missing = is_missing(values, self.missing)
        if self.is_binned:
            labels = pl.Series(self.bin_labels())
            quantities = self.domain.parse(values)
            codes = np.searchsorted(self.edges, quantities, side="right")
            codes[np.isnan(quantities)] = len(labels) + 1
        else:
            labels = values.filter(~missing)
            codes = np.cumsum(~missing) - 1
        codes[missing] = len(labels)
        extra = [MISSING_LABEL, "other text"] if self.is_binned else [MISSING_LABEL]
        return codes.astype(np.int32), pl.concat([labels, pl.Series(extra)])


@dataclass(frozen=True)
class ImpliedProfile(Profile):
    """How constraints read a column that the rules do not declare. A scan decides its role."""

    has_open_notation: bool = False  # Its numbers or dates may be written in any one way.

    @property
    def stated_domain(self) -> Domain | None:
        return None if self.has_open_notation or self.domain == Categories() else self.domain

    def with_quantities(self, plain: Domain) -> Profile:
        return self if self.stated_domain else replace(self, domain=plain, has_open_notation=True)

    def with_values(self, texts: Iterable[str]) -> Profile:
        named = {text.strip().lower() for text in texts} - {MISSING_LABEL}
        return replace(self, missing=tuple(one for one in self.missing if one not in named))
