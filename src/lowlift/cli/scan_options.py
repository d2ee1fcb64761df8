"""The options that scan and clean share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Group, Parameter

import lowlift
from lowlift.cli.summary import describe_saved
from lowlift.cli.terminal import notice
from lowlift.errors import LowliftError
from lowlift.options import DEFAULT_MIN_CONFIDENCE, FixName, RunOptions, ScanOptions

OVERRIDE = Parameter(group=Group("Overrides", sort_key=1))


@Parameter(name="*")
@dataclass(frozen=True)
class Overrides:
    """What a scan would otherwise decide for itself.

    Parameters
    ----------
    fix
        Also accept the confident findings that fill a missing value, replace a value, or all.
        Without it, only respellings are accepted.
    source
        The column that names who reported each row. The sources then vote where they disagree.
    min_confidence
        Accept the suggestions that have at least this confidence.
    rules
        A rules file, for its columns, its saved fixes and rejections, and your combinations.
    decisions
        Reviewed findings of this table. What was accepted or rejected there is learned from.
    examples
        Rows of this table as they should be, such as those from sample, corrected.
    tau
        The highest lift (rows seen over rows expected) that is forbidden.
    key
        The column that names a row in the findings.
    ignore
        A column to leave out. May be repeated.
    protect
        A column that may never change. May be repeated.
    bins
        COLUMN=COUNT, or COLUMN=EDGE,EDGE,... A count of 0 keeps each value. May be repeated.
    missing
        A text that means a missing value, in place of the usual ones. May be repeated.
    evidence
        Use only these kinds, between commas: spelling, format, group, combination, name,
        outlier, relation, junk, misplaced, sentinel, text, duplicate.
    """

    fix: list[FixName] | None = None
    source: str | None = None
    min_confidence: float = DEFAULT_MIN_CONFIDENCE
    rules: Path | None = None
    decisions: Path | None = None
    examples: Path | None = None
    tau: Annotated[str | None, OVERRIDE] = None
    key: Annotated[str | None, OVERRIDE] = None
    ignore: Annotated[list[str] | None, OVERRIDE] = None
    protect: Annotated[list[str] | None, OVERRIDE] = None
    bins: Annotated[list[str] | None, OVERRIDE] = None
    missing: Annotated[list[str] | None, OVERRIDE, Parameter(allow_leading_hyphen=True)] = None
    evidence: Annotated[list[str] | None, OVERRIDE] = None

    @property
    def inputs(self) -> list[Path | None]:
        return [self.rules, self.decisions, self.examples]

    def added_to(self, options: RunOptions) -> ScanOptions:
        return ScanOptions(
            **options,
            fix=self.fix,
            source=self.source,
            min_confidence=self.min_confidence,
            rules=self.rules,
            decisions=self.decisions,
            examples=self.examples,
            tau=self.tau,
            key=self.key,
            ignore=self.ignore,
            protect=self.protect,
            bins=dict(map(_parse_bins, self.bins or [])),
            missing=self.missing,
            evidence=self.evidence and ",".join(self.evidence).split(","),  # type: ignore[typeddict-item]
        )


@Parameter(name="*")
@dataclass(frozen=True)
class Records:
    """What to keep of a scan, beside its findings.

    Parameters
    ----------
    report
        Where to write a web page for review.
    show
        A column that the report shows for every finding. May be repeated.
    save_rules
        Where to write what was learned, for check.
    """

    report: Path | None = None
    show: list[str] | None = None
    save_rules: Path | None = None

    def __post_init__(self) -> None:
        if self.show and not self.report:
            raise LowliftError("--show applies only to --report")

    def write(self, result: "lowlift.ScanResult | lowlift.CleanResult") -> None:
        if self.report:
            result.report(self.report, self.show or ())
        if self.save_rules:
            found = result.scan if isinstance(result, lowlift.CleanResult) else result
            found.save_rules(self.save_rules)
            notice(*describe_saved(found))


NO_OVERRIDES, NO_RECORDS = Overrides(), Records()


def _parse_bins(text: str) -> tuple[str, int | list[float | str]]:
    name, _, bins = text.rpartition("=")
    if not name or not bins:
        raise LowliftError(f"--bins takes COLUMN=COUNT or COLUMN=EDGE,EDGE,..., not {text!r}")
    return name, int(bins) if bins.isdecimal() else [edge for edge in bins.split(",") if edge]
