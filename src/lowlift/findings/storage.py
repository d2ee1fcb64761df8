"""Findings tables on disk."""

from pathlib import Path

import polars as pl

from lowlift.files import atomic_output


def write_findings(findings: pl.DataFrame, path: Path) -> None:
    with atomic_output(path) as temporary:
        findings.write_csv(temporary)
