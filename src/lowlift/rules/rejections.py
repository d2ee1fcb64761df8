"""Turning the patterns that a person rejected into legitimate combinations."""

import polars as pl

from lowlift.detection.detect import Detection
from lowlift.detection.settings import Combination
from lowlift.errors import LowliftError
from lowlift.findings import Decisions
from lowlift.phrases import counted

_SAME_FINDING = ["row", "column", "fingerprint"]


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
    return stored, notes


def _rejected_patterns(findings: pl.DataFrame, decisions: Decisions) -> list[int]:
    """Those of which every finding has a "no", or has lost the acceptance that the scan gave it.

    A finding that the scan did not accept, and that nobody touched, is not rejected.
    """
    theirs = decisions.findings.select(*_SAME_FINDING, kept="accept", said_no=decisions.is_rejected)
    both = findings.join(theirs, on=_SAME_FINDING, how="left")
    if len(theirs) and both["kept"].is_null().all():
        raise LowliftError("none of the decisions is about a finding of this scan")
    is_rejected = (pl.col("said_no") | (pl.col("accept") & ~pl.col("kept"))).fill_null(False)
    patterns = both.group_by("pattern").agg(is_rejected=is_rejected.all())
    return patterns.filter("is_rejected")["pattern"].sort().to_list()
