"""Keeping people out of a page that is sent on. It shows only their suspect cells."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from lowlift.findings.patterns import Pattern
from lowlift.phrases import shown
from lowlift.reviewing.report.subject import Subject


def without_personal_values(subject: Subject, show: Sequence[str]) -> Subject:
    """Hide the personal columns that the user did not name, also from keys and reasons."""
    detection, names = subject.detection, subject.dataset.names
    key_columns = subject.source.key_columns
    asked = {*show, *([] if key_columns else [subject.settings.key])}
    hidden = {names[at] for at in detection.analysis.respelled.personal_columns} - asked
    reworded = {
        number: _without_values(pattern)
        for number, pattern in detection.patterns.items()
        if len(pattern.columns) > 1 and hidden.intersection(pattern.columns)
    }
    texts = {number: pattern.text for number, pattern in reworded.items()}
    findings = subject.findings.with_columns(
        reason=pl.col("pattern").replace_strict(texts, default=pl.col("reason"))
    )
    if hidden.intersection(key_columns):
        findings = findings.with_columns(key=pl.lit(None, pl.String))
    detection = replace(detection, patterns=detection.patterns | reworded)
    return replace(subject, detection=detection, findings=findings, hidden=frozenset(hidden))


def _without_values(pattern: Pattern) -> Pattern:
    names = " and ".join(map(shown, pattern.columns))
    text = f"{names} do not go together as they do in other rows"
    return Pattern(pattern.kind, text, pattern.columns, seen=pattern.seen)
