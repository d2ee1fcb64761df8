"""`lowlift review`."""

from contextlib import suppress
from typing import Unpack

import lowlift
from lowlift.cli.common import OptionalOutput, running
from lowlift.cli.summary import show
from lowlift.cli.terminal import notice
from lowlift.options import Port, ScanOptions, Table, WorkPath
from lowlift.phrases import counted


def review(
    file: Table,
    /,
    *,
    output: OptionalOutput = None,
    no_browser: bool = False,
    port: Port = 0,
    work: WorkPath = None,
    **options: Unpack[ScanOptions],
) -> None:
    """Take a table from raw to finished in the browser, and save it with its recipe.

    Parameters
    ----------
    output
        Where Save writes the cleaned table; by default beside the input. A name that ends in
        .html gets a page in one file instead, with whole rows, and nothing is served.
    no_browser
        Only print the page's address.
    """
    with running(file, options, other_outputs=[output], scans=True):
        page = lowlift.review(
            file, output, browser=not no_browser, wait=False, port=port, work=work, **options
        )
    notice(*page.scan.notes)
    opening = f"{'Opened' if page.is_opened else 'Open'} this page"
    heading = f"{opening}. To check: {page._tally.describe_left()}."
    if not page._server:
        show([heading, str(page.path)], beside=[output])
        return
    session = page._server.session
    if earlier := len(session.state.work.standing):
        print(f"Going on from your {counted(earlier, 'earlier decision')}.")
    print(heading, page.url, "To stop, press Ctrl-C. Your work is kept.", sep="\n", flush=True)
    with page, suppress(KeyboardInterrupt):
        page.wait()
    is_saved = session.saved_recipe == session.state.recipe
    print("Stopped." if is_saved else "Stopped. To go on, and to save, run the same command again.")
