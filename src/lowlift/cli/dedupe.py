"""`lowlift dedupe`."""

from pathlib import Path
from typing import Unpack

import lowlift
from lowlift.cli.common import OptionalOutput, Overwrite, running
from lowlift.cli.summary import describe_changed, show, stream_beside
from lowlift.cli.terminal import notice
from lowlift.errors import LowliftError
from lowlift.options import (
    EntityColumns,
    GroupDecisions,
    MatchingRules,
    Merge,
    RecordSource,
    RunOptions,
    Table,
)
lazy from lowlift.cli.groups import describe_groups


def dedupe(
    file: Table,
    /,
    *,
    output: OptionalOutput = None,
    on: EntityColumns = None,
    source: RecordSource = None,
    merge: Merge = False,
    changes: Path | None = None,
    findings: Path | None = None,
    decisions: GroupDecisions = None,
    rules: MatchingRules = None,
    save_rules: Path | None = None,
    overwrite: Overwrite = False,
    **options: Unpack[RunOptions],
) -> None:
    """Find the rows that are the same person, firm or thing, even if they are written differently.

    Parameters
    ----------
    output
        Where to write the table, with the columns entity and entity_confidence, or merged.
    changes
        Where to write the log, with which apply can undo a merge.
    findings
        Where to write the groups, for a person to say yes or no.
    save_rules
        Where to write a recipe with this step and its answers.
    """
    if not output and (merge or changes):
        raise LowliftError("--merge and --changes need --output")
    tables = [output, changes, findings]
    with running(file, options, tables, [save_rules], [decisions, rules]):
        result = lowlift.dedupe(
            file, on=on, source=source, merge=merge, decisions=decisions, rules=rules, **options
        )
        if findings:
            result.write_findings(findings, overwrite=overwrite)
        if save_rules:
            result.save_rules(save_rules, overwrite=overwrite)
        if output:
            result.write(output, changes, overwrite=overwrite)
    notice(*result.notes)
    outputs = [*tables, save_rules]
    if merge:
        closing = f"{describe_changed(result)} and wrote {output}."
    elif output:
        closing = f"Wrote {output}, with the columns entity and entity_confidence."
    else:
        closing = "To write each row's entity, add -o FILE; to keep one row of each, --merge too."
    show([*describe_groups(result, stream_beside(outputs).isatty()), closing], beside=outputs)
