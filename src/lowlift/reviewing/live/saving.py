"""Writing the cleaned table, its log and its recipe."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from lowlift.errors import LowliftError
from lowlift.files.compression import split_name
from lowlift.files.outputs import is_stream
from lowlift.phrases import some_values
from lowlift.reviewing.live.asking import Request
from lowlift.reviewing.live.history import effect_of
from lowlift.reviewing.live.safe_fixes import is_taken_back
from lowlift.reviewing.live.session import Session
from lowlift.reviewing.live.tracking import are_dismissed
from lowlift.rules import Rules
from lowlift.steps.recipe import Finished
from lowlift.teaching.rejections import rejections_of


class Saved(NamedTuple):
    table: Path
    log: Path | None
    recipe: Path

    @classmethod
    def beside(cls, table: Path, has_log: bool) -> Saved:
        stem, _ = split_name(table)
        log, recipe = (table.with_name(stem + end) for end in (".log.csv", ".recipe.toml"))
        return cls(table, log if has_log else None, recipe)

    @property
    def paths(self) -> list[Path]:
        return [path for path in self if path]


class WouldReplaceError(LowliftError):
    """A file is in the way that this review did not write, or that has been changed since."""


class SaveTarget(Request):
    def answer(self, session: Session) -> str:
        return str(session.scanned.outputs.table)


class Save(Request):
    table: str
    overwrite: bool = False
    has_log: bool = True  # No undo can restore some things, such as a formula that is removed.

    def answer(self, session: Session) -> dict[str, Any]:
        if not self.table.strip() or "\0" in self.table:
            raise LowliftError("name a file for the cleaned table")
        table = Path(self.table.strip()).expanduser()
        try:
            saved, finished = save(session, table, self.overwrite, self.has_log)
        except WouldReplaceError as error:
            return {"wouldReplace": str(error)}
        return {
            "files": {name: str(path) for name, path in saved._asdict().items() if path},
            "effect": effect_of(session.replayer.start, finished.draft),
            "commands": next_commands(session, saved),
        }


def save(
    session: Session, table: Path, overwrite: bool, has_log: bool = True
) -> tuple[Saved, Finished]:
    """The table is what the whole recipe makes of the input, whatever the page has shown."""
    outputs = session.scanned.outputs
    if is_stream(table) and not table.is_dir():
        raise LowliftError(f"{table} is no file; name one")
    saved = Saved.beside(outputs.table.parent / table, has_log)
    outputs.check(*saved.paths)
    written = session.state.work.written
    strangers = [
        x.name for x in saved.paths if x.exists() and written.get(str(x)) != x.stat().st_mtime_ns
    ]
    if strangers and not overwrite:
        verb = "exist" if len(strangers) > 1 else "exists"
        raise WouldReplaceError(f"{some_values(strangers)} {verb} already")
    finished, rules = finished_table(session), rules_of(session)
    outputs.write(finished, saved.table, saved.log)
    rules.write(saved.recipe)
    session.note_saved(saved.paths)
    return saved, finished


def finished_table(session: Session) -> Finished:
    return session.replayer.run(session.replayer.start, session.state.recipe)


def rules_of(session: Session) -> Rules:
    """The given rules, with this recipe and all that was rejected. Their fixes are steps now."""
    given, detection = session.scanned.rules, session.scanned.detection
    findings, work = session.first_look.findings, session.state.work
    is_undone = findings.select(is_taken_back(work)).to_series()
    is_rejected = are_dismissed(findings, work.dismissals) | is_undone
    cells = detection.named_cells.with_columns(is_rejected=is_rejected)
    rejections = [
        *given.rejections,
        *detection.guidance.rejections,
        *rejections_of(cells, [], detection, session.draft.dataset),
    ]
    # Rules that declare some columns must declare all that they name.
    named = {name for one in rejections for name in (one.column, *one.where, *one.columns)}
    needed = {one.name: one for one in session.analysis.profiles if one.name in named}
    return replace(
        given,
        columns={**needed, **given.columns} if given.declares_columns else given.columns,
        lessons=list(dict.fromkeys(rejections)),
        steps=tuple(session.state.recipe),
        declined=tuple(session.declined),
    )


def next_commands(session: Session, saved: Saved) -> dict[str, str]:
    """For the next file: the same steps and no others, or those and then a new review."""
    outputs, recipe = session.scanned.outputs, str(saved.recipe)
    table, *reading = outputs.next_input
    commands = {
        "apply": ["apply", table, recipe, "-o", "next-cleaned" + split_name(saved.table)[1]],
        "review": ["review", table, "--rules", recipe, *outputs.scan_flags],
    }
    return {name: shlex.join(["lowlift", *words, *reading]) for name, words in commands.items()}
