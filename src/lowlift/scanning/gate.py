"""The one test that every default change passes: is there evidence that it keeps the meaning?

A respelling names its `Rewriting`, and the column's domain names the `Proof` that this needs. What
lacks its proof is only listed.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.sameness import Doubt, doubts_about
from lowlift.findings.cells import CELL
from lowlift.findings.patterns import Pattern
from lowlift.phrases import counted, shown, shown_apart
from lowlift.scanning.stages import IS_RESPELLING, IS_TAUGHT, IS_WEIGHED
from lowlift.scoring.verdicts import Verdict
from lowlift.table.editing import distinct_changes
from lowlift.text.rewritings import Proof, Rewriting

FEWEST_WITNESSES, WITNESS_SHARE = 2, 0.6

_IS_WITNESSED = (pl.col("backing") >= FEWEST_WITNESSES) & (
    pl.col("backing") >= WITNESS_SHARE * pl.col("group_size")
)
_IS_TWO_THINGS = pl.col("doubt") == Doubt.TWO_THINGS.value


class Gated(NamedTuple):
    patterns: list[Pattern]
    cells: pl.DataFrame


def gated(patterns: list[Pattern], cells: pl.DataFrame, table: ProfiledTable) -> Gated:
    """Turn each respelling that lacks its proof into a finding for a person to judge."""
    if not (cells["effect"] == "respell").any():
        return Gated(patterns, cells)
    named = pl.Series([one.rewriting for one in patterns], dtype=pl.String).gather(cells["pattern"])
    # What the scorer takes for a respelling is a typo, whichever detector proposed it.
    rewriting = pl.when(IS_WEIGHED).then(pl.lit(Rewriting.TYPO.value)).otherwise(named)
    cells = cells.with_columns(rewriting=rewriting)
    is_asked_for = IS_TAUGHT & pl.col("rewriting").is_null()
    changes = (
        cells.lazy()
        .with_row_index("at")
        .filter(IS_RESPELLING, pl.col("suggestion").is_not_null(), ~is_asked_for)
        .select("at", *CELL, "rewriting", "suggestion", is_witnessed=_IS_WITNESSED.fill_null(False))
        .collect(engine="in-memory")
    )
    doubts = np.full(len(cells), Doubt.NONE, np.int8)
    for (at, name), own in changes.partition_by("column", "rewriting", as_dict=True).items():
        doubts[own["at"].to_numpy()] = _doubts(own, table, at, name and Rewriting(name))
    if not doubts.any():
        return Gated(patterns, cells)
    return _as_decisions(patterns, _demoted(cells.with_columns(doubt=doubts)), table)


def _doubts(
    changes: pl.DataFrame, table: ProfiledTable, at: int, rewriting: Rewriting | None
) -> Ints:
    proof = rewriting and table.profiles[at].domain.proofs.get(rewriting)
    if not rewriting or not proof:
        return np.full(len(changes), Doubt.TWO_THINGS)
    dataset, news = table.dataset, changes["suggestion"]
    codes = dataset.column_items(changes["row"].to_numpy(), at) - dataset.offsets[at]
    firsts, alike = distinct_changes(codes, news)
    doubts = doubts_about(table, at, rewriting, codes[firsts], news[firsts])[alike]
    lacks_witness = ~changes["is_witnessed"].to_numpy() & (proof is Proof.WITNESS)
    return np.maximum(doubts, (lacks_witness | (proof is Proof.PERSON)) * Doubt.UNPROVEN)


def _demoted(cells: pl.DataFrame) -> pl.DataFrame:
    """A weighed change keeps its confidence, but may be more than a respelling."""
    is_doubted = pl.col("doubt") > 0
    verdict = (
        pl.when(IS_WEIGHED | ~is_doubted)
        .then("verdict")
        .when(_IS_TWO_THINGS)
        .then(pl.lit(Verdict.POSSIBLE.value))
        .otherwise(pl.lit(Verdict.LIKELY.value))
    )
    may_replace = _IS_TWO_THINGS | (is_doubted & IS_WEIGHED)
    effect = pl.when(may_replace).then(pl.lit("replace")).otherwise("effect")
    return cells.with_columns(verdict=verdict, effect=effect)


def _as_decisions(patterns: list[Pattern], cells: pl.DataFrame, table: ProfiledTable) -> Gated:
    """Gather a column's like doubts in one pattern, so that one decision settles them all."""
    patterns, numbers = list(patterns), cells["pattern"].to_numpy().copy()
    reasons, texts = cells["reason"].clone(), pl.Series([one.text for one in patterns])
    doubted = cells[*CELL, "suggestion", "pattern", "verdict", "rewriting", "doubt"]
    doubted = doubted.with_row_index("at").filter(pl.col("doubt") > 0, ~IS_WEIGHED)
    parts = doubted.partition_by("column", "rewriting", "doubt", as_dict=True)
    for (at, rewriting, _), own in parts.items():
        members = [patterns[number] for number in own["pattern"].unique(maintain_order=True)]
        if len(members) == 1 and members[0].items:
            continue
        name, first = table.dataset.names[at], own.sort("suggestion")[0]
        old = table.dataset.column_text(first["row"].to_numpy(), at).item()
        pair = " and ".join(shown_apart(old, first["suggestion"].item()))
        text = (
            f"{shown(name)} has texts that may differ only in {rewriting or 'how they are written'}"
            f", as {pair}: {counted(len(own), 'row')}"
        )
        if members[0].items:
            reasons.scatter(own["at"], texts.gather(own["pattern"]))
        numbers[own["at"].to_numpy()] = len(patterns)
        steps = tuple(step for one in members if one.items for step in one.steps)
        patterns.append(Pattern(members[0].kind, text, (name,), seen=len(own), steps=steps))
    return Gated(patterns, cells.with_columns(pattern=numbers, reason=reasons))
