"""Starting the live review of a scan."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from lowlift.api.changes import ChangedTable
from lowlift.api.finishing import first_draft
from lowlift.api.job import Job
from lowlift.api.scan_result import ScanResult
from lowlift.files.compression import split_name
from lowlift.files.forms import Form
from lowlift.files.outputs import PathName
from lowlift.findings import SCHEMA
from lowlift.options import ReadOptions
from lowlift.reviewing.live.history import Replayer
from lowlift.reviewing.live.server import Server
from lowlift.reviewing.live.session import Session
from lowlift.reviewing.live.start import Outputs, Scanned
from lowlift.reviewing.live.work import WorkFile, usual_work_path
from lowlift.rules import Rules
from lowlift.steps.recipe import Finished
from lowlift.urls import is_url, name_of, without_password

_READING = (*ReadOptions.__annotations__, "key")
_SCANNING = ("reference", "pair", "source", "ignore", "protect", "missing")
_KEPT_AS_WORKBOOK = (".xlsx", ".xlsm")

_running: WeakValueDictionary[Path, Server] = WeakValueDictionary()  # by their work files


def serve(
    found: ScanResult,
    data: object,
    options: Mapping[str, Any],
    table: PathName | None,
    work: PathName | None,
    port: int,
) -> Server:
    job = found._job
    path = Path(work or usual_work_path(job.source, job.dataset)).resolve()
    job.check_outputs(path, table)
    if earlier := _running.pop(path, None):  # A notebook's cell is run again.
        earlier.stop()
    file = WorkFile(path)
    try:
        session = Session(_scanned(found, data, options, table, path), file)
        server = _running[path] = Server(session, Path(job.source.name).name, port)
    except BaseException:
        file.close()
        raise
    return server


def as_changed(job: Job, finished: Finished) -> ChangedTable:
    return ChangedTable(job, SCHEMA.to_frame(), _finished=finished)


def _scanned(
    found: ScanResult, data: object, options: Mapping[str, Any], table: PathName | None, work: Path
) -> Scanned:
    job, protected = found._job, found._detection.analysis.settings.protect
    job = replace(job, inputs=(*job.inputs, work))

    def write(finished: Finished, table: Path, log: Path | None) -> None:
        as_changed(job, finished).write(table, log, overwrite=True)

    known = Rules() if options.get("rules") is None else Rules.read(options["rules"])
    outputs = Outputs(
        Path(table or _usual_table(job)).absolute(),
        job.check_outputs,
        write,
        [_next_name(data, job), *_flags(options, _READING)],
        list(_flags(options, _SCANNING)),
    )
    return Scanned(
        Replayer(first_draft(job, None, protected), job.source, protected),
        found._detection,
        lambda: found._offer.proposals,
        found._with_recipe(known),
        outputs,
    )


def _usual_table(job: Job) -> Path:
    """Beside the input if there is room, and in its form."""
    source = job.source
    if not source.path:
        return Path("cleaned" + source.form.value)
    stem, suffix = split_name(source.path.absolute())
    is_rewritten = source.form is Form.XLSX and suffix.lower() not in _KEPT_AS_WORKBOOK
    suffix = source.form.value if is_rewritten or source.form is Form.SQL else suffix
    folder = source.path.parent if os.access(source.path.parent, os.W_OK) else Path()
    return folder / f"{stem}-cleaned{suffix}"


def _next_name(data: object, job: Job) -> str:
    if is_url(data):
        return name_of(str(data))
    return "next" + (split_name(job.source.path)[1] if job.source.path else ".csv")


def _flags(options: Mapping[str, Any], names: Sequence[str]) -> Iterator[str]:
    """The options as a command takes them. A dataframe cannot be named there."""
    for name in names:
        given, flag = options.get(name), "--" + name.replace("_", "-")
        if isinstance(given, Mapping):
            given = list(map("=".join, given.items()))
        for one in given if isinstance(given, list | tuple) else [given]:
            if isinstance(one, bool):
                yield from [flag] * one
            elif isinstance(one, str | int | os.PathLike):
                yield f"{flag}={without_password(str(one))}"
