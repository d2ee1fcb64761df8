"""The commands of the everyday job: scan and clean."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Group, Parameter

import lowlift
from lowlift.cli.common import DEFAULTS, Common, File, Output
from lowlift.cli.summary import describe_columns, describe_patterns
from lowlift.cli.terminal import notice
from lowlift.errors import LowliftError
from lowlift.options import DEFAULT_MIN_CONFIDENCE, RunOptions, ScanOptions
from lowlift.phrases import counted

OVERRIDE = Parameter(group=Group("Overrides", sort_key=1))


@Parameter(name="*")
@dataclass(frozen=True)
class Overrides:
    """What a scan would otherwise decide for itself.

    Parameters
    ----------
    min_confidence
        Accept the suggestions that have at least this confidence.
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
        Use only these kinds, between commas: combination, spelling, group.
    """

    min_confidence: float = DEFAULT_MIN_CONFIDENCE
    tau: Annotated[str | None, OVERRIDE] = None
    key: Annotated[str | None, OVERRIDE] = None
    ignore: Annotated[list[str] | None, OVERRIDE] = None
    protect: Annotated[list[str] | None, OVERRIDE] = None
    bins: Annotated[list[str] | None, OVERRIDE] = None
    missing: Annotated[list[str] | None, OVERRIDE, Parameter(allow_leading_hyphen=True)] = None
    evidence: Annotated[list[str] | None, OVERRIDE] = None

    def added_to(self, options: RunOptions) -> ScanOptions:
        return ScanOptions(
            **options,
            min_confidence=self.min_confidence,
            tau=self.tau,
            key=self.key,
            ignore=self.ignore,
            protect=self.protect,
            bins=dict(map(_parse_bins, self.bins or [])),
            missing=self.missing,
            evidence=self.evidence and ",".join(self.evidence).split(","),  # type: ignore[typeddict-item]
        )


NO_OVERRIDES = Overrides()


def scan(
    file: File,
    /,
    *,
    output: Annotated[
        Path | None, Parameter(name=["--output", "-o"], allow_leading_hyphen=True)
    ] = None,
    overrides: Overrides = NO_OVERRIDES,
    common: Common = DEFAULTS,
) -> None:
    """List the cells that are probably wrong, each with a reason and a confidence.

    Parameters
    ----------
    output
        Where to write all the findings.
    """
    with common.running(file, output) as options:
        found = lowlift.scan(file, **overrides.added_to(options))
        if output:
            from lowlift.findings import write_findings

            write_findings(found.findings, output)
    notice(*found.notes)
    show = notice if str(output) == "-" else lambda *lines: print(*lines, sep="\n")
    accepted = int(found.findings["accept"].sum())
    total = f"{counted(len(found.findings), 'finding')}; clean would apply {accepted:,}."
    show(*describe_columns(found), *describe_patterns(found), total)


def clean(
    file: File,
    /,
    *,
    output: Output,
    changes: Path | None = None,
    overrides: Overrides = NO_OVERRIDES,
    common: Common = DEFAULTS,
) -> None:
    """Apply the confident findings, and list the rest for review.

    Parameters
    ----------
    output
        Where to write the cleaned table.
    changes
        Where to write the log of changed cells.
    """
    with common.running(file, output, changes) as options:
        result = lowlift.clean(file, **overrides.added_to(options))
        result.write(output, changes)
    notice(*result.notes)
    show = notice if "-" in (str(output), str(changes)) else lambda *lines: print(*lines, sep="\n")
    left = f"{counted(len(result.review), 'finding')} left for review"
    total = f"Changed {counted(len(result.changes), 'cell')} and wrote {output}; {left}."
    show(*describe_columns(result.scan), *describe_patterns(result.scan), total)


def _parse_bins(text: str) -> tuple[str, int | list[float | str]]:
    name, _, bins = text.rpartition("=")
    if not name or not bins:
        raise LowliftError(f"--bins takes COLUMN=COUNT or COLUMN=EDGE,EDGE,..., not {text!r}")
    return name, int(bins) if bins.isdecimal() else [edge for edge in bins.split(",") if edge]
