"""Long and wide tables on one machine, as whole commands, against Polars reading the same file."""

import argparse
import tempfile
import time
import timeit
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl
from measuring import LOWLIFT, markdown, run_command
from tables import generate

import lowlift

SHAPES = [(100_000, 12), (1_000_000, 12), (10_000_000, 12), (100_000, 50), (10_000, 200)]


def measure_shape(height: int, width: int, folder: Path) -> list[object]:
    path, log = folder / "table.csv", folder / "changes.csv"
    table, errors = generate(height, width)
    table.write_csv(path)
    del table
    reading = median(timeit.repeat(lambda: pl.read_csv(path), number=1, repeat=3))
    scan = run_command(*LOWLIFT, "scan", path, "-o", folder / "findings.csv")
    clean = run_command(
        *LOWLIFT, "clean", path, "-o", folder / "out.csv", "--changes", log, "--fix", "all"
    )
    changes = pl.read_csv(log, infer_schema=False).select(
        pl.col("row").cast(int) - 2, "column", truth="suggestion"
    )
    fixed = len(changes.join(errors, on=["row", "column", "truth"]))
    times = [reading, scan.seconds, scan.seconds / reading, clean.seconds, clean.seconds / reading]
    peak = max(scan.mebibytes, clean.mebibytes)
    return [f"{height:,} × {width}", *times, peak, fixed / len(changes), fixed / len(errors)]


def measure_donors(dirty_rows: int) -> list[object]:
    """Repair a table with twenty clean rows to each dirty one, whose second column contradicts."""
    height, rng = 20 * dirty_rows, np.random.default_rng(0)
    table = generate(height).table.select("product", "channel", "status", "quantity", "city")
    side = rng.integers(2, size=height)
    table = table.with_columns(
        side=side, twin=np.where(np.arange(height) < dirty_rows, 1 - side, side)
    )
    starts: dict[str, float] = {}
    start = time.perf_counter()
    result = lowlift.repair(
        table,
        0.11,
        max_size=3,
        progress=lambda stage, *_: starts.update({stage: starts.get(stage, time.perf_counter())}),
    )
    total, marks = time.perf_counter() - start, sorted(starts.values())
    search = marks[marks.index(starts["Finding donors"]) + 1] - starts["Finding donors"]
    rows = result.changes["row"].n_unique() + len(result.unrepaired)
    return [height, rows, len(result.unrepaired), search, 1e6 * search / rows, total]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="has mining/")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        rows = [measure_shape(*shape, Path(scratch)) for shape in SHAPES]
    times = ["Polars s", "scan s", "Ratio", "clean s", "Ratio"]
    print(markdown(["Table", *times, "Peak MiB", "Precision", "Recall"], rows), flush=True)
    header = ["Rows", "Dirty rows", "Unrepaired", "Donor search s", "µs a row", "Whole repair s"]
    print(markdown(header, [measure_donors(rows) for rows in (100, 10_000, 100_000)][1:]))
    deep = run_command(
        *LOWLIFT, "mine", given.data / "mining" / "census_wide.csv.gz", "--tau", 0.05
    )
    print(f"census_wide at τ=0.05: {deep.seconds:.1f} s, {deep.mebibytes:,.0f} MiB")
