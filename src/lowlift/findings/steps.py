"""Steps as lines of a findings table: those of a recipe, and those that a scan proposes."""

from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl

from lowlift.findings.schema import SCHEMA
from lowlift.steps import Step
from lowlift.steps.recipe import Done
from lowlift.steps.stored import parse_steps, step_text

STEP = "step"
"""The `kind` of every line that is about a step, and the `scope` of the line that is the step."""

PROPOSED_CONFIDENCE = 0.25  # An offer claims no error, so no filter for likely ones may take it in.
IS_PROPOSED = (pl.col("scope") == STEP) & (pl.col("confidence") < 1)


def step_lines(
    steps: Sequence[Step | Sequence[Step]], first_pattern: int, **fields: Any
) -> pl.DataFrame:
    """A line for each step. Their patterns' numbers keep them in order, even in a sorted sheet."""
    given = {
        "kind": STEP,
        "scope": STEP,
        "step": list(map(step_text, steps)),
        "pattern": range(first_pattern, first_pattern + len(steps)),
        "column": [getattr(step, "column", "") for step in steps],
        "value": "",
    }
    lines = pl.DataFrame(dict.fromkeys(SCHEMA) | given | fields)
    return lines.cast(SCHEMA) if steps else SCHEMA.to_frame()


def done_lines(done: Iterable[Done], first_pattern: int) -> pl.DataFrame:
    """The steps that the user asked for, as accepted findings."""
    done = list(done)
    reasons = [one.describe() for one in done]
    steps = [one.step for one in done]
    return step_lines(steps, first_pattern, reason=reasons, confidence=1.0, accept=True)


def accepted_steps(lines: pl.DataFrame) -> list[Step]:
    return _steps_in(lines.filter("accept"))


def rejected_steps(lines: pl.DataFrame) -> list[Step]:
    return _steps_in(lines.filter(IS_PROPOSED, said="no"))


def _steps_in(lines: pl.DataFrame) -> list[Step]:
    own = lines.filter(scope=STEP).sort("pattern", maintain_order=True)
    return [step for text in own["step"] for step in parse_steps(text or "")]
