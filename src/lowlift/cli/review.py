"""`lowlift review`."""

import lowlift
from lowlift.cli.common import DEFAULTS, Common, File, OptionalOutput, refuse_overwriting
from lowlift.cli.scan_options import NO_OVERRIDES, Overrides
from lowlift.cli.summary import show
from lowlift.cli.terminal import notice
from lowlift.phrases import counted


def review(
    file: File,
    /,
    *,
    output: OptionalOutput = None,
    no_browser: bool = False,
    overrides: Overrides = NO_OVERRIDES,
    common: Common = DEFAULTS,
) -> None:
    """Scan, and open a page on which to decide about the findings. It shows whole rows.

    Parameters
    ----------
    output
        Where to write the page. By default in a new temporary folder.
    no_browser
        Only print the page's path.
    """
    with common.running(file, output) as options:
        refuse_overwriting(overrides.inputs, [output])
        page = lowlift.review(file, output, browser=not no_browser, **overrides.added_to(options))
    notice(*page.scan.notes)
    waiting = counted(int((~page.scan.findings["accept"]).sum()), "open finding")
    show(
        [f"{'Opened' if page.is_opened else 'Open'} this page, with {waiting}:", str(page.path)],
        beside=[output],
    )
