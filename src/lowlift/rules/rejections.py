"""Turning the patterns that a person rejected into legitimate combinations."""

import polars as pl

from lowlift.columns.profiles import Combination
from lowlift.detection.detect import Detection
from lowlift.errors import LowliftError
from lowlift.findings import Decisions
from lowlift.phrases import counted

_SAME_FINDING = ["row", "column", "kind", "fingerprint"]


def legitimate_combinations(
    findings: pl.DataFrame, detection: Detection, decisions: Decisions
) -> tuple[list[Combination], list[str]]:
    """The values of the rejected patterns that have any to store, and notes on what was done."""
    rejected = [detection.patterns[number] for number in _rejected_patterns(findings, decisions)]
    mined = {profile.name: profile for profile in detection.profiles if profile.is_mined}
    # A misspelt number is a cell's text, where the rules know only bins.
    stored = [
        pattern.items
        for pattern in rejected
        if pattern.items
        and pattern.items.keys() <= mined.keys()
        and not (len(pattern.items) == 1 and mined[pattern.columns[0]].is_binned)
    ]
    notes = [f"took {counted(len(stored), 'rejected pattern')} as legitimate"]
    if left := len(rejected) - len(stored):
        notes.append(f"passed over {counted(left, 'rejected pattern')} that rules cannot express")
    return list({frozenset(items.items()): items for items in stored}.values()), notes


def is_rejected(findings: pl.DataFrame, decisions: Decisions) -> pl.Series:
    """Which findings have a "no", or have lost the acceptance that the scan gave them.

    A finding that the scan did not accept, and that nobody touched, is not rejected.
    """
    both = _beside_decisions(findings, decisions)
    return (both["said_no"] | (both["accept"] & ~both["kept"])).fill_null(False)


def _beside_decisions(findings: pl.DataFrame, decisions: Decisions) -> pl.DataFrame:
    theirs = decisions.findings.select(*_SAME_FINDING, kept="accept", said_no=decisions.is_rejected)
    theirs = theirs.unique(_SAME_FINDING, keep="last")
    return findings.join(theirs, on=_SAME_FINDING, how="left", maintain_order="left")


def _rejected_patterns(findings: pl.DataFrame, decisions: Decisions) -> list[int]:
    if len(decisions.findings) and _beside_decisions(findings, decisions)["kept"].is_null().all():
        raise LowliftError("none of the decisions is about a finding of this scan")
    # The other cell of a rejected combination is no longer in doubt.
    marked = findings.with_columns(is_rejected=is_rejected(findings, decisions))
    is_settled = pl.col("is_rejected").any().over("row", "reason") & ~pl.col("accept")
    kept = marked.filter(~pl.col("is_rejected") & ~is_settled)["pattern"]
    return sorted(set(findings["pattern"]) - set(kept))
