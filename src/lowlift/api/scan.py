"""`scan`: the suspect cells of a table, with no settings needed."""

from dataclasses import fields, replace
from typing import Any, Unpack, cast

from lowlift.api.finishing import notes_on
from lowlift.api.job import PLAIN_IDENTIFIERS, Job
from lowlift.api.references import References
from lowlift.api.scan_result import ScanResult
from lowlift.api.scan_steps import AskedSteps
from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.settings import Settings
from lowlift.files.identifiers import Withholding
from lowlift.findings import locate, read_decisions
from lowlift.options import RunOptions, ScanOptions, Table
from lowlift.phrases import shown
from lowlift.rules import Rules
from lowlift.rules.checking import notes_for_scan, require_columns
from lowlift.rules.near_misses import near_misses
from lowlift.runtime.forking import fork_safe
from lowlift.scanning.analysis import analyse
from lowlift.scanning.deciding import decide
from lowlift.signatures import documented
from lowlift.steps import Fix, Trim
from lowlift.teaching.examples import answers_in, open_examples, refuse_strangers
from lowlift.teaching.outcomes import notes_on_examples
from lowlift.teaching.reviews import read_review
from lowlift.teaching.teacher import guide, with_examples

_TAUGHT_BY = ("rules", "decisions", "examples")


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
    asked = AskedSteps.take_from(running)
    references = References.read(running.pop("reference", None), running.pop("pair", None))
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
    detection, offer = asked.follow(detection, job, known, reviewed, opened)
    notes = [*notes_on_examples(detection), *notes, *notes_on(offer.finished, job)]
    findings = locate(detection.named_cells, job.source, job.dataset, analysis.key)
    return ScanResult(job, detection, findings, offer, tuple(learned), tuple(notes))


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
