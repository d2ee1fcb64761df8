"""The commands of the exact method: mine, repair and sweep."""

import csv
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

import lowlift
from lowlift.cli.common import DEFAULTS, RESEARCH, Common, File, Output, named_numbers
from lowlift.cli.terminal import aligned, notice, some_rows
from lowlift.errors import LowliftError
from lowlift.options import DEFAULT_TAUS, MeasureName, Pruning, SafetyName, SimilarityName
from lowlift.phrases import counted, name_items

if TYPE_CHECKING:
    from lowlift import MineResult

Format = Literal["table", "csv", "jsonl"]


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


def repair(
    file: File,
    /,
    *,
    tau: str,
    output: Output,
    changes: Path | None = None,
    max_size: int | None = None,
    safety: Annotated[SafetyName, RESEARCH] = "exact",
    block_size: Annotated[int | Literal["all"] | None, RESEARCH] = None,
    similarity: Annotated[SimilarityName, RESEARCH] = "lin",
    weight: Annotated[list[str] | None, RESEARCH] = None,
    common: Common = DEFAULTS,
) -> None:
    """Repair the rows that hold forbidden itemsets, and create no new ones.

    Parameters
    ----------
    tau
        The highest lift (rows seen over rows expected) that is forbidden, above 0 and below 1.
    output
        Where to write the repaired table.
    changes
        Where to write the log of changed cells.
    max_size
        The most values in an itemset.
    safety
        The test that a repair must pass.
    block_size
        Rows a block, for the paper's test: a number or `all`. By default 1/(2 tau).
    similarity
        How the nearest donor is measured.
    weight
        A column's weight in the similarity, as COLUMN=NUMBER. May be repeated.
    """
    with common.running(file, output, changes) as options:
        result = lowlift.repair(
            file,
            tau,
            max_size=max_size,
            safety=safety,
            block_size=block_size,
            similarity=similarity,
            weights=named_numbers(weight, "--weight"),
            **options,
        )
        result.write(output, changes)
    rows, left = result.changes["row"].n_unique(), result.unrepaired
    cells = counted(len(result.changes), "cell")
    notice(*result.notes, f"Changed {cells} in {counted(rows, 'row')}; wrote {output}.")
    listed = f": {some_rows(left, len(left))}" if left else ""
    notice(f"{counted(len(left), 'row')} left unrepaired{listed}.")


def sweep(
    file: File,
    /,
    *,
    tau: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    max_size: int | None = None,
    format: Format = "table",
    common: Common = DEFAULTS,
) -> None:
    """Show how many itemsets and dirty rows each of several thresholds gives.

    Parameters
    ----------
    tau
        The thresholds. By default seven, from 0.001 to 0.1.
    max_size
        The most values in an itemset.
    format
        How to print the counts.
    """
    with common.running(file) as options:
        counts = lowlift.sweep(file, tau or DEFAULT_TAUS, max_size=max_size, **options)
    if format == "table":
        rows = [[f"{number:,}" for number in row] for row in counts.iter_rows()]
        header = ["tau", "itemsets", "dirty rows", "most rows an itemset"]
        print(*aligned([header, *rows], right=range(1, 4)), sep="\n")
    else:
        print(counts.write_csv() if format == "csv" else counts.write_ndjson(), end="")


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
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(names)
    writer.writerows(
        [json.dumps(field, ensure_ascii=False) for field in record.values()]
        for record in _records(found)
    )
