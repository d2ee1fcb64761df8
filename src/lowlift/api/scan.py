"""`scan`: the suspect cells of a table, with no settings needed."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack, cast

import polars as pl

from lowlift.api.finishing import dropping_steps, follow, notes_on
from lowlift.api.job import PLAIN_IDENTIFIERS, Job
from lowlift.api.notebook import FINDING_COLUMNS, compact_table
from lowlift.api.overwriting import keep_decisions, keep_own_rules
from lowlift.api.proposing import Offer
from lowlift.api.references import References
from lowlift.domains.profiles import Profile
from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.settings import Settings
from lowlift.files.identifiers import Withholding
from lowlift.files.outputs import PathName
from lowlift.findings import locate, read_decisions, write_findings
from lowlift.findings.cells import as_edits
from lowlift.findings.patterns import Pattern
from lowlift.findings.rejections import Rejection
from lowlift.findings.steps import accepted_steps, done_lines, rejected_steps
from lowlift.options import Frame, RunOptions, ScanOptions, Table
from lowlift.phrases import name_items, shown
from lowlift.rules import Rules
from lowlift.rules.checking import notes_for_scan, require_columns
from lowlift.rules.learning import learn_rules
from lowlift.rules.near_misses import near_misses
from lowlift.runtime.forking import fork_safe
from lowlift.scanning.analysis import analyse
from lowlift.scanning.deciding import Detection, decide
from lowlift.scanning.recipes import giving_way_to, without_settled
from lowlift.signatures import documented
from lowlift.steps import Fix, SetTypes, Step, Trim
from lowlift.steps.recipe import Finished, Recipe
from lowlift.teaching.adopting import adopted_steps
from lowlift.teaching.examples import Examples, answers_in, open_examples, refuse_strangers
from lowlift.teaching.outcomes import notes_on_examples
from lowlift.teaching.reviews import read_review
from lowlift.teaching.teacher import guide, with_examples
lazy from lowlift.report import Subject, write_report

_TAUGHT_BY = ("rules", "decisions", "examples")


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
    _finished: Finished | None = None  # by the recipe, after the accepted findings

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
    def tau(self) -> float | None:
        """The highest lift that counted as forbidden, if any column could be mined."""
        found = self._detection.analysis.combinations
        return float(found.tau) if found else None

    @property
    def max_size(self) -> int | None:
        """The largest itemset size that was covered."""
        found = self._detection.analysis.combinations
        return found.max_size if found else None

    @cached_property
    @fork_safe
    def rules(self) -> Rules:
        """What the scan learned, with the impossible and legitimate combinations that it knew."""
        job = self._job
        rules = learn_rules(self._detection)
        steps = tuple(self._finished.recipe.steps) if self._finished else ()
        return replace(rules, steps=steps, declined=self._offer.declined, _readers=job.readers)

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
        self._job.check_outputs(path)
        if not overwrite:
            keep_own_rules(path, self.rules)
        self.rules.write(path)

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


@fork_safe
@documented
def scan(data: Table, **options: Unpack[ScanOptions]) -> ScanResult:
    """Find the cells that are probably wrong, each with a reason and a confidence.

    A scan needs no rules and no labels, and changes nothing.

    Returns
    -------
    ScanResult
        The findings, and how each column was taken.

    Raises
    ------
    LowliftError
        If the table cannot be read, or an option does not fit it.

    Examples
    --------
    >>> import polars as pl
    >>> table = pl.DataFrame({"city": ["Oslo", "Rome"] * 20 + ["Rome "], "open": "yes"})
    >>> lowlift.scan(table).findings.select("row", "column", "value", "suggestion").rows()
    [(40, 'city', 'Rome ', 'Rome')]
    """
    running = cast(dict[str, Any], dict(options))
    inputs = rules, decisions, examples = tuple(running.pop(name, None) for name in _TAUGHT_BY)
    drop, types = running.pop("drop", None), running.pop("types", False)
    references = References.read(running.pop("reference", None), running.pop("pair", None))
    accept = running.pop("accept", None)
    given = {field.name: running.pop(field.name, None) for field in fields(Settings)}
    known = None if rules is None else Rules.read(rules)
    reviewed = None if decisions is None else read_decisions(decisions)
    if known:
        given["knowledge"] = known.knowledge
    inputs += (*references.files, *(known.reference_files if known else ()))
    settings = Settings(**{name: value for name, value in given.items() if value is not None})
    is_taught = reviewed is not None or examples is not None
    withholding = None if is_taught or references.given else _withholding(settings)
    job = Job.open(data, cast(RunOptions, running), settings.key, withholding, inputs)
    asked_to_ignore = settings.ignore
    settings, notes = _fitted_to_source(settings, job)
    if known:
        require_columns(
            replace(known, forbidden=(), dependencies=(), limits=()), job.dataset, job.source.name
        )
        notes += near_misses(known, job.dataset)
        notes += notes_for_scan(settings, job.dataset, job.resources)
    table, learned = ProfiledTable.of(job.dataset, settings, job.resources), list[Fix]()
    table, paired = references.added_to(table)
    notes += paired
    opened = None if examples is None else open_examples(examples, job.source, job.dataset)
    if opened:
        corrected, passed_over = answers_in(opened, job.dataset)
        table, notes = with_examples(table, corrected), [*notes, *passed_over]
        learned = [
            one for one in table.settings.knowledge.steps if one not in settings.knowledge.steps
        ]
    analysis, review = analyse(table, job.as_written), None
    if reviewed is not None:
        # Only the findings that were reviewed can tell what the person changed in them.
        review = read_review(reviewed, decide(analysis), job.source, job.dataset)
        notes += reviewed.notes
    detection = decide(analysis, guide(analysis, review))
    refuse_strangers(analysis.settings.knowledge.answers, detection, job.source, job.dataset)
    notes = [*notes_on_examples(detection), *notes]
    accepted = accepted_steps(reviewed.steps) if reviewed else ()
    typing = [SetTypes(ignore=tuple(asked_to_ignore))] if types else []
    recipe = (known.recipe if known else Recipe()).between(
        dropping_steps(drop, asked_to_ignore), [*accepted, *typing]
    )
    declined = [
        *(known.declined if known else ()),
        *(rejected_steps(reviewed.steps) if reviewed else ()),
    ]
    detection, offer = _with_offer(recipe, detection, job, declined, opened, accept)
    finished = offer.finished
    notes += notes_on(finished, job)
    return ScanResult(
        job, detection, _located(detection, job), offer, tuple(learned), tuple(notes), finished
    )


def _located(detection: Detection, job: Job) -> pl.DataFrame:
    return locate(detection.named_cells, job.source, job.dataset, detection.analysis.key)


def _with_offer(
    recipe: Recipe,
    detection: Detection,
    job: Job,
    declined: list[Step],
    examples: Examples | None,
    accept: Any,
) -> tuple[Detection, Offer]:
    """Follow the recipe, and then the proposals that the examples show or that are accepted."""

    def follow_with(steps: list[Step]) -> tuple[Detection, Offer]:
        followed, finished = _followed_by(recipe.between((), steps), detection, job)
        respelled = detection.analysis.respelled
        return followed, Offer(respelled, finished, tuple(dict.fromkeys(declined)))

    followed, offer = follow_with([])
    if adopted := adopted_steps(examples, offer.proposals, offer.bench) if examples else []:
        followed, offer = follow_with(adopted)
    chosen = offer.chosen(accept)
    return follow_with([*adopted, *chosen]) if chosen else (followed, offer)


def _followed_by(
    recipe: Recipe, detection: Detection, job: Job
) -> tuple[Detection, Finished | None]:
    if not recipe:
        return detection, None
    detection = giving_way_to(recipe, detection)
    edits = as_edits(detection.cells.filter("accept"))
    finished = follow(recipe, job, edits, detection.analysis.settings.protect)
    return without_settled(finished, detection), finished


def _withholding(settings: Settings) -> Withholding:
    """On a cluster, a column of identifiers must come here if the rules say anything of it."""
    needed = {*settings.bins}
    for step in settings.knowledge.steps:
        needed |= set() if isinstance(step, Trim) else {step.column, *step.other_columns}
    needed |= {name for one in settings.knowledge.constraints for name in one.column_names}
    for rejection in settings.knowledge.rejections:
        needed |= {rejection.column, *rejection.where}
    return PLAIN_IDENTIFIERS._replace(needed=needed, ignored=settings.ignore)


def _fitted_to_source(settings: Settings, job: Job) -> tuple[Settings, list[str]]:
    """A database's key names its rows, and a column of an unknown type is left out."""
    if settings.key is None and len(job.source.key_columns) == 1:
        settings = replace(settings, key=job.source.key_columns[0])
    unjudged = [job.dataset.names[at] for at in job.source.unjudged_columns]
    note = f"left as they are, for their type: {', '.join(map(shown, unjudged))}"
    knowledge = replace(settings.knowledge, ragged_rows=job.source.ragged_rows)
    settings = replace(settings, ignore=[*settings.ignore, *unjudged], knowledge=knowledge)
    return settings, [note] * bool(unjudged)
