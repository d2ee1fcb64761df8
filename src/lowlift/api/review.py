"""`review`: a scan, and its page in the browser."""

import os
import sys
import tempfile
import webbrowser
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Unpack

from lowlift.api.scan import scan
from lowlift.api.scan_result import ScanResult
from lowlift.files.outputs import PathName
from lowlift.options import Option, ScanOptions, Table
from lowlift.signatures import documented

PagePath = Annotated[
    PathName | None, Option("Where to write the page. By default in a new temporary folder.")
]
OpensBrowser = Annotated[bool, Option("Open the page in a browser, if there is a screen.")]


@dataclass(frozen=True)
class ReviewResult:
    """Where the page for review is.

    Attributes
    ----------
    path : Path
        The HTML file.
    is_opened : bool
        Whether a browser was started with it.
    scan : ScanResult
        The scan that the page shows.

    Examples
    --------
    >>> lowlift.review(lowlift.example("rodents"), browser=False).is_opened
    False
    """

    path: Path
    is_opened: bool
    scan: ScanResult


@documented
def review(
    data: Table,
    path: PagePath = None,
    *,
    browser: OpensBrowser = True,
    **options: Unpack[ScanOptions],
) -> ReviewResult:
    """Scan, and open a web page on which to decide about the findings.

    The page shows whole rows, so only this user can read its file. Download the decisions from it,
    and give them to `apply`, or to `clean` as `decisions`.

    Returns
    -------
    ReviewResult
        The page's path, and the scan.

    Examples
    --------
    >>> lowlift.review(lowlift.example("rodents"), "review.html", browser=False).path.name
    'review.html'
    """
    found = scan(data, **options)
    page = Path(path or Path(tempfile.mkdtemp(prefix="lowlift-"), "review.html"))
    found._report(page, None, is_applied=False)
    can_open = browser and _has_screen() and page.is_file()
    return ReviewResult(page, can_open and webbrowser.open(page.resolve().as_uri()), found)


def _has_screen() -> bool:
    """With none, Python would start a text browser, which cannot run the page."""
    has_display = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    return has_display or sys.platform in ("win32", "darwin")
