"""`review`: a scan, and its page in the browser."""

import html
import os
import sys
import tempfile
import webbrowser
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Unpack

from lowlift.api.scan import scan
from lowlift.api.scan_result import ScanResult
from lowlift.errors import LowliftError
from lowlift.files import atomic_output
from lowlift.files.forms import names_a_table
from lowlift.files.outputs import PathName
from lowlift.files.permissions import OWNER_ONLY
from lowlift.findings.faults import Tally
from lowlift.options import Option, Port, ScanOptions, Table, WorkPath
from lowlift.rules import Rules
from lowlift.runtime.forking import refuse_after_fork
from lowlift.signatures import documented
lazy from lowlift.api.live_review import as_changed, serve
lazy from lowlift.reviewing.live.saving import finished_table, rules_of, save
lazy from lowlift.reviewing.live.server import Server

OpensBrowser = Annotated[bool, Option("Open the page in a browser, if there is a screen.")]
OutputPath = Annotated[
    PathName | None,
    Option(
        "Where Save writes the cleaned table; by default beside the input. A name that ends in "
        ".html gets a page in one file instead, and nothing is served."
    ),
]
Waits = Annotated[
    bool | None,
    Option(
        "Return only when the review is stopped. By default a script waits if it has opened a "
        "browser, and a notebook or a prompt goes on."
    ),
]


@dataclass(frozen=True, repr=False)
class ReviewResult:
    """A review. It is served until it is stopped, or Python ends; `with` stops it too.

    Attributes
    ----------
    path : Path
        An HTML file that is the page, or that leads to the live one.
    is_opened : bool
        Whether a browser was started with it.
    scan : ScanResult
        The scan that the review started from.

    Examples
    --------
    >>> with lowlift.review(lowlift.example("rodents"), browser=False, work="work.json") as live:
    ...     live.save("cleaned.csv")
    >>> live.table.height == lowlift.apply(lowlift.example("rodents"), live.rules).table.height
    True
    """

    path: Path
    is_opened: bool
    scan: ScanResult
    _server: Server | None = None

    @property
    def url(self) -> str:
        """The page's address. That of a live page has a secret, which lets its holder in."""
        return self._server.url if self._server else self.path.resolve().as_uri()

    @property
    def table(self) -> Any:
        """The table as the live page now shows it, in a dataframe as `clean` gives."""
        with self._live.lock:
            return as_changed(self.scan._job, finished_table(self._live.session)).table

    @property
    def rules(self) -> Rules:
        """The recipe that gives that table, with the findings that were rejected."""
        with self._live.lock:
            return rules_of(self._live.session)

    def save(self, path: PathName | None = None, *, overwrite: bool = False) -> None:
        """Write the table, and beside it its log and its recipe, as the page's Save does.

        Parameters
        ----------
        path : path or None, default=None
            Where to write the table. By default, where the page would.
        overwrite : bool, default=False
            Replace files even if this review did not write them.
        """
        session = self._live.session
        with self._live.lock:
            save(session, Path(path or session.scanned.outputs.table).absolute(), overwrite)

    def wait(self) -> None:
        """Return when the review has been stopped on its page."""
        self._live.wait()

    def stop(self) -> None:
        """Stop serving. The work is kept, and the next review of this table goes on from it."""
        if self._server:
            self._server.stop()

    def __enter__(self) -> ReviewResult:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def _live(self) -> Server:
        if not self._server:
            raise LowliftError("a page in one file has no live table; give its download to apply")
        return self._server

    @property
    def _tally(self) -> Tally:
        if not self._server:
            return Tally.of(self.scan._findings)
        with self._server.lock:
            return Tally.of(self._server.session.state.findings)

    def __repr__(self) -> str:
        return f"<review at {self.path}>"

    def _repr_html_(self) -> str | None:
        if not (self._server and self._server.is_running):
            return None
        url = html.escape(self.url)
        return (
            f'<p><a href="{url}" target="_blank" rel="noreferrer">Open the review in a tab</a></p>'
            f'<iframe src="{url}" title="Lowlift review" width="100%" height="700"></iframe>'
        )


@documented
def review(
    data: Table,
    path: OutputPath = None,
    *,
    browser: OpensBrowser = True,
    wait: Waits = None,
    port: Port = 0,
    work: WorkPath = None,
    **options: Unpack[ScanOptions],
) -> ReviewResult:
    """Scan, and serve a page on which to take the table from raw to finished.

    Each decision is a step of a recipe, and is on disk at once. The input is never changed.

    Returns
    -------
    ReviewResult
        The page's address, and the table and the recipe as they now are.

    Raises
    ------
    LowliftError
        If the table cannot be read, an option does not fit it, or another review has it open.

    Examples
    --------
    >>> lowlift.review(lowlift.example("rodents"), "review.html", browser=False).path.name
    'review.html'
    """
    if path is not None and not names_a_table(Path(path)):
        found = scan(data, **options)
        found._report(path, None, is_applied=False)
        return ReviewResult(Path(path), browser and _opened(Path(path)), found)
    refuse_after_fork("a live review")
    if options.get("client") is not None:
        raise LowliftError(
            "a live review runs on one machine; drop `client`, or name an .html file"
        )
    found = scan(data, **options)
    server = serve(found, data, options, path, work, port)
    page = _leading_to(server.url)
    result = ReviewResult(page, browser and _opened(page), found, server)
    if wait or (wait is None and result.is_opened and not _is_interactive()):
        with result:
            result.wait()
    return result


def _leading_to(url: str) -> Path:
    """Other users can read the command that starts a browser, so it must not have the secret."""
    page = Path(tempfile.mkdtemp(prefix="lowlift-"), "review.html")
    with atomic_output(page, OWNER_ONLY) as temporary:
        temporary.write_text(
            f'<!doctype html><meta http-equiv="refresh" content="0; url={url}">'
            f'<title>Lowlift</title><a href="{url}">Open the review</a>'
        )
    return page


def _opened(page: Path) -> bool:
    # With no screen, Python would start a text browser, which cannot run the page.
    has_display = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    has_screen = has_display or sys.platform in ("win32", "darwin")
    return has_screen and page.is_file() and webbrowser.open(page.resolve().as_uri())


def _is_interactive() -> bool:
    return hasattr(sys, "ps1") or not {"IPython", "marimo"}.isdisjoint(sys.modules)
