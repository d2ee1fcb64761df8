"""Choosing the ranges, patterns and relations that new, correct rows will hardly ever break."""

import math
import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Floats
from lowlift.constraints.relation import Relation
from lowlift.domains.column import Margins, ProfiledColumn
from lowlift.domains.dates.formats import SECONDS_A_YEAR, within_calendar
from lowlift.domains.profiles import Role
from lowlift.domains.view import View
from lowlift.rules.limits import CodePattern, Limit, Range, rows_breaking
from lowlift.scanning.deciding import Detection

FEWEST_ROWS = 200
ALARMS = 0.00005  # the share of correct rows that may break one rule
LISTED = 0.5  # From this confidence on, a finding's row is no false alarm.
WIDENING, LONG_TAIL_FACTOR, LEAST_YEARS = 2, 20, 20
FEWEST_TIES = 20


def learn_limits(cleaned: View, detection: Detection) -> list[Limit]:
    """Guess ranges, patterns and relations, and keep those that hardly any correct row breaks.

    A row counts as correct unless the scan listed an error in it.
    """
    dataset, profiles = cleaned.source, {one.name: one for one in cleaned.profiles}
    listed = detection.cells.filter(pl.col("confidence") >= LISTED, ~pl.col("is_confident"))
    listed = listed.filter(~pl.col("kind").is_in(["name", "sentinel", "duplicate"]))
    guessed: list[Limit] = list(_firm_relations(detection))
    for at, profile in enumerate(cleaned.profiles):
        column = ProfiledColumn(profile, dataset.values[at], dataset.counts[at], Margins())
        if column.known_rows < FEWEST_ROWS:
            continue
        if profile.is_binned:
            doubted = listed.filter(column=at)["row"].to_numpy()
            guessed += _range(
                cleaned, at, column, dataset.take(doubted)[:, at] - dataset.offsets[at]
            )
        elif profile.role in (Role.NAME, Role.KEY):
            guessed += _code_pattern(column)

    def alarms(limit: Limit) -> int:
        return len(np.setdiff1d(rows_breaking(limit, dataset, profiles), listed["row"]))

    return [limit for limit in guessed if alarms(limit) <= ALARMS * dataset.height]


def _firm_relations(detection: Detection) -> Iterator[Relation]:
    """Yield the scan's relations that rest on enough rows, without accidental orders.

    Many pairs of numbers just happen to be in order. Where one truly limits the other, they are
    equal in many rows.
    """
    profiles = {one.name: one for one in detection.analysis.profiles}
    for relation, by_chance, ties, excess, _ in detection.analysis.relations:
        first = profiles[relation.columns[0]]
        is_firm = by_chance > 0.05 and (first.is_date or ties * len(excess) >= FEWEST_TIES)
        if len(excess) >= FEWEST_ROWS and (
            relation.kind != "order" or (is_firm and first.notation)
        ):
            yield relation


def _range(cleaned: View, at: int, column: ProfiledColumn, doubted: Codes) -> Iterator[Range]:
    """Yield a column's allowed range: far wider than its values, but for numbers not across zero.

    The `doubted` codes are left out. A counter, or a column of too few values, gets no range.
    """
    trusted = np.delete(column.parsed, doubted)
    trusted = trusted[~np.isnan(trusted)]
    if len(np.unique(trusted)) < 3 or (
        not column.profile.is_date and _is_counter(cleaned, at, column.parsed)
    ):
        return
    low, middle, high = np.quantile(trusted, [0, 0.5, 1]).tolist()
    margin = WIDENING * (high - low)
    if column.profile.is_date:
        margin = max(margin, LEAST_YEARS * SECONDS_A_YEAR)
        bounds = within_calendar(np.array([low - margin, high + margin]))
        # Whole years, from which the first and last date cannot be worked out.
        years = bounds.astype("datetime64[s]").astype("datetime64[Y]") + np.array([0, 1], "m8[Y]")
        seconds = years.astype("datetime64[s]").astype(np.float64)
        yield Range(column.profile.name, *within_calendar(seconds).tolist())
        return
    below = margin if middle - low < 4 * (high - middle) else LONG_TAIL_FACTOR * (middle - low)
    above = margin if high - middle < 4 * (middle - low) else LONG_TAIL_FACTOR * (high - middle)
    unit = 10.0 ** math.floor(math.log10(margin) - 0.5)
    lowest = max(low - below, 0 if low >= 0 else -math.inf)
    highest = min(high + above, 0 if high <= 0 else math.inf)
    rounded = math.floor(lowest / unit) * unit, math.ceil(highest / unit) * unit
    yield Range(column.profile.name, *(float(f"{bound:.12g}") for bound in rounded))


def _is_counter(cleaned: View, at: int, quantities: Floats) -> bool:
    """Whether the numbers run up or down with the rows, and so will go on past any limit."""
    dataset = cleaned.source
    rows = np.linspace(0, dataset.height - 1, FEWEST_ROWS).astype(np.int64)
    steps = np.diff(quantities[dataset.take(rows)[:, at] - dataset.offsets[at]])
    return bool(min(np.mean(steps > 0), np.mean(steps < 0)) < 0.05)


def _code_pattern(column: ProfiledColumn) -> Iterator[CodePattern]:
    """Yield the masks that a column's codes fit, unless they are serial numbers that will grow."""
    masks = sorted({mask.strip() for mask in column.masks})
    widths = {mask.replace("9", ""): mask for mask in masks}
    is_running_out = column.profile.role is Role.KEY and re.match(
        r"\D*[89]\d*$", max(column.sample)
    )
    if masks and len(widths) == len(masks) and not is_running_out:
        yield CodePattern(column.profile.name, tuple(masks))
