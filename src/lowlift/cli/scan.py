"""`lowlift scan`."""

from typing import Unpack

import lowlift
from lowlift.cli.common import OptionalOutput, Overwrite, Verbose, running
from lowlift.cli.records import NO_RECORDS, Records
from lowlift.cli.summary import describe_waiting, summarize_scan
from lowlift.options import ScanOptions, Table
from lowlift.phrases import counted


def scan(
    file: Table,
    /,
    *,
    output: OptionalOutput = None,
    records: Records = NO_RECORDS,
    overwrite: Overwrite = False,
    verbose: Verbose = False,
    **options: Unpack[ScanOptions],
) -> None:
    """List the cells that are probably wrong, each with a reason and a confidence.

    Parameters
    ----------
    output
        Where to write all the findings, as .csv or .xlsx.
    """
    outputs = [output, records.report, records.save_rules]
    with running(file, options, [output], [records.report, records.save_rules], scans=True):
        found = lowlift.scan(file, **options)
        records.write(found, overwrite)
        if output:
            found.write(output, overwrite=overwrite)
    accepted = int(found._findings["accept"].sum())
    total = counted(len(found._findings), "finding")
    fixable = f"{accepted:,}" if accepted else "none"
    closing = [f"{total}; lowlift clean would fix {fixable}. A scan changes nothing."]
    closing += describe_waiting(found)
    if output:
        closing.append(f"Wrote all the findings to {output}.")
    elif len(found._findings):
        closing.append("To see them all, use lowlift review, or add -o findings.csv.")
    summarize_scan(
        found,
        closing,
        outputs,
        is_applied=False,
        verbose=verbose,
        has_accepted=bool(options.get("accept")),
    )
