"""`lowlift mine`."""

import csv
import io
import json
import sys
from typing import TYPE_CHECKING, Annotated

import lowlift
from lowlift.cli.common import DEFAULTS, RESEARCH, Common, File, Format
from lowlift.cli.terminal import aligned, notice, some_rows
from lowlift.errors import LowliftError
from lowlift.options import MeasureName, Pruning
from lowlift.phrases import counted, name_items

if TYPE_CHECKING:
    from lowlift import MineResult


def mine(
    file: File,
    /,
    *,
    tau: str | None = None,
    max_size: int | None = None,
    format: Format = "table",
    measure: Annotated[MeasureName, RESEARCH] = "lift",
    top: Annotated[int | None, RESEARCH] = None,
    pruning: Annotated[str | None, RESEARCH] = None,
    common: Common = DEFAULTS,
) -> None:
    """List every forbidden itemset, lowest lift first.

    Parameters
    ----------
    tau
        The highest lift (rows seen over rows expected) that is forbidden, above 0 and below 1.
    max_size
        The most values in an itemset. With --top it is 3 by default.
    format
        How to print the itemsets.
    measure
        The measure of likeliness for --top.
    top
        List only this many, the least likely. Needs no --tau.
    pruning
        Prune with only these rules, between commas: min-support, support-diff, lift-denominator,
        frequency-bound, split-bound; or `none`.
    """
    rules = _parse_pruning(pruning)
    with common.running(file) as options:
        found = lowlift.mine(
            file, tau, max_size=max_size, measure=measure, top=top, pruning=rules, **options
        )
    notice(*found.notes)
    {"table": _print_table, "csv": _print_csv, "jsonl": _print_json_lines}[format](found)
    limit = f" of up to {found.max_size} values" if found.max_size else ""
    notice(
        f"{counted(len(found), 'itemset')}{limit} in {counted(len(found.dirty_rows), 'row')}"
        f" ({found.visited:,} itemsets visited)."
    )


def _parse_pruning(text: str | None) -> Pruning:
    if text is None:
        return Pruning()
    chosen = {name.strip().replace("-", "_") for name in text.split(",")} - {"none"}
    if unknown := chosen - set(Pruning._fields):
        rules = ", ".join(Pruning._fields).replace("_", "-")
        raise LowliftError(f"there is no pruning rule {min(unknown)!r}; the rules are {rules}")
    return Pruning(*(rule in chosen for rule in Pruning._fields))


def _print_table(found: "MineResult") -> None:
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


def _records(found: "MineResult") -> list[dict[str, object]]:
    return [
        {"items": one.items, "support": one.support, "expected": one.expected, "lift": one.lift}
        | {found.measure: one.score, "rows": one.rows}
        for one in found
    ]


def _print_json_lines(found: "MineResult") -> None:
    sys.stdout.write("".join(json.dumps(record) + "\n" for record in _records(found)))


def _print_csv(found: "MineResult") -> None:
    # As JSON, the items start with a brace, so no spreadsheet takes a value for a formula.
    names = dict.fromkeys(["items", "support", "expected", "lift", found.measure, "rows"])
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(names)
    writer.writerows(
        [json.dumps(field, ensure_ascii=False) for field in record.values()]
        for record in _records(found)
    )
    sys.stdout.buffer.write(text.getvalue().encode())
