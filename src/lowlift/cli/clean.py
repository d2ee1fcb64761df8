"""`lowlift clean`."""

from pathlib import Path

import lowlift
from lowlift.cli.common import DEFAULTS, Common, File, Output, refuse_overwriting
from lowlift.cli.scan_options import NO_OVERRIDES, NO_RECORDS, Overrides, Records
from lowlift.cli.summary import describe_waiting, summarize_scan
from lowlift.phrases import counted


def clean(
    file: File,
    /,
    *,
    output: Output,
    changes: Path | None = None,
    records: Records = NO_RECORDS,
    overrides: Overrides = NO_OVERRIDES,
    common: Common = DEFAULTS,
) -> None:
    """Fix how values are written, and list what would change their meaning.

    Parameters
    ----------
    output
        Where to write the cleaned table.
    changes
        Where to write the log of changed cells.
    """
    outputs = [output, changes, records.report, records.save_rules]
    with common.running(file, *outputs, tables=[output, changes]) as options:
        refuse_overwriting(overrides.inputs, outputs)
        result = lowlift.clean(file, **overrides.added_to(options))
        records.write(result)
        result.write(output, changes)
    total = f"Changed {counted(len(result.changes), 'cell')} and wrote {output}."
    if len(result.review):
        page = records.report or "the page that --report FILE.html writes"
        waiting = counted(len(result.review), "finding")
        total += f" Left for review: {waiting}; see {page}.{describe_waiting(result.scan)}"
    summarize_scan(result.scan, total, outputs)
