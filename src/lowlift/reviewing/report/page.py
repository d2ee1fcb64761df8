"""Filling in the page's template."""

import gzip
import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import fields
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

from lowlift.files import atomic_output
from lowlift.files.outputs import PathName
from lowlift.files.permissions import OWNER_ONLY, Readers
from lowlift.findings.steps import IS_PROPOSED
from lowlift.phrases import counted, shown
from lowlift.reviewing.report import charts
from lowlift.reviewing.report.content import page_content
from lowlift.reviewing.report.crosstables import cross_tables
from lowlift.reviewing.report.privacy import without_personal_values
from lowlift.reviewing.report.subject import Subject
from lowlift.reviewing.templates import ASSETS, render

# Each comes after those that it imports.
SCRIPTS = (
    *("dom", "redrawing", "text", "changes", "charts", "editor", "keys", "overview", "finding"),
    *(f"report/{name}" for name in ("content", "decisions", "download", "filters", "cards")),
    *("report/steps", "report/main"),
)


def write_report(
    subject: Subject, path: PathName, show: Sequence[str] | None, readers: Readers
) -> None:
    """Write the report. Without `show` it has whole rows, so only its owner may read it."""
    for name in show or ():
        subject.dataset.position(name)
    if show is not None:
        subject = without_personal_values(subject, show)
    script = "".join(_without_imports(_asset(f"script/{name}.js")) for name in SCRIPTS)
    content = _packed(page_content(subject, show))
    page = render(
        "report.html",
        subject=subject,
        name=Path(subject.source.name).name,  # The full path could be private.
        has_proposals=not subject.steps.filter(IS_PROPOSED).is_empty(),
        has_whole_rows=show is None,
        pictures=cross_tables(subject),
        sweep=charts.sweep(subject),
        distributions=charts.distributions(subject),
        record=_record(subject),
        content=content,
        content_hash=sha256(content.encode()).hexdigest(),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        style=_asset("style/base.css") + _asset("style/report.css"),
    )
    with atomic_output(path, OWNER_ONLY if show is None else readers) as temporary:
        temporary.write_bytes(page.encode())


def _asset(name: str) -> str:
    return (ASSETS / name).read_text("utf-8")


def _without_imports(module: str) -> str:
    """Strip a module's imports and exports, since a page that is one file can import nothing."""
    return re.sub(r"^import [^;]*;\n|^export ", "", module, flags=re.MULTILINE)


def _packed(content: dict[str, Any]) -> str:
    return b64encode(gzip.compress(msgspec.json.encode(content), 5, mtime=0)).decode()


def _record(subject: Subject) -> dict[str, str]:
    """Return the input's digest, the version and the settings: what it takes to repeat the scan."""
    record = {"Input SHA-256": subject.source.digest(), "Lowlift": version("lowlift")}
    if found := subject.detection.analysis.combinations:
        record["Mining"] = (
            f"combinations of up to {found.max_size} values, at τ {float(found.tau):g}"
        )
    for field in fields(subject.settings):
        if field.name not in ("knowledge", "context_limits"):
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
