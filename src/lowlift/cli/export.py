"""`lowlift export`."""

import lowlift
from lowlift.cli.common import OptionalOutput
from lowlift.cli.terminal import notice
from lowlift.options import Language, QueriedTable, RulesFile
lazy from lowlift.files import atomic_output, check_outputs
lazy from lowlift.files.permissions import Readers


def export(
    rules: RulesFile,
    /,
    *,
    to: Language,
    table: QueriedTable = "data",
    output: OptionalOutput = None,
) -> None:
    """Give stored rules as an SQL query, dbt tests, a pandera schema or HoloClean's constraints.

    Parameters
    ----------
    output
        Where to write, in place of standard output.
    """
    check_outputs([rules], [output])
    known = lowlift.Rules.read(rules)
    check_outputs(known.reference_files, [output])
    exported = lowlift.export(known, to, table=table)
    with atomic_output(output or "-", Readers.of([rules])) as temporary:
        temporary.write_bytes(exported.encode())
    notice(*exported.notes)
