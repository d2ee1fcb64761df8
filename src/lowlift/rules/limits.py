"""*Limits*, the rules that one row can break by itself: ranges, code patterns and relations."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Floats, Ints
from lowlift.constraints.relation import Relation, as_compared_texts, breaking_rows
from lowlift.domains.missing import is_missing
from lowlift.domains.profiles import Profile
from lowlift.phrases import shown
from lowlift.table.dataset import Dataset
from lowlift.text.shapes import fit_masks


class Range(NamedTuple):
    """The bounds within which a column's numbers or dates must lie.

    Attributes
    ----------
    column : str
        The column's name.
    low, high : float or None
        The lowest and the highest value allowed. A date is given in seconds since 1970.
    """

    column: str
    low: float | None = None
    high: float | None = None


class CodePattern(NamedTuple):
    """The shapes that a column's codes may have.

    Attributes
    ----------
    column : str
        The column's name.
    masks : tuple of str
        Each shape, with 9 for a digit, A for a capital and a for a small letter: AA-9999.
    """

    column: str
    masks: tuple[str, ...]


Limit = Range | CodePattern | Relation


def columns_of(limit: Limit) -> tuple[str, ...]:
    return limit.columns if isinstance(limit, Relation) else (limit.column,)


def describe(limit: Limit, profiles: Mapping[str, Profile]) -> tuple[str, str]:
    """Return the kind of finding, and the reason, to report for a row that breaks the limit."""
    if isinstance(limit, Relation):
        return "relation", limit.describe_breach()
    name, domain = shown(limit.column), profiles[limit.column].domain
    if isinstance(limit, CodePattern):
        return "junk", f"{name} does not have the pattern {' or '.join(map(shown, limit.masks))}"
    bounds = {"below": limit.low, "above": limit.high}
    sides = (f"{side} {domain.spell(one)}" for side, one in bounds.items() if one is not None)
    return "outlier", f"{name} is {' or '.join(sides)}"


def rows_breaking(limit: Limit, dataset: Dataset, profiles: Mapping[str, Profile]) -> Ints:
    """Return the rows that break a limit. Missing values, and text among numbers, break none."""
    columns = [
        (dataset.values[dataset.position(name)], profiles[name]) for name in columns_of(limit)
    ]
    if isinstance(limit, Relation):
        return breaking_rows(dataset, limit, [_compared(limit, *column) for column in columns])
    is_broken = _breaks(limit, *columns[0])
    items = np.flatnonzero(is_broken) + dataset.offsets[dataset.position(limit.column)]
    return dataset.rows_with(items.astype(np.int32))[0]


def _breaks(limit: Range | CodePattern, values: pl.Series, profile: Profile) -> Flags:
    if isinstance(limit, CodePattern):
        fits = fit_masks(values.str.strip_chars(), limit.masks).to_numpy()
        return ~fits & ~is_missing(values, profile.missing)
    low, high = np.array([limit.low, limit.high], np.float64)
    quantities = _parsed(values, profile)
    return (quantities < low) | (quantities > high)


def _compared(relation: Relation, values: pl.Series, profile: Profile) -> Floats:
    """Return the number that a relation compares for each value. Dates count in days."""
    if relation.kind == "copy":
        return as_compared_texts(values, is_missing(values, profile.missing))
    return _parsed(values, profile) / profile.domain.scale


def _parsed(values: pl.Series, profile: Profile) -> Floats:
    quantities = profile.domain.parse(values)
    return np.where(is_missing(values, profile.missing), np.nan, quantities)
