"""Proposing the outliers of each column of numbers or dates, with a correction if one is plain."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Floats, Ints
from lowlift.detectors.candidates import Candidates
from lowlift.detectors.quantities.outliers.corrections import (
    DECIMAL_MARK,
    DIGIT,
    ERRORS,
    holds_years,
    plain_corrections,
)
from lowlift.detectors.quantities.outliers.cues import are_borne_out, measure_cues
from lowlift.detectors.quantities.outliers.references import Reference, find_references
from lowlift.detectors.quantities.outliers.tails import (
    is_ordinary_by_ratio,
    magnitudes,
    measure_tails,
    tail_surprise,
)
from lowlift.domains.column import ProfiledColumn
from lowlift.evidence.arithmetic import threshold_for
from lowlift.evidence.contexts.reference import is_counted_whole
from lowlift.evidence.explanations import explained_shares
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.patterns import Pattern
from lowlift.phrases import shown
from lowlift.scoring.features import declare

FEWEST_ROWS = 30
# A value is extreme beyond this many spreads from the median, or beyond a gap this wide relative to
# the range of the values before it.
FAR, WIDE_GAP = 4.0, 0.4
FAR_FROM_REFERENCE = 6.0
COMMON_SHARE = (
    0.05  # A value in more of the rows, and its cluster, are no outliers, unless it is 0.
)
MOST_FURTHER = 0.02  # Without a gap, at most this share of the rows may be as extreme.
EXPLAINED = 0.5  # An outlier gets no correction if its `explained_shares` reaches this.
MOST_OUTLIERS, MOST_CORRECTED = 100_000, 200  # in one column
OUTLIER_FEATURES = declare("""
    beyond_rows beyond_share deviating_share deviation deviation_beyond_rows
    deviation_beyond_share deviation_distance deviation_further deviation_gap
    deviation_local_gap deviation_reach deviation_side distance distinct_values error
    expected_ratio explained further gap group_rows is_borne_out is_whole is_zero local_gap
    log_beyond_rows log_beyond_share log_distance log_further log_gap log_local_gap log_reach
    log_side neighbours opposed_rows other_extremes partner_agrees partner_correlation ratio
    reach side suggests value_rows tail_surprise magnitudes is_date is_year
""")


class Outliers(NamedTuple):
    """The outliers that one comparison finds in one column."""

    rows: Ints
    low: Floats  # with `high`, the range in which each value was expected
    high: Floats
    measurements: dict[str, Floats]
    others: str  # what they were compared with, in words
    columns: list[int]  # the columns that defined the group or the order in time, if any


class Scale(NamedTuple):
    """A transform that makes long-tailed amounts compare by ratio, and leaves others as they are.

    It is arcsinh(x / unit), or the identity if `unit` is None.
    """

    unit: float | None

    @classmethod
    def of(cls, quantities: Floats) -> Scale:
        known = quantities[~np.isnan(quantities)]
        low, middle, high = np.quantile(known, [0.03, 0.5, 0.97]) if len(known) else (0, 0, 0)
        if low < 0 or high - middle <= 2 * (middle - low):
            return cls(None)
        return cls(float(np.quantile(known[known > 0], 0.05)))

    def forth(self, quantities: Floats) -> Floats:
        return quantities if self.unit is None else np.arcsinh(quantities / self.unit)

    def back(self, scaled: Floats) -> Floats:
        return scaled if self.unit is None else np.sinh(scaled.clip(-99, 99)) * self.unit


def find_outliers(table: ProfiledTable) -> Candidates:
    if table.dataset.height < FEWEST_ROWS or not table.measured_columns:
        return Candidates.none()
    table.resources.report("Looking for outliers")
    found = [(at, _in_column(table, at)) for at in table.measured_columns]
    found += _against_references(table)
    by_column: dict[int, list[Outliers]] = defaultdict(list)
    for at, one in found:
        by_column[at] += [one] * bool(len(one.rows))
    return Candidates.concatenate(
        _candidates(table, at, one)
        for at, own in by_column.items()
        for one in _explained(table, at, own)
    )


def _explained(table: ProfiledTable, at: int, found: list[Outliers]) -> Iterator[Outliers]:
    """Add how well other cells explain the column's outliers, however each was found."""
    keys = [2 * one.rows + (one.measurements["side"] > 0) for one in found]
    if keys:
        distinct = np.unique(np.concatenate(keys))
        shares = explained_shares(table, at, table.dataset.take(distinct // 2), distinct % 2)
    for one, own in zip(found, keys, strict=True):
        explained = shares[np.searchsorted(distinct, own)]
        yield one._replace(measurements=one.measurements | {"explained": explained})


def _in_column(table: ProfiledTable, at: int) -> Outliers:
    """Find the values that are far from the rest of their column."""
    column = table.columns[at]
    quantities, counts = column.quantities, column.known_counts
    measured = measure_tails(quantities, counts)
    is_far = (measured["distance"] > FAR) | (measured["gap"] > WIDE_GAP)
    sign = 1 if counts[quantities < 0].sum() <= counts[quantities > 0].sum() else -1
    opposed = counts[sign * quantities < 0].sum()
    if not column.profile.domain.is_date and opposed < 0.1 * counts.sum():
        logs = measure_tails(
            np.log(np.where(sign * quantities > 0, sign * quantities, np.nan)), counts
        )
        measured["tail_surprise"] = tail_surprise(sign * quantities, counts)
        is_far |= logs["distance"] > FAR
        is_far &= ~is_ordinary_by_ratio(sign * quantities, counts, logs, measured["tail_surprise"])
        is_far |= (logs["gap"] > WIDE_GAP) | (sign * quantities < 0)
        measured |= {f"log_{name}": values for name, values in logs.items()}
        measured["opposed_rows"] = np.where(sign * quantities < 0, opposed, 0.0)
    has_gap = np.fmax(measured["gap"], measured.get("log_gap", np.nan)) > WIDE_GAP
    is_far &= has_gap | (measured["further"] <= MOST_FURTHER)
    is_common = (counts > COMMON_SHARE * counts.sum()) & (quantities != 0)
    is_far &= ~_is_in_cluster_of(is_far & is_common, measured)
    is_far &= ~_is_next_step(column, is_far) | (sign * quantities < 0)
    strength = np.nan_to_num(measured["distance"]) * is_far
    least = threshold_for(strength[is_far], MOST_OUTLIERS, counts[is_far])
    if least > 0:
        note = f"only the {MOST_OUTLIERS:,} most extreme cells of {shown(column.profile.name)}"
        table.notes.append(f"{note} were weighed as outliers")
    codes = np.flatnonzero(is_far & (strength > least))
    rows, held = table.dataset.rows_with((codes + table.dataset.offsets[at]).astype(np.int32))
    bulk = quantities[~is_far & ~np.isnan(quantities)]
    low, high = (bulk.min(), bulk.max()) if len(bulk) else (np.nan, np.nan)
    others = f"the usual ones ({_spelled(column, low)} to {_spelled(column, high)})"
    measured = {name: values[codes[held]] for name, values in measured.items()}
    return Outliers(rows, np.full(len(rows), low), np.full(len(rows), high), measured, others, [])


def _is_in_cluster_of(chosen: Flags, measured: dict[str, Floats]) -> Flags:
    """Whether each value is chosen, or lies beyond the same wide gap as one that is."""
    found = chosen.copy()
    for scale in ("", "log_") if "log_gap" in measured else ("",):
        is_parted = measured[f"{scale}gap"] > WIDE_GAP
        clusters = measured[f"{scale}side"] * measured[f"{scale}beyond_rows"]
        found |= is_parted & np.isin(clusters, clusters[chosen & is_parted])
    return found


def _is_next_step(column: ProfiledColumn, is_far: Flags) -> Flags:
    """Whether a value directly follows the usual ones, as 4 children do after 0 to 3.

    The first few counts are far apart only by ratio: an age of 1 is near ages that start at 3.
    """
    quantities = column.quantities
    usual = quantities[~is_far & ~np.isnan(quantities)]
    if not len(usual):
        return np.zeros_like(is_far)
    beyond = abs(quantities - quantities.clip(usual.min(), usual.max()))
    step = 10.0**-column.decimals
    is_first_count = (quantities >= step) & (quantities < usual.min()) & (usual.min() <= 5 * step)
    return np.isclose(beyond, step) | is_first_count


def _spelled(column: ProfiledColumn, quantity: float) -> str:
    unit = column.profile.domain.scale
    return "" if np.isnan(quantity) else column.profile.domain.spell(quantity * unit)


def _against_references(table: ProfiledTable) -> Iterator[tuple[int, Outliers]]:
    """Yield each column's values that are far from their group or their neighbours in time."""
    if not is_counted_whole(table):
        note = "numbers were compared with their columns, but not with their groups or neighbours"
        most = table.settings.context_limits.most_cells
        table.notes.append(f"{note}, since the table has over {most:,} cells")
        return
    height = table.dataset.height
    rows = table.sample if len(table.sample) == height else table.order.sample(height)
    items = table.dataset.take(rows)
    quantities = table.quantities_in(items, table.measured_columns)
    scales = [Scale.of(one[:2000]) for one in quantities.T]
    scaled = np.column_stack(
        [scale.forth(one) for scale, one in zip(scales, quantities.T, strict=True)]
    )
    for place, reference in find_references(table, items, scaled):
        found = _deviating(table, scaled[:, place], scales[place], reference)
        yield table.measured_columns[place], found._replace(rows=rows[found.rows])


def _deviating(
    table: ProfiledTable, scaled: Floats, scale: Scale, reference: Reference
) -> Outliers:
    (columns, clock, *_), low, high, spread, support = reference
    deviations = (scaled - scaled.clip(low, high)) / spread
    most = int(MOST_FURTHER * len(scaled)) + 5
    least = max(threshold_for(np.nan_to_num(abs(deviations)), most), FAR_FROM_REFERENCE)
    rows = np.flatnonzero(abs(deviations) > least)
    tails = measure_tails(deviations, np.full(len(scaled), int(len(rows) > 0)))
    expected = scale.back(scaled.clip(low, high)[rows])
    measured = {f"deviation_{name}": values[rows] for name, values in tails.items()} | {
        "deviation": abs(deviations[rows]),
        "deviating_share": np.full(len(rows), len(rows) / len(scaled)),
        "side": np.sign(deviations[rows]),
        "ratio": np.log10((abs(scale.back(scaled[rows])) + 1e-9) / (abs(expected) + 1e-9)),
        "group_rows" if clock is None else "neighbours": support[rows],
    }
    names = " and ".join(shown(table.dataset.names[at]) for at in columns)
    others = f"those of other rows with the same {names}"
    if clock is not None:
        others = f"those just before and after by {shown(table.dataset.names[clock])}"
        others += f", with the same {names}" * bool(names)
    slack = spread[rows] * (3 if clock is None else 0.25)
    bounds = scale.back(low[rows] - slack), scale.back(high[rows] + slack)
    involved = [*columns, *([] if clock is None else [clock])]
    return Outliers(rows, *bounds, measured, others, involved)


def _candidates(table: ProfiledTable, at: int, found: Outliers) -> Candidates:
    """Each outlier is a candidate with no suggestion, and a second one if it has a correction."""
    dataset, column = table.dataset, table.columns[at]
    items = dataset.take(found.rows)
    codes = items[:, at] - dataset.offsets[at]
    quantities, sides = column.quantities[codes], found.measurements["side"]
    errors, suggestions = _corrections(column, codes, found)
    measured = (
        found.measurements
        | measure_cues(table, at, items, sides)
        | {
            "distinct_values": np.log(min(len(column.counts), 100)),
            "value_rows": column.counts[codes],
            "is_whole": column.decimals == 0,
            "is_date": column.profile.domain.is_date,
            "is_year": holds_years(column),
            "magnitudes": magnitudes(column.quantities, column.known_counts),
            "is_zero": quantities == 0,
            "expected_ratio": np.log10((abs(found.high) + 1e-9) / (abs(found.low) + 1e-9)),
            "error": errors,
            "is_borne_out": are_borne_out(table, at, found.rows),
        }
    )
    columns = tuple(dataset.names[one] for one in (*found.columns, at))
    name = shown(column.profile.name)
    patterns = [
        Pattern("outlier", f"{name} has values far {side} {found.others}", columns)
        for side in ("below", "above")
    ]
    doubts = Candidates.of(patterns, row=found.rows, column=at, pattern=sides > 0, **measured)
    reasons = [f"{one.text}; this may be {error}" for one in patterns for error in ERRORS]
    reason = pl.lit(pl.Series(reasons)).gather(
        pl.col("pattern") * len(ERRORS) + pl.col("error").cast(int)
    )
    corrected = doubts.cells.with_columns(suggestion=suggestions).drop_nulls("suggestion")
    corrected = corrected.filter(pl.col("explained") < EXPLAINED, is_borne_out=0)
    corrected = corrected.with_columns(effect=pl.lit("replace"), reason=reason, suggests=1.0)
    cells = pl.concat([doubts.cells, corrected], how="diagonal")
    # Almost any outlier fits once a digit or the mark is moved, so a person must confirm those.
    is_guess = pl.col("error").is_in([float(DECIMAL_MARK), float(DIGIT)])
    return doubts.with_cells(cells.with_columns(needs_review=is_guess))


def _corrections(column: ProfiledColumn, codes: Ints, found: Outliers) -> tuple[Floats, pl.Series]:
    """Return each outlier's index in `ERRORS` and its corrected text, or NaN and null.

    Only `MOST_CORRECTED` cases are tried, the rarest values first.
    """
    cases, case_of = np.unique(
        np.column_stack([codes, found.low, found.high]), axis=0, return_inverse=True
    )
    case_codes = cases[:, 0].astype(np.int64)
    chosen = np.lexsort([column.quantities[case_codes], column.counts[case_codes]])[:MOST_CORRECTED]
    texts = column.texts.gather(case_codes[chosen]).to_list()
    errors = np.full(len(cases), np.nan)
    suggestions: list[str | None] = [None] * len(cases)
    for case, one in zip(
        chosen, plain_corrections(column, texts, *cases[chosen, 1:].T), strict=True
    ):
        if one:
            errors[case] = one.error
            suggestions[case] = column.as_value(int(case_codes[case]), one.text)
    return errors[case_of], pl.Series(suggestions, dtype=pl.String).gather(case_of)
