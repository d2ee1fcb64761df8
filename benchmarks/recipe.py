"""Time a recipe of ten steps, from file to file, against the same steps written in Polars."""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from measuring import markdown
from tables import sales

import lowlift
from lowlift import steps
from lowlift.files import open_source

RECIPE = [
    steps.DropColumns("index"),
    steps.DropDuplicates(),
    steps.DropRows("quantity < 0"),
    steps.SetMissing("shipped", "unknown"),
    steps.FillDown("ordered"),
    steps.Recase("customer", "upper"),
    steps.Extract("price", r"[\d.]+"),
    steps.Split("product", " / ", ["product", "size"]),
    steps.RenameColumn("net", "amount"),
    steps.Compute("rate", "ROUND(tax / amount, 2)"),
]


def messy_sales(height: int) -> pl.DataFrame:
    rng = np.random.default_rng(0)
    rows = np.arange(height)
    copies = np.where(rng.random(height) < 0.01, rows - 1, rows).clip(0)
    is_odd = pl.Series(rng.random(height) < 0.05)
    table = sales(height).with_columns(
        pl.col("product") + " / " + pl.Series(rng.choice(["S", "M", "L"], height)),
        price="$" + pl.col("price"),
        ordered=pl.when(~is_odd).then("ordered"),
        shipped=pl.when(is_odd.reverse()).then(pl.lit("unknown")).otherwise("shipped"),
    )
    return table[copies].with_row_index()


def by_polars(path: Path, output: Path) -> None:
    parts = pl.col("product").str.splitn(" / ", 2).struct
    table = (
        pl.read_csv(path, infer_schema=False)
        .drop("index")
        .unique(keep="first", maintain_order=True)
        .filter(pl.col("quantity").cast(pl.Int64) >= 0)
        .with_columns(
            pl.col("shipped").replace("unknown", None),
            pl.col("ordered").forward_fill(),
            pl.col("customer").str.to_uppercase(),
            pl.col("price").str.extract(r"([\d.]+)"),
            product=parts[0],
            size=parts[1],
        )
        .rename({"net": "amount"})
        .with_columns(rate=(pl.col("tax").cast(float) / pl.col("amount").cast(float)).round(2))
    )
    table.write_csv(output)


def by_lowlift(path: Path, output: Path, log: Path | None) -> None:
    lowlift.apply(path, RECIPE).write(output, log, overwrite=True)


def median_times(works: list[Callable[[], object]], repeats: int) -> list[float]:
    """The works take turns, so that a busy moment slows them all."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(repeats):
        for work, own in zip(works, times, strict=True):
            start = time.perf_counter()
            work()
            own.append(time.perf_counter() - start)
    return list(map(statistics.median, times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        path, ours, theirs = (Path(name, f"{one}.csv") for one in ("sales", "ours", "theirs"))
        messy_sales(given.rows).write_csv(path)
        logs = [None, Path(name, "log.csv"), Path(name, "log.parquet")]
        works = [partial(by_polars, path, theirs), partial(open_source, path)]
        works += [partial(by_lowlift, path, ours, log) for log in logs]
        polars, reading, *recipes = median_times(works, given.repeats)
        expected = pl.read_csv(theirs)
        assert pl.read_csv(ours).select(expected.columns).equals(expected)
    print(f"Polars takes {polars:.2f} s, and Lowlift's reading {reading:.2f} s.")
    rows = [
        [log.suffix if log else "none", seconds, (seconds - reading) / polars]
        for log, seconds in zip(logs, recipes, strict=True)
    ]
    print(markdown(["Log", "Seconds", "× Polars, less the reading"], rows))


if __name__ == "__main__":
    main()
