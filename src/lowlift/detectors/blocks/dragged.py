"""A value that was dragged down a spreadsheet, which counted on where it should have copied."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Floats, Ints
from lowlift.detectors.candidates import Candidates
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.patterns import Pattern
from lowlift.phrases import counted, shown
from lowlift.scoring.verdicts import Verdict
from lowlift.text.searching import contains

FEWEST_STEPS = 4
RARE_ROWS, COMMON_ROWS = 3, 10
MOST_VALUES = 5000
LOOK_BACK = 100  # rows, for the start of a run that passes through common values
MOST_COUNTING = 0.2  # of the other rows with a run's first value, which the next value may follow
_LAST_NUMBER = r"^(?<before>(?:.*[^\d.,])?)(?<number>\d{1,12})(?<after>(?:\.0)?\D*)$"
_YEAR = r"^(?<before>.*?)(?<number>\d{4})(?<after>.*)$"


def find_dragged_values(table: ProfiledTable) -> Candidates:
    """Find rows that count up by one from a common value, into values that no others have."""
    return Candidates.concatenate(
        _in_column(table, at, places)
        for at, column in enumerate(table.columns)
        if _mostly_repeats(column)
        for places in _countings(column)
    )


def _is_rare(column: ProfiledColumn) -> Flags:
    return (column.counts <= RARE_ROWS) & ~column.is_missing


def _mostly_repeats(column: ProfiledColumn) -> bool:
    if column.profile.role is Role.IGNORED or len(column.counts) > MOST_VALUES:
        return False
    common_rows = column.known_counts[column.counts >= COMMON_ROWS].sum()
    return bool(_is_rare(column).sum() >= FEWEST_STEPS and common_rows >= column.known_rows / 4)


def _countings(column: ProfiledColumn) -> Iterator[Floats]:
    """For each way to count, a number for each value, such that the next value has one more."""
    is_date = column.profile.domain.is_date
    if is_date:
        yield column.quantities
    if contains(column.texts, r"\d").sum() > FEWEST_STEPS:
        parts = column.texts.str.extract_groups(_YEAR if is_date else _LAST_NUMBER).struct.unnest()
        wording = pl.concat_str("before", "after", separator="\0").rank("dense") * 1e12 * 2
        yield (
            parts.select(wording + pl.col("number").cast(pl.Float64, strict=False))
            .to_series()
            .to_numpy()
        )


def _in_column(table: ProfiledTable, at: int, places: Floats) -> Candidates:
    dataset, column = table.dataset, table.columns[at]
    rare = np.flatnonzero(_is_rare(column))
    # A spreadsheet's count must explain most of the rare values, or they are the column's nature.
    if np.sum(np.diff(np.sort(places[rare])) == 1) + 1 < max(FEWEST_STEPS, len(rare) / 2):
        return Candidates.none()
    rows, held = dataset.rows_with((rare + dataset.offsets[at]).astype(np.int32))
    breaks = np.flatnonzero((np.diff(rows) != 1) | (np.diff(places[rare[held]]) != 1)) + 1
    runs = [run for run in np.split(rows, breaks) if len(run) >= FEWEST_STEPS]
    started = [
        (start, run) for run in runs if (start := _start(table, at, places, run)) is not None
    ]
    if sum(len(run) for _, run in started) <= len(rows) / 2:
        return Candidates.none()
    return Candidates.concatenate(
        _candidates(table, at, start, int(run[-1])) for start, run in started
    )


def _start(table: ProfiledTable, at: int, places: Floats, run: Ints) -> int | None:
    """The row that a run counts up from, if its value is common and seldom counts on elsewhere."""
    dataset = table.dataset

    def codes(rows: Ints) -> Ints:
        return dataset.column_items(rows, at).astype(np.int64) - dataset.offsets[at]

    upwards = np.arange(run[0], max(run[0] - LOOK_BACK, -1), -1)
    above = codes(upwards)
    steps = int(np.cumprod(np.diff(places[above]) == -1).sum())
    code = above[steps]
    if dataset.counts[at][code] < COMMON_ROWS:
        return None
    fellows, _ = dataset.rows_with(np.array([code + dataset.offsets[at]], np.int32))
    following = codes(fellows[fellows < dataset.height - 1] + 1)
    counts_on = np.mean(places[following] == places[code] + 1) > MOST_COUNTING
    return None if counts_on else int(upwards[steps])


def _candidates(table: ProfiledTable, at: int, start: int, end: int) -> Candidates:
    first, last = table.dataset.column_text(np.array([start, end]), at)
    name, rows = table.dataset.names[at], np.arange(start + 1, end + 1)
    text = (
        f"{shown(name)} counts up from {shown(first)} to {shown(last)}, as if it was dragged down "
        f"a spreadsheet: {counted(len(rows), 'row')}"
    )
    return Candidates.of(
        [Pattern("group", text, (name,), seen=len(rows))],
        row=rows,
        column=at,
        pattern=0,
        suggestion=first,
        donor_row=start,
        effect="replace",
        verdict=Verdict.LIKELY,
    )
