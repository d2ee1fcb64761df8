"""`lowlift sample`."""

from typing import Unpack

import lowlift
from lowlift.cli.common import Output, Overwrite, running
from lowlift.cli.summary import show
from lowlift.cli.terminal import notice
from lowlift.options import DEFAULT_EXAMPLES, SampleSize, ScanOptions, Table
from lowlift.phrases import counted


def sample(
    file: Table,
    /,
    *,
    output: Output,
    n: SampleSize = DEFAULT_EXAMPLES,
    overwrite: Overwrite = False,
    **options: Unpack[ScanOptions],
) -> None:
    """Pick the rows that would teach most if you corrected them.

    Parameters
    ----------
    output
        Where to write the rows, as .csv or .xlsx.
    """
    with running(file, options, [output], scans=True):
        picked = lowlift.sample(file, n, **options)
        picked.write(output, overwrite=overwrite)
    notice(*picked.scan.notes)
    wrote = f"Wrote {counted(len(picked.table), 'row')} to {output}."
    show(
        [f"{wrote} Correct every wrong cell in them, and give the file to clean --examples."],
        beside=[output],
    )
