"""What a scan hands out: its findings, its rules and its report."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import polars as pl

from lowlift.api.job import Job
from lowlift.api.notebook import FINDING_COLUMNS, compact_table
from lowlift.api.overwriting import keep_decisions
from lowlift.api.proposing import Offer
from lowlift.api.saving import write_rules
from lowlift.domains.profiles import Profile
from lowlift.files.outputs import PathName
from lowlift.findings import write_findings
from lowlift.findings.patterns import Pattern
from lowlift.findings.rejections import Rejection
from lowlift.findings.steps import done_lines
from lowlift.options import Frame
from lowlift.phrases import name_items
from lowlift.rules import Rules
from lowlift.rules.learning import learn_rules
from lowlift.runtime.forking import fork_safe
from lowlift.scanning.deciding import Detection
from lowlift.steps import Fix
from lowlift.steps.recipe import Finished
lazy from lowlift.reviewing.report.page import write_report
lazy from lowlift.reviewing.report.subject import Subject


@dataclass(frozen=True, repr=False)
class ScanResult:
    """What `scan` found, and how it took the table.

    Examples
    --------
    >>> found = lowlift.scan(lowlift.example("rodents"))
    >>> found.key
    'recordID'
    >>> found.write("findings.csv")
    >>> found.report("report.html", show=["locality"])
    >>> found.save_rules("rules.json")
    """

    _job: Job
    _detection: Detection
    _findings: pl.DataFrame
    _offer: Offer
    _shown_steps: tuple[Fix, ...] = ()  # by the examples
    _notes: tuple[str, ...] = ()

    @property
    def _finished(self) -> Finished | None:
        """The table after the accepted findings and the recipe, if there is one."""
        return self._offer.finished

    @property
    def _all_findings(self) -> pl.DataFrame:
        """The findings about cells, rows and clusters, and then the steps."""
        return pl.concat([self._findings, self._step_lines])

    @property
    def _step_lines(self) -> pl.DataFrame:
        """The recipe's steps, and then those that are proposed."""
        done = self._finished.done if self._finished else []
        proposed = self._offer.lines(self._job.source, self._first_proposed_pattern)
        return pl.concat([done_lines(done, len(self._detection.patterns) + 1), proposed])

    @property
    def _first_proposed_pattern(self) -> int:
        return len(self._detection.patterns) + len(self.done) + 1

    @cached_property
    @fork_safe
    def findings(self) -> Frame:
        """The findings table, with a row for each suspect cell. `clean` makes the accepted ones."""
        return self._job.handed_out(self._all_findings)

    @property
    def notes(self) -> list[str]:
        """What was assumed in reading the table and any decisions, and options that might fit."""
        return [*self._job.source.notes, *self._detection.analysis.notes, *self._notes]

    @property
    def learned(self) -> list[str]:
        """What the examples and decisions have taught, in words."""
        detection, guidance = self._detection, self._detection.guidance
        lessons: list[Fix | Rejection] = [
            *self._shown_steps,
            *guidance.steps,
            *guidance.rejections,
        ]
        return [
            *(f"{name_items(items)} is legitimate" for items in guidance.legitimate),
            *(lesson.describe() for lesson in lessons),
            *detection.analysis.respelled.remarks,
            *detection.remarks,
        ]

    @property
    def done(self) -> list[str]:
        """What each step of the recipe would do, in words."""
        return [one.describe() for one in self._finished.done] if self._finished else []

    @property
    @fork_safe
    def proposed(self) -> dict[int, str]:
        """The steps that could finish the table, in words, by the numbers that `accept` takes."""
        return {number: one.reason for number, one in enumerate(self._offer.proposals, 1)}

    @property
    def columns(self) -> list[Profile]:
        """What was decided about each column, and why."""
        return self._detection.analysis.profiles

    @property
    def key(self) -> str | None:
        """The column that names a row in the findings."""
        return (
            None
            if self._detection.analysis.key is None
            else self.columns[self._detection.analysis.key].name
        )

    @property
    @fork_safe
    def patterns(self) -> dict[int, Pattern]:
        """The patterns by their number in the findings, the weightiest first, then proposals."""
        proposed = enumerate(self._offer.proposals, self._first_proposed_pattern)
        return self._detection.patterns | {number: one.pattern for number, one in proposed}

    @property
    @fork_safe
    def waiting(self) -> dict[str, int]:
        """For each effect that `fix` left out, how many confident findings it would accept."""
        cells = self._detection.cells.filter(is_confident=True, accept=False)
        return dict(sorted(cells["effect"].value_counts().rows()))

    @property
    @fork_safe
    def tau(self) -> float | None:
        """The highest lift that counted as forbidden, if any column could be mined."""
        found = self._detection.analysis.combinations
        return float(found.tau) if found else None

    @property
    @fork_safe
    def max_size(self) -> int | None:
        """The largest itemset size that was covered."""
        found = self._detection.analysis.combinations
        return found.max_size if found else None

    @cached_property
    @fork_safe
    def rules(self) -> Rules:
        """What the scan learned, with the impossible and legitimate combinations that it knew."""
        return self._with_recipe(learn_rules(self._detection))

    def _with_recipe(self, rules: Rules) -> Rules:
        """The rules with the steps that this scan made and declined, as private as its input."""
        steps, readers = self._finished.recipe.steps if self._finished else (), self._job.readers
        return replace(rules, steps=tuple(steps), declined=self._offer.declined, _readers=readers)

    @fork_safe
    def write(self, path: PathName, *, overwrite: bool = False) -> None:
        """Write the findings, for review in a spreadsheet.

        Parameters
        ----------
        path : path
            The file to write: CSV, or the form that its extension names, such as .xlsx.
        overwrite : bool, default=False
            Replace the file even if it holds a person's decisions.
        """
        job = self._job
        job.check_outputs(path)
        if not overwrite:
            keep_decisions(path, self._findings, self._detection.cells["is_confident"])
        write_findings(self._all_findings, Path(path), job.source.legacy_encoding, job.readers)

    @fork_safe
    def save_rules(self, path: PathName, *, overwrite: bool = False) -> None:
        """Write `rules`, for `check` and for later scans.

        Parameters
        ----------
        path : path
            The file to write: TOML if its name ends in .toml, or else JSON.
        overwrite : bool, default=False
            Replace the file even if it holds rules of a person's own, which these lack.
        """
        write_rules(self.rules, path, self._job, overwrite)

    def report(self, path: PathName, show: Sequence[str] = ()) -> None:
        """Write a web page on which another person can review the findings.

        Parameters
        ----------
        path : path
            The HTML file to write.
        show : sequence of str, default=()
            Columns to show for every finding. Otherwise the page has only the key, and the columns
            that bear on each finding.
        """
        self._report(path, show, is_applied=False)

    @fork_safe
    def _report(self, path: PathName, show: Sequence[str] | None, is_applied: bool) -> None:
        job = self._job
        job.check_outputs(path)
        job.resources.report("Writing the report")
        parts = (
            job.source,
            job.dataset,
            self._detection.analysis.settings,
            self._detection,
            self._findings,
        )
        show = [show] if isinstance(show, str) else show
        write_report(Subject(*parts, self._step_lines, is_applied), path, show, job.readers)

    def __repr__(self) -> str:
        return f"<{len(self._findings):,} findings in {len(self._detection.patterns):,} patterns>"

    @fork_safe
    def _repr_html_(self) -> str:
        return compact_table(self, self._findings.select(FINDING_COLUMNS))
