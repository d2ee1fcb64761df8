"""`lowlift export`."""

from pathlib import Path
from typing import Literal

import lowlift
from lowlift.cli.common import (
    OptionalOutput,
    refuse_overwriting,
)
from lowlift.cli.terminal import notice


def export(
    rules: Path,
    /,
    *,
    to: Literal["sql", "holoclean"],
    table: str = "data",
    output: OptionalOutput = None,
) -> None:
    """Give stored rules as an SQL query, or as denial constraints for HoloClean.

    Parameters
    ----------
    rules
        A rules file from scan --save-rules.
    to
        The language.
    table
        The table that the query reads.
    output
        Where to write, in place of standard output.
    """
    from lowlift.files import atomic_output

    refuse_overwriting([rules], [output])
    exported = lowlift.export(rules, to, table=table)
    with atomic_output(output or "-") as temporary:
        temporary.write_bytes(exported.encode())
    notice(*exported.notes)
