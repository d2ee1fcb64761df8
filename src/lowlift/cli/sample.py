"""`lowlift sample`."""

from typing import Annotated

from cyclopts import Parameter

import lowlift
from lowlift.cli.common import DEFAULTS, Common, File, Output, refuse_overwriting
from lowlift.cli.scan_options import NO_OVERRIDES, Overrides
from lowlift.cli.summary import show
from lowlift.cli.terminal import notice
from lowlift.options import DEFAULT_EXAMPLES
from lowlift.phrases import counted


def sample(
    file: File,
    /,
    *,
    output: Output,
    rows: Annotated[int, Parameter(name=["--rows", "-n"])] = DEFAULT_EXAMPLES,
    overrides: Overrides = NO_OVERRIDES,
    common: Common = DEFAULTS,
) -> None:
    """Pick the rows that would teach most if you corrected them.

    Parameters
    ----------
    output
        Where to write the rows, as .csv or .xlsx.
    rows
        How many rows to pick.
    """
    with common.running(file, output, tables=[output]) as options:
        refuse_overwriting(overrides.inputs, [output])
        picked = lowlift.sample(file, rows, **overrides.added_to(options))
        picked.write(output)
    notice(*picked.scan.notes)
    wrote = f"Wrote {counted(len(picked.table), 'row')} to {output}."
    show(
        [f"{wrote} Correct every wrong cell in them, and give the file to clean --examples."],
        beside=[output],
    )
