"""`scan` and `clean`: the everyday job, with no settings needed."""

from dataclasses import dataclass, fields
from typing import Any, Unpack, cast

import polars as pl

from lowlift.api.changes import ChangedTable
from lowlift.api.job import Job
from lowlift.detection.columns import Profile
from lowlift.detection.detect import Detection, detect
from lowlift.detection.evidence import Pattern
from lowlift.detection.settings import Settings
from lowlift.files import Data
from lowlift.findings import locate
from lowlift.options import RunOptions, ScanOptions


@dataclass(frozen=True, repr=False)
class ScanResult:
    """`findings` lists the suspect cells, most confident first. `clean` makes the accepted ones."""

    _job: Job
    _settings: Settings
    _detection: Detection
    findings: pl.DataFrame

    @property
    def notes(self) -> list[str]:
        """What was assumed in reading the table."""
        return self._job.source.notes

    @property
    def columns(self) -> list[Profile]:
        """What was decided about each column, and why."""
        return self._detection.profiles

    @property
    def key(self) -> str | None:
        """The column that names a row in the findings."""
        return None if self._detection.key is None else self.columns[self._detection.key].name

    @property
    def patterns(self) -> dict[int, Pattern]:
        """The patterns by their number in the findings, the weightiest first."""
        return self._detection.patterns

    @property
    def tau(self) -> float | None:
        """The highest lift that counted as forbidden, if any column could be mined."""
        found = self._detection.combinations
        return found and float(found.tau)

    @property
    def max_size(self) -> int | None:
        """The largest itemset size that was covered."""
        found = self._detection.combinations
        return found and found.max_size

    def __repr__(self) -> str:
        return f"<{len(self.findings):,} findings in {len(self.patterns):,} patterns>"


@dataclass(frozen=True, repr=False)
class CleanResult(ChangedTable):
    """`review` holds the findings that were not applied, and `scan` the whole scan."""

    review: pl.DataFrame
    scan: ScanResult


def scan(data: Data, **options: Unpack[ScanOptions]) -> ScanResult:
    """Find the cells that are probably wrong, each with a reason and a confidence."""
    running = cast(dict[str, Any], dict(options))
    given = {field.name: running.pop(field.name, None) for field in fields(Settings)}
    settings = Settings(**{name: value for name, value in given.items() if value is not None})
    job = Job.open(data, cast(RunOptions, running))
    detection = detect(job.dataset, settings, job.resources)
    items = detection.cells["suggested_item"].to_numpy()
    suggestions = job.dataset.texts_of(items.clip(0)).set(pl.Series(items < 0), None)
    findings = locate(
        detection.cells.with_columns(suggestion=suggestions), job.source, job.dataset, detection.key
    )
    return ScanResult(job, settings, detection, findings)


def clean(data: Data, **options: Unpack[ScanOptions]) -> CleanResult:
    """Scan, apply the confident findings, and keep the rest for review."""
    found = scan(data, **options)
    return CleanResult(
        found._job, found.findings.filter("accept"), found.findings.filter(~pl.col("accept")), found
    )
