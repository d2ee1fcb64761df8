"""A finding's *topic* is its kind, or for a respelling, what it changes: spaces, case and so on."""

from typing import get_args

import polars as pl

from lowlift.options import EvidenceName
from lowlift.text.folding import folded, spaced

TAUGHT = "taught"  # the kind of a finding that an example, a decision or a saved fix gives
RESPELLING_TOPICS = ("spaces", "letter case", "punctuation")
TOPICS = (*RESPELLING_TOPICS, *get_args(EvidenceName))
VALUE_KINDS = ["spelling", "format", "name", "junk", "text", "sentinel"]

IS_SCANNED = pl.col("kind") != TAUGHT
IS_ABOUT_VALUE = pl.col("kind").is_in(VALUE_KINDS) | pl.col("effect").eq_missing("respell")
"""Whether a finding doubts a text wherever it stands, and not just in this row."""


def topic_of_findings() -> pl.Expr:
    """An expression for each finding's topic, from its `kind`, `value` and `suggestion`."""
    respelling = pl.when(pl.col("kind") == "spelling").then(topic_of_change())
    return pl.coalesce(respelling, "kind").alias("topic")


def topic_of_change() -> pl.Expr:
    """An expression for the first of `RESPELLING_TOPICS` that is all the change does, or null."""
    value, suggestion = pl.col("value"), pl.col("suggestion")

    def letters(text: pl.Expr) -> pl.Expr:
        return text.str.to_lowercase().str.replace_all(r"\W", "")

    return pl.coalesce(
        pl.when(form(value) == form(suggestion)).then(pl.lit(name))
        for name, form in zip(RESPELLING_TOPICS, (spaced, folded, letters), strict=True)
    )
