"""`lowlift scan`."""

import lowlift
from lowlift.cli.common import DEFAULTS, Common, File, OptionalOutput, refuse_overwriting
from lowlift.cli.scan_options import NO_OVERRIDES, NO_RECORDS, Overrides, Records
from lowlift.cli.summary import describe_waiting, summarize_scan
from lowlift.phrases import counted


def scan(
    file: File,
    /,
    *,
    output: OptionalOutput = None,
    records: Records = NO_RECORDS,
    overrides: Overrides = NO_OVERRIDES,
    common: Common = DEFAULTS,
) -> None:
    """List the cells that are probably wrong, each with a reason and a confidence.

    Parameters
    ----------
    output
        Where to write all the findings, as .csv or .xlsx.
    """
    outputs = [output, records.report, records.save_rules]
    with common.running(file, *outputs, tables=[output]) as options:
        refuse_overwriting(overrides.inputs, outputs)
        found = lowlift.scan(file, **overrides.added_to(options))
        records.write(found)
        if output:
            found.write(output)
    accepted = int(found.findings["accept"].sum())
    total = f"{counted(len(found.findings), 'finding')}; clean would apply {accepted:,}."
    total += describe_waiting(found)
    summarize_scan(found, total, outputs)
