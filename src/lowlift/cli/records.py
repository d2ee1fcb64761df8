"""The flags with which scan and clean keep a report, or the rules."""

from dataclasses import dataclass
from pathlib import Path

from cyclopts import Parameter

import lowlift
from lowlift.cli.summary import describe_saved
from lowlift.cli.terminal import notice
from lowlift.errors import LowliftError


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

    def write(self, result: lowlift.ScanResult | lowlift.CleanResult, overwrite: bool) -> None:
        if self.report:
            result.report(self.report, self.show or ())
        if self.save_rules:
            found = result.scan if isinstance(result, lowlift.CleanResult) else result
            found.save_rules(self.save_rules, overwrite=overwrite)
            notice(*describe_saved(found))


NO_RECORDS = Records()
