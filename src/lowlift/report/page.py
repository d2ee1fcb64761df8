"""Filling in the page's template."""

import gzip
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import fields
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined

from lowlift.files import atomic_output
from lowlift.files.outputs import PathName
from lowlift.findings.escaping import BLANK, NEEDS_ESCAPE
from lowlift.findings.storage import as_stored
from lowlift.phrases import counted, roughly, shown
from lowlift.report import charts
from lowlift.report.patterns import sections
from lowlift.report.subject import Subject


def write_report(subject: Subject, path: PathName, show: Sequence[str]) -> None:
    for name in show:
        subject.dataset.position(name)
    script, style = (
        (files(__package__) / "assets" / name).read_text("utf-8")
        for name in ("review.js", "page.css")
    )
    template = _environment().get_template("page.html")
    page = template.render(
        subject=subject,
        name=Path(subject.source.name).name,  # The folders are nobody else's business.
        sections=sections(subject, show),
        sweep=charts.sweep(subject),
        distributions=charts.distributions(subject),
        record=_record(subject),
        packed_findings=_packed_findings(subject),
        escaping={"blank": BLANK, "pattern": NEEDS_ESCAPE},
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        style=style,
    )
    with atomic_output(path) as temporary:
        temporary.write_bytes(page.encode())


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("lowlift.report", "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(counted=counted, roughly=roughly, shown=shown, number="{:,}".format)
    return environment


def _packed_findings(subject: Subject) -> str:
    """Every finding as a file would hold it, by column, for the page to download."""
    stored = as_stored(subject.findings, subject.source.legacy_encoding)
    columns = stored.select(everything=pl.struct(pl.all().implode()))
    text = columns["everything"].struct.json_encode().item()
    return b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def _record(subject: Subject) -> dict[str, str]:
    """What someone needs to get the same findings again."""
    record = {"Input SHA-256": subject.source.digest(), "Lowlift": version("lowlift")}
    if found := subject.detection.combinations:
        record["Mining"] = (
            f"combinations of up to {found.max_size} values, at τ {float(found.tau):g}"
        )
    for field in fields(subject.settings):
        if field.name != "knowledge":
            setting = getattr(subject.settings, field.name)
            record[f"--{field.name.replace('_', '-')}"] = _spelled(setting)
    known = subject.settings.knowledge
    if known.profiles or known.legitimate:
        counts = f"{len(known.impossible):,} impossible, {len(known.legitimate):,} legitimate"
        record["Rules"] = f"{counted(len(known.profiles), 'column')}; combinations: {counts}"
    if subject.source.notes:
        record["Reading"] = "; ".join(subject.source.notes)
    return record


def _spelled(setting: object) -> str:
    if isinstance(setting, list | tuple):
        return ", ".join(map(shown, setting)) or "not given"
    return "not given" if setting is None or setting == {} else str(setting)
