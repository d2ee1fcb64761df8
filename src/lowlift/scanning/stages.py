"""What a scan knows of its suspect cells, stage by stage, and which of them it applies."""

from enum import StrEnum

import polars as pl

from lowlift.evidence.settings import Settings
from lowlift.findings.cells import SUSPECT_CELL, SuspectCells
from lowlift.scoring.verdicts import Verdict

IS_TAUGHT = pl.col("verdict").eq_missing(Verdict.TAUGHT.value)
IS_VIOLATION = pl.col("verdict").eq_missing(Verdict.VIOLATION.value)
IS_RESPELLING = pl.col("effect").eq_missing("respell")
IS_WEIGHED = pl.col("verdict").is_null()  # by the scorer, and not judged by a rule


class Hold(StrEnum):
    """Why a finding is not applied, however high its confidence."""

    NO_CHANGE = "no change"  # It has no suggestion that may be written to its cell.
    FOR_REVIEW = "for review"  # Only a person may confirm its suggestion.
    UNCONFIRMED = "unconfirmed"  # A person must first confirm some findings like it.


HOLD = pl.Enum(Hold)


class Scored(SuspectCells):
    """Candidates with their confidences and reasons."""

    SCHEMA = pl.Schema({**SUSPECT_CELL, "confidence": pl.Float64(), "hold": HOLD})


class Shortlist(SuspectCells):
    """The candidates that may become findings, as a person would see them."""

    SCHEMA = pl.Schema(
        {
            **Scored.SCHEMA,
            "kind": pl.String(),
            "topic": pl.String(),
            "value": pl.String(),  # the cell's text before any change
            "is_confirmed": pl.Boolean(),  # A person found others of its pattern right.
        }
    )


class Findings(SuspectCells):
    """What a scan lists, and whether it applies each."""

    SCHEMA = pl.Schema({**Shortlist.SCHEMA, "is_confident": pl.Boolean(), "accept": pl.Boolean()})


def is_confident(settings: Settings) -> pl.Expr:
    """Whether nothing holds a change back, and it is sure enough or taught."""
    is_sure = pl.col("confidence") >= settings.min_confidence
    return pl.col("hold").is_null() & (is_sure | IS_TAUGHT)


def is_accepted(settings: Settings) -> pl.Expr:
    """Whether a change is confident, and either `fix` or a person's answers ask for its like."""
    is_allowed = pl.col("effect").is_in(settings.applied_effects).fill_null(False)
    return is_confident(settings) & (is_allowed | IS_TAUGHT | pl.col("is_confirmed"))
