"""`review`: a scan, and its page in the browser."""

import os
import sys
import tempfile
import webbrowser
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from lowlift.api.scan import ScanResult, scan
from lowlift.files import Data
from lowlift.files.outputs import PathName
from lowlift.options import ScanOptions


@dataclass(frozen=True)
class ReviewResult:
    """The page's `path`, whether a browser was started with it, and the `scan` that it shows."""

    path: Path
    is_opened: bool
    scan: ScanResult


def review(
    data: Data,
    path: PathName | None = None,
    *,
    browser: bool = True,
    **options: Unpack[ScanOptions],
) -> ReviewResult:
    """Scan, write a page with whole rows that only this user can read, and open it."""
    found = scan(data, **options)
    page = Path(path or Path(tempfile.mkdtemp(prefix="lowlift-"), "review.html"))
    found._report(page, None, is_applied=False)
    can_open = browser and _has_screen() and page.is_file()
    return ReviewResult(page, can_open and webbrowser.open(page.resolve().as_uri()), found)


def _has_screen() -> bool:
    """With none, Python would start a text browser, which cannot run the page."""
    has_display = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    return has_display or sys.platform in ("win32", "darwin")
