"""Profiling a column: recognising its domain, and deciding how it is mined."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.domains import DOMAINS, Domain, Numbers, Unknown
from lowlift.domains.cells import ROWS_A_CATEGORY, Cells
from lowlift.domains.missing import is_missing, markers_for
from lowlift.domains.profiles import Profile, Role
from lowlift.errors import LowliftError
from lowlift.phrases import counted
from lowlift.text.searching import contains

DEFAULT_BINS = 8
MOST_SMALL_NUMBERS = 25
RANGE_LABEL = r"^\d{1,3} ?- ?\d{1,3}$"


def profile_column(
    name: str,
    values: pl.Series,
    counts: Ints,
    markers: Collection[str] | None = None,
    bins: int | Sequence[float | str] | None = None,
    is_first: bool = False,
    stated: Domain | None = None,
) -> Profile:
    """Infer a column's domain, role, missing markers and bins from its values and counts.

    `bins` is a number of bins or their edges; 0 makes each value a category. Unique whole numbers
    are more readily taken for a key if the column `is_first` in the table. A `stated` domain is
    taken, unless it can read none of the values.
    """
    height = int(counts.sum())
    missing = is_missing(values, markers_for(values) if markers is None else markers)
    spelled = np.flatnonzero(missing)[np.argsort(-counts[missing], kind="stable")]
    column = Profile(name, Role.CATEGORY, "", tuple(values[at] for at in spelled.tolist()))
    if missing.any():
        values, counts = values.filter(~missing), counts[~missing]
    if not len(values):
        return replace(column, role=Role.IGNORED, reason="it is empty")
    if bins == 0:
        return replace(column, reason="you asked for no bins")
    cells = Cells(values, counts, height, is_first, name)
    domain = _recognise(cells, needs_quantities=bins is not None)
    if domain is None:
        raise LowliftError(f"{name!r} holds text, and only numbers and dates can have bins")
    if stated and not stated.is_quantity and bins is None:
        domain = stated.as_written(domain)
    elif stated and not np.isnan(stated.parse(values)).all():
        domain = stated
    column = replace(column, domain=domain)
    if bins is None and isinstance(domain, Numbers):
        return _as_labels(column, cells, domain) or _binned(column, cells, None)
    if domain.is_quantity:
        return _binned(column, cells, bins)
    role, reason = text_role(cells)
    return replace(column, role=role, reason=reason)


def _as_labels(column: Profile, cells: Cells, domain: Numbers) -> Profile | None:
    """Return a profile for numbers that need no bins, being few or codes, or else None."""
    role, reason = text_role(cells)
    if domain.is_text and role is Role.CATEGORY:
        return replace(column, reason=reason)
    if contains(cells.sample, RANGE_LABEL).sum() > 4:
        return replace(column, domain=Unknown(), role=role, reason="it has ranges already")
    if not domain.is_quantity:
        reason = "digits of a fixed width, like a code"
        if cells.counts.max() == 1 and cells.rows > MOST_SMALL_NUMBERS:
            reason = "whole numbers, none of which repeats"
        return replace(column, role=Role.KEY if cells.are_distinct else Role.NAME, reason=reason)
    if _are_few_numbers(cells, domain):
        return replace(column, reason=f"few numbers: {counted(len(cells.values), 'value')}")
    return None


def _recognise(cells: Cells, needs_quantities: bool) -> Domain | None:
    tried = (domain for domain in DOMAINS if domain.is_quantity or not needs_quantities)
    return next(filter(None, (domain.recognise(cells) for domain in tried)), None)


def text_role(cells: Cells) -> tuple[Role, str]:
    """Return the role of a key, a name or a category for a column of text, and the reason."""
    distinct = counted(len(cells.values), "value")
    if cells.are_distinct:
        return Role.KEY, f"{distinct} in {counted(cells.rows, 'row')}"
    if not cells.have_few_values:
        return Role.NAME, f"{distinct}, too many to mine"
    return (Role.NAME, "long texts") if cells.are_long else (Role.CATEGORY, distinct)


def _are_few_numbers(cells: Cells, domain: Numbers) -> bool:
    """Whether each number is better taken as a category: there are two, or a few small ones."""
    usual, sizes = cells.values_covering(0.99), np.abs(domain.parse(cells.sample))
    is_small = not np.any(sizes[sizes < 999] % 1) and np.nanmedian(sizes) < 100
    most = min(MOST_SMALL_NUMBERS, cells.rows / ROWS_A_CATEGORY)
    return bool(usual <= 2 or (is_small and usual <= most))


def _binned(column: Profile, cells: Cells, bins: int | Sequence[float | str] | None) -> Profile:
    """Give a column of numbers or dates its bins: the user's edges, or bins of equal frequency."""
    role = Role.DATE if column.domain.is_date else Role.NUMBER
    if bins is not None and not isinstance(bins, int):
        edges = tuple(sorted(set(column.domain.parse_bounds(column.name, bins))))
        return replace(column, role=role, reason="the bins that you gave", edges=edges)
    quantities, counts = column.domain.parse(cells.values), cells.counts
    known = ~np.isnan(quantities)
    quantities, at = np.unique(quantities[known], return_inverse=True)
    counts = np.bincount(at, counts[known]).astype(np.int64)
    bins = bins or min(DEFAULT_BINS, max(int(math.sqrt(counts.sum()) / 6), 2))
    # A very common value, such as 0, is a category of its own. The rest share rows evenly.
    is_heavy = counts >= counts.sum() / max(bins, DEFAULT_BINS)
    light = np.where(is_heavy, 0, counts)
    parts = max(round(bins * light.sum() / counts.sum()), 1)
    shares = np.floor((light.cumsum() - light) * parts / max(light.sum(), 1))
    starts = is_heavy | np.append(False, is_heavy[:-1] | (np.diff(shares) > 0))
    edges, exact = (tuple(quantities[chosen].tolist()) for chosen in (starts, is_heavy))
    reason = (
        f"{counted(len(quantities), 'value')} in {counted(len(edges) + (not starts[0]), 'bin')}"
    )
    return replace(column, role=role, reason=reason, edges=edges, exact=exact)
