"""`lowlift clean`."""

from pathlib import Path
from typing import Unpack

import lowlift
from lowlift.cli.common import Output, Overwrite, Verbose, running
from lowlift.cli.records import NO_RECORDS, Records
from lowlift.cli.summary import describe_changed, describe_waiting, summarize_scan
from lowlift.options import ScanOptions, Table
lazy from lowlift.findings.faults import Tally


def clean(
    file: Table,
    /,
    *,
    output: Output,
    changes: Path | None = None,
    records: Records = NO_RECORDS,
    overwrite: Overwrite = False,
    verbose: Verbose = False,
    **options: Unpack[ScanOptions],
) -> None:
    """Fix how values are written, and list what would change their meaning.

    Parameters
    ----------
    output
        Where to write the cleaned table.
    changes
        Where to write the log of changes.
    """
    outputs = [output, changes, records.report, records.save_rules]
    with running(
        file, options, [output, changes], [records.report, records.save_rules], scans=True
    ):
        result = lowlift.clean(file, **options)
        result.write(output, changes, overwrite=overwrite)
        records.write(result, overwrite)
    closing = [f"{describe_changed(result)} and wrote {output}."]
    if len(result.review):
        page = records.report or "the page that --report FILE.html writes"
        left = Tally.of(result.scan._findings).describe_left()
        closing.append(f"Left for review: {left}; see {page}.")
        closing += describe_waiting(result.scan)
    summarize_scan(
        result.scan,
        closing,
        outputs,
        is_applied=True,
        verbose=verbose,
        has_accepted=bool(options.get("accept")),
    )
