"""`lowlift mine`."""

import csv
import io
import json
import sys
from typing import Unpack

import lowlift
from lowlift.cli.common import Format, running
from lowlift.cli.terminal import aligned, notice, some_rows
from lowlift.options import (
    ALL_PRUNING,
    MaxSize,
    Measure,
    OptionalTau,
    PruningRules,
    RunOptions,
    Table,
    Top,
)
from lowlift.phrases import counted, name_items
lazy from lowlift import MineResult


def mine(
    file: Table,
    /,
    *,
    tau: OptionalTau = None,
    max_size: MaxSize = None,
    format: Format = "table",
    measure: Measure = "lift",
    top: Top = None,
    pruning: PruningRules = ALL_PRUNING,
    **options: Unpack[RunOptions],
) -> None:
    """List every forbidden itemset, lowest lift first.

    Parameters
    ----------
    format
        How to print the itemsets.
    """
    with running(file, options):
        found = lowlift.mine(
            file, tau, max_size=max_size, measure=measure, top=top, pruning=pruning, **options
        )
    notice(*found.notes)
    {"table": _print_table, "csv": _print_csv, "jsonl": _print_json_lines}[format](found)
    limit = f" of up to {found.max_size} values" if found.max_size else ""
    notice(
        f"{counted(len(found), 'itemset')}{limit} in {counted(len(found.dirty_rows), 'row')}"
        f" ({found.visited:,} itemsets visited)."
    )


def _print_table(found: MineResult) -> None:
    rows = [
        [
            f"{one.score:.6f}",
            f"{one.support:,}",
            f"{one.expected:,.1f}",
            name_items(one.items),
            some_rows(one.rows),
        ]
        for one in found
    ]
    if rows:
        header = [found.measure, "seen", "expected", "itemset", "rows"]
        print(*aligned([header, *rows], right=range(3)), sep="\n")


def _records(found: MineResult) -> list[dict[str, object]]:
    return [
        {"items": one.items, "support": one.support, "expected": one.expected, "lift": one.lift}
        | {found.measure: one.score, "rows": one.rows}
        for one in found
    ]


def _print_json_lines(found: MineResult) -> None:
    sys.stdout.write("".join(json.dumps(record) + "\n" for record in _records(found)))


def _print_csv(found: MineResult) -> None:
    # As JSON, the items start with a brace, so no spreadsheet takes a value for a formula.
    names = dict.fromkeys(["items", "support", "expected", "lift", found.measure, "rows"])
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(names)
    writer.writerows(
        [json.dumps(field, ensure_ascii=False) for field in record.values()]
        for record in _records(found)
    )
    sys.stdout.buffer.write(text.getvalue().encode())
