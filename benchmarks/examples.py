"""How right `clean` is after a user who knows the truth has corrected 20 rows."""

import argparse
import time
from pathlib import Path

import polars as pl
from accuracy import compare, read
from measuring import markdown, median_time

import lowlift


def answered(rows: pl.DataFrame, truth: pl.DataFrame) -> pl.DataFrame:
    numbers = rows.to_series()
    return truth[numbers].insert_column(0, numbers)


def trial(pair: Path, source: str | None, size: int) -> list[object]:
    dirty, truth = read(pair / "dirty.csv.gz"), read(pair / "clean.csv.gz")
    alone = compare(
        dirty, truth, lowlift.clean(dirty, fix="all", source=source).table.fill_null("")
    )
    scan_seconds = median_time(lambda: lowlift.scan(dirty, source=source), 2)
    start = time.perf_counter()
    examples = answered(lowlift.sample(dirty, size, source=source).table, truth)
    cleaned = lowlift.clean(dirty, fix="all", source=source, examples=examples)
    scans = (time.perf_counter() - start) / scan_seconds
    taught = compare(dirty, truth, cleaned.table.fill_null(""))
    return [pair.name, alone.f1, taught.precision, taught.recall, taught.f1, scans]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, nargs="+", help="has dirty.csv.gz and clean.csv.gz")
    parser.add_argument("--source", action="append", default=[], metavar="NAME=COLUMN")
    parser.add_argument("-n", type=int, default=20)
    given = parser.parse_args()
    sources = dict(one.split("=") for one in given.source)
    rows = [trial(pair, sources.get(pair.name), given.n) for pair in given.pairs]
    print(markdown(["Table", "F1 with none", "Precision", "Recall", "F1", "Time, in scans"], rows))
