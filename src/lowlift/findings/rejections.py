"""Leaving out the findings that a person has rejected."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Ints
from lowlift.detectors.candidates import CELL, Candidates
from lowlift.evidence.knowledge import Lesson, Rejection
from lowlift.findings.topics import IS_ABOUT_VALUE, TAUGHT
from lowlift.table.dataset import Dataset
from lowlift.text.folding import folded


def without_rejected(found: Candidates, dataset: Dataset, lessons: Iterable[Lesson]) -> Candidates:
    """Drop the findings that a rejection covers. They must have `kind`, `topic` and `value`."""
    names = set(dataset.names)
    rejections = [one for one in lessons if isinstance(one, Rejection) and one.column in names]
    if not rejections:
        return found
    tests = []
    for kind in {one.kind for one in rejections}:
        own = [one for one in rejections if one.kind == kind]
        is_named = _is_named(found, dataset, own)
        tests.append(is_named & (pl.col("topic") == kind) if kind else is_named)
    return found.with_cells(found.cells.filter(~pl.any_horizontal(tests)))


def _is_named(found: Candidates, dataset: Dataset, rejections: list[Rejection]) -> pl.Expr:
    """An expression for whether any of the rejections covers a finding, whatever its topic."""
    rows, columns = (found.cells[name].to_numpy() for name in CELL)
    bare = [
        (dataset.position(one.column), value)
        for one in rejections
        if not one.where
        for value in one.values
    ]
    values = pl.DataFrame(bare, {"column": pl.Int64, "value": pl.String}, orient="row")
    # A value that is right in itself may still be wrong in some row.
    is_doubt = IS_ABOUT_VALUE | pl.col("kind").is_in([TAUGHT, "outlier"])
    tests = [
        pl.lit(pl.Series(are_excused(dataset, rows, columns, rejections))),
        pl.struct("column", "value").is_in(values.to_struct().implode()) & is_doubt,
    ]
    for one in rejections:
        if not one.values:
            involving = [set(one.columns) <= set(pattern.columns) for pattern in found.patterns]
            is_own = pl.col("pattern").is_in(np.flatnonzero(involving).tolist())
            tests.append(is_own & (pl.col("column") == dataset.position(one.column)))
    return pl.any_horizontal(tests)


def are_excused(
    dataset: Dataset, rows: Ints, columns: Ints, rejections: Sequence[Rejection]
) -> Flags:
    """Whether each cell is covered by a rejection whose `where` matches its row.

    Spaces and letter case are ignored, so that a rejection still matches after the row is cleaned.
    """
    by_names: dict[tuple[str, ...], list[tuple[str, ...]]] = defaultdict(list)
    for one in rejections:
        if one.where and one.where.keys() <= set(dataset.names):
            by_names[one.column, *one.where] += [
                (value, *one.where.values()) for value in one.values
            ]
    is_excused = np.zeros(len(rows), np.bool_)
    for names, lines in by_names.items():
        own = np.flatnonzero(columns == dataset.position(names[0]))
        texts = dataset.rows_text(rows[own])
        held = pl.DataFrame({str(at): texts[name] for at, name in enumerate(names)})
        known = pl.DataFrame(lines, held.schema, orient="row")
        held_rows, known_rows = (one.select(folded(pl.all())).to_struct() for one in (held, known))
        is_excused[own] |= held_rows.is_in(known_rows.implode()).to_numpy()
    return is_excused
