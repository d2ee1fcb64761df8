"""`lowlift review`."""

from typing import Unpack

import lowlift
from lowlift.cli.common import OptionalOutput, running
from lowlift.cli.summary import show
from lowlift.cli.terminal import notice
from lowlift.options import ScanOptions, Table
from lowlift.phrases import counted


def review(
    file: Table,
    /,
    *,
    output: OptionalOutput = None,
    no_browser: bool = False,
    **options: Unpack[ScanOptions],
) -> None:
    """Scan, and open a page on which to decide about the findings. It shows whole rows.

    Parameters
    ----------
    output
        Where to write the page. By default in a new temporary folder.
    no_browser
        Only print the page's path.
    """
    with running(file, options, other_outputs=[output]):
        page = lowlift.review(file, output, browser=not no_browser, **options)
    notice(*page.scan.notes)
    waiting = counted(int((~page.scan.findings["accept"]).sum()), "open finding")
    show(
        [f"{'Opened' if page.is_opened else 'Open'} this page, with {waiting}:", str(page.path)],
        beside=[output],
    )
