"""Whole scans of some tables, and the cost of many columns."""

import argparse
import tempfile
import timeit
from pathlib import Path
from statistics import median

from measuring import LOWLIFT, markdown, run_command, unzipped
from tables import generate

import lowlift


def time_scan(name: str, path: Path) -> list[object]:
    """The table's size, and the median seconds of the command and of the function."""
    found = lowlift.scan(path)
    size = f"{found._job.dataset.height:,} × {len(found.columns)}"
    command = run_command(*LOWLIFT, "scan", path, repeats=3)
    warm = median(timeit.repeat(lambda: lowlift.scan(path).findings, number=1, repeat=3))
    return [name, size, command.seconds, warm, command.mebibytes]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, nargs="+", help="gzipped CSV files")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        rows = [
            time_scan(table.name.removesuffix(".csv.gz"), unzipped(table, Path(scratch)))
            for table in given.tables
        ]
        print(markdown(["Table", "Size", "Command s", "Warm s", "MiB"], rows), flush=True)
        seconds = []
        for width in (1000, 10_000):
            generate(300, width).table.write_csv(path := Path(scratch, "wide.csv"))
            seconds.append(run_command(*LOWLIFT, "scan", path).seconds)
        narrow, wide = seconds
        print(f"300 × 1,000 takes {narrow:.1f} s, and 300 × 10,000 {wide / narrow:.1f} times that")
