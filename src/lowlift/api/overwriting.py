"""Refusing to replace a file that could not be made again: an undo log, or a person's work."""

from codecs import BOM_UTF8
from collections.abc import Callable
from pathlib import Path

import polars as pl

from lowlift.api.job import Job
from lowlift.errors import LowliftError
from lowlift.files.origin import Origin
from lowlift.files.outputs import PathName, is_stream
from lowlift.findings import read_decisions
from lowlift.findings.matching import matched_changes
from lowlift.findings.steps import IS_PROPOSED
from lowlift.findings.undoing import is_sealed_by
from lowlift.rules import Rules
from lowlift.teaching.examples import answers_in, open_examples

_HEADER = b"row,key,column,value,suggestion,"
_FINDING = ("row", "column", "value", "confidence", "effect")


def keep_log(path: PathName, output: PathName, job: Job) -> None:
    """An old log may go if the input lacks its changes, and so still has what they replaced.

    The log of another table may go only together with that table's output.
    """

    def is_needed() -> bool:
        log = read_decisions(path)
        # A database outlives its script of updates.
        may_be_of_another = bool(job.source.key_columns) or not Path(output).exists()
        if len(log.steps):
            return may_be_of_another or is_sealed_by(log.steps, job.dataset)
        try:
            matched = matched_changes(log.findings, job.source, job.dataset, undo=False)
            return matched.already_made > 0
        except LowliftError:
            return may_be_of_another

    _refuse(path, is_needed, "may be the only log that can undo earlier changes")


def keep_findings_from_a_table(path: PathName) -> None:
    """A slip of the hand may name a log, or reviewed findings, as the output."""

    def are_findings() -> bool:
        return Origin(Path(path)).read(40).removeprefix(BOM_UTF8).startswith(_HEADER)

    _refuse(path, are_findings, "holds findings or a log")


def keep_examples(path: PathName, job: Job) -> None:
    def has_corrections() -> bool:
        examples = open_examples(path, job.source, job.dataset)
        answers, _ = answers_in(examples, job.dataset)
        return bool(examples.new_names) or (answers["value"] != answers["truth"]).any()

    _refuse(path, has_corrections, "holds corrected rows")


def keep_decisions(path: PathName, findings: pl.DataFrame, is_confident: pl.Series) -> None:
    """Old findings may go unless they differ from these in a way that `fix` does not explain."""

    def has_decisions() -> bool:
        old = read_decisions(path)
        if old.said.is_not_null().any() or old.findings["confidence"].has_nulls():
            return True
        # Only a person accepts a proposed step, or writes a word for it.
        if len(old.steps.filter(pl.col("said").is_not_null() | (pl.col("accept") & IS_PROPOSED))):
            return True
        new = findings.with_columns(is_confident=is_confident)
        both = old.findings.join(new, on=_FINDING, nulls_equal=True, suffix="_new")
        is_retyped = pl.col("suggestion").ne_missing(pl.col("suggestion_new"))
        # A scan accepts all the confident findings of an effect, or none but those it was taught.
        is_as_scanned = pl.any_horizontal(
            (pl.col("accept") == accepted).all().over("effect")
            for accepted in (
                pl.col("accept_new"),
                pl.col("is_confident"),
                pl.col("is_confident") & pl.col("effect").eq_missing("respell"),
            )
        )
        return not both.filter(is_retyped | ~is_as_scanned).is_empty()

    _refuse(path, has_decisions, "holds decisions that this scan would not make")


def keep_own_rules(path: PathName, rules: Rules) -> None:
    def has_own_rules() -> bool:
        return any(one not in rules.own for one in Rules.read(path).own)

    _refuse(path, has_own_rules, "holds rules of your own that these lack")


def _refuse(path: PathName, would_be_lost: Callable[[], bool], reason: str) -> None:
    if not Path(path).is_file() or not Path(path).stat().st_size or is_stream(Path(path)):
        return
    try:
        if not would_be_lost():
            return
    except LowliftError:
        reason = "holds something else"
    raise LowliftError(f"{path} {reason}; choose another name, or give `overwrite`")
