"""`lowlift clean`."""

from pathlib import Path

import lowlift
from lowlift.cli.common import DEFAULTS, Common, File, Output, refuse_overwriting
from lowlift.cli.scan_options import NO_OVERRIDES, NO_RECORDS, Overrides, Records
from lowlift.cli.summary import summarize_scan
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
    """Apply the confident findings, and list the rest for review.

    Parameters
    ----------
    output
        Where to write the cleaned table.
    changes
        Where to write the log of changed cells.
    """
    outputs = [output, changes, records.report, records.save_rules]
    with common.running(file, *outputs) as options:
        refuse_overwriting([overrides.rules, overrides.decisions], outputs)
        result = lowlift.clean(file, **overrides.added_to(options))
        records.write(result)
        result.write(output, changes)
    left = f"{counted(len(result.review), 'finding')} left for review"
    total = f"Changed {counted(len(result.changes), 'cell')} and wrote {output}; {left}."
    summarize_scan(result.scan, total, outputs)
