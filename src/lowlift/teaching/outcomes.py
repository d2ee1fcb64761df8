"""Telling a person when examples have taught nothing."""

import polars as pl

from lowlift.findings.cells import CELL
from lowlift.phrases import shown, some_values
from lowlift.scanning.deciding import Detection
from lowlift.scanning.stages import IS_TAUGHT


def notes_on_examples(detection: Detection) -> list[str]:
    """Name the columns whose corrections gave no step, and bore on no other row."""
    analysis, guidance = detection.analysis, detection.guidance
    known = analysis.settings.knowledge
    corrected = known.answers.filter(pl.col("value") != pl.col("truth"))
    if corrected.is_empty():
        is_idle = len(known.answers) and not (guidance.rejections or detection.remarks)
        return ["the examples taught nothing: they correct no cell"] if is_idle else []
    following = detection.cells.filter("accept", IS_TAUGHT | pl.col("is_confirmed"))
    spread = set(following.join(known.answers, on=CELL, how="anti")["column"])
    steps = [*known.steps, *guidance.steps]
    stepped = {name for step in steps for name in (step.column, *step.other_columns)}
    names = (analysis.profiles[at].name for at in sorted(set(corrected["column"]) - spread))
    remarks = [*analysis.respelled.remarks, *detection.remarks]
    idle = [
        name
        for name in names
        if name not in stepped and not any(one.startswith(f"{shown(name)}: ") for one in remarks)
    ]
    note = (
        f"the examples taught nothing about {some_values(idle)}, so only their own cells are "
        "corrected there; more examples of the same correction may help"
    )
    return [note] if idle else []
