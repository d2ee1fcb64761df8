"""Bringing a scan's findings into line with the recipe that follows them."""

from dataclasses import replace

import polars as pl

from lowlift.findings.cells import CELL
from lowlift.findings.topics import TAUGHT
from lowlift.scanning.choosing import whole_errors
from lowlift.scanning.deciding import Detection
from lowlift.scanning.stages import Findings
from lowlift.steps import Fix
from lowlift.steps.recipe import Finished, Recipe


def giving_way_to(recipe: Recipe, detection: Detection) -> Detection:
    """Withdraw a guess that would hide a value from a step in which a person has named it."""
    names, cells = detection.analysis.original.dataset.names, detection.cells
    for step in recipe.steps:
        if isinstance(step, Fix) and step.quotes_cells and step.column in names:
            is_guess = pl.col("accept") & (pl.col("kind") != TAUGHT) & ~pl.col("is_confirmed")
            own = cells.filter(is_guess, column=names.index(step.column))
            is_hidden = step.rewritten(own["value"]).is_not_null()
            is_hidden &= step.rewritten(own["suggestion"]).is_null()
            cells = cells.join(own.filter(is_hidden), on=CELL, how="anti", maintain_order="left")
    return _with_cells(detection, cells)


def without_settled(finished: Finished, detection: Detection) -> Detection:
    """Drop the doubts about cells and rows that the recipe changes or removes."""
    cells = detection.cells
    is_settled = pl.Series(finished.touches(*(cells[name].to_numpy() for name in CELL)))
    return _with_cells(detection, cells.filter(cells["accept"] | ~is_settled))


def _with_cells(detection: Detection, cells: pl.DataFrame) -> Detection:
    if len(cells) == len(detection.cells):
        return detection
    kept = whole_errors(Findings([], cells)).cells
    numbers = kept["pattern"].unique().sort().to_list()
    patterns = {new: detection.patterns[old] for new, old in enumerate(numbers, 1)}
    renumbered = kept.with_columns(pl.col("pattern").rank("dense").cast(pl.Int64))
    return replace(detection, cells=renumbered, patterns=patterns)
