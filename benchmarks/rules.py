"""False alarms and recall of `check` with rules learned on half of each table, and its speed."""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from formats import read_text
from measuring import median_time

import lowlift
from lowlift.files import open_source

TIMED_TABLES = ("adult_rule", "tax")


def read_pair(folder: Path) -> tuple[pl.DataFrame, pl.DataFrame]:
    clean, dirty = (read_text(folder / f"{one}.csv.gz").fill_null("") for one in ("clean", "dirty"))
    dirty.columns = clean.columns
    return clean, dirty


def measure_quality(folder: Path, seed: int, learn_dirty: bool) -> list[str]:
    clean, dirty = read_pair(folder)
    learned, held_out = np.array_split(np.random.default_rng(seed).permutation(len(clean)), 2)
    rules = lowlift.scan((dirty if learn_dirty else clean)[learned]).rules
    clean, dirty = clean[held_out], dirty[held_out]
    alarms, found = len(lowlift.check(clean, rules).rows), lowlift.check(dirty, rules)
    is_wrong = (clean != dirty).to_numpy().any(axis=1)
    is_caught = np.isin(np.arange(len(dirty)), found.rows)
    is_unseen = np.zeros(len(dirty), np.bool_)
    for (column,), unseen in found.unseen.group_by("column"):
        is_new = dirty[column].is_in(unseen["value"].implode())
        is_unseen |= (is_new & (dirty[column] != clean[column])).to_numpy()
    return [
        folder.name,
        *(f"{count:,}" for count in (len(clean), len(rules.forbidden), len(rules.dependencies))),
        f"{alarms:,}",
        f"{1000 * alarms / len(clean):.2f}",
        f"{is_wrong.sum():,}",
        f"{is_caught[is_wrong].mean():.2f}",
        f"{(is_caught | is_unseen)[is_wrong].mean():.2f}",
    ]


def measure_speed(folder: Path, rows: int) -> list[str]:
    """Rules from the clean table, on rows drawn from the dirty one."""
    clean, dirty = read_pair(folder)
    with tempfile.TemporaryDirectory() as scratch:
        path, rules = Path(scratch, "table.csv"), Path(scratch, "rules.json")
        lowlift.scan(clean).save_rules(rules)
        dirty.sample(rows, with_replacement=True, seed=0).write_csv(path)
        runs = partial(lowlift.check, rules=rules), open_source, read_text
        for run in runs:
            run(path)
        check, ours, polars = (median_time(partial(run, path)) for run in runs)
    return [
        folder.name,
        f"{rows:,}",
        f"{check:.2f}",
        f"{check / ours:.1f}",
        f"{check / polars:.1f}",
    ]


def print_row(cells: list[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_header(*names: str) -> None:
    print_row(list(names))
    print("|---" + "|---:" * (len(names) - 1) + "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds quality/NAME/*.csv.gz")
    parser.add_argument("--rows", type=int, default=1_000_000, help="for timing; 0 skips it")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--learn-dirty", action="store_true", help="learn from the dirty half")
    options = parser.parse_args()
    print_header(
        *("Table", "Rows checked", "Combinations", "Dependencies", "False alarms", "In 1,000"),
        *("Wrong rows", "Recall", "With unseen values"),
    )
    for path in sorted(options.data.glob("quality/*/clean.csv.gz")):
        print_row(measure_quality(path.parent, options.seed, options.learn_dirty))
    if options.rows:
        print()
        print_header("Table", "Rows", "check (s)", "× Lowlift's reading", "× Polars' reading")
        for name in TIMED_TABLES:
            print_row(measure_speed(options.data / "quality" / name, options.rows))


if __name__ == "__main__":
    main()
