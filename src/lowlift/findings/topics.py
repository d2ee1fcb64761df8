"""A finding's *topic* is its kind, or for a respelling, what it changes: spaces, case and so on."""

from collections.abc import Callable
from operator import eq
from typing import get_args

import polars as pl

from lowlift.options import EvidenceName
from lowlift.text.folding import folded, spaced

TAUGHT = "taught"  # the kind of a finding that an example, a decision or a saved fix gives
RESPELLING_TOPICS = ("spaces", "letter case", "punctuation")
TOPICS = (*RESPELLING_TOPICS, *get_args(EvidenceName))
VALUE_KINDS = ["spelling", "format", "name", "junk", "text", "sentinel"]
_CHANGE = ("value", "suggestion")

IS_SCANNED = pl.col("kind") != TAUGHT
IS_ABOUT_VALUE = pl.col("kind").is_in(VALUE_KINDS) | pl.col("effect").eq_missing("respell")
"""Whether a finding doubts a text wherever it stands, and not just in this row."""


def topic_of_findings() -> pl.Expr:
    """An expression for each finding's topic, from its `kind`, `value` and `suggestion`."""
    return pl.coalesce(topic_of_change(pl.col("kind") == "spelling"), "kind").alias("topic")


def topic_of_change(where: pl.Expr) -> pl.Expr:
    """An expression for the first of `RESPELLING_TOPICS` that is all the change does, or null.

    It is null outside `where`. Texts are slow to fold, so those that need no test are emptied.
    """

    def is_same(form: Callable[[pl.Expr], pl.Expr], is_tested: pl.Expr) -> pl.Expr:
        texts = (pl.when(is_tested).then(name).otherwise(pl.lit("")) for name in _CHANGE)
        return is_tested & eq(*map(form, texts))

    def letters(text: pl.Expr) -> pl.Expr:
        return text.str.to_lowercase().str.replace_all(r"\W+", "")

    is_spacing = is_same(spaced, where)
    is_more = where & ~is_spacing
    tests = is_spacing, is_same(folded, is_more), is_same(letters, is_more)
    return pl.coalesce(
        pl.when(test).then(pl.lit(name))
        for name, test in zip(RESPELLING_TOPICS, tests, strict=True)
    )
