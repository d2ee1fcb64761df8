"""Whole scans of some tables, beside those of an earlier release, and the cost of many columns."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import LOWLIFT, markdown, run_command, unzipped
from tables import generate

import lowlift

_WARM = """
import sys, timeit, lowlift
timer = timeit.Timer(lambda: lowlift.scan(sys.argv[1]).findings, "import gc; gc.enable()")
print(sorted(timer.repeat(4, 1)[1:])[1])
"""


def time_scan(path: Path, source: Path) -> tuple[float, float]:
    """The median seconds of the whole command, and of the function in a running process."""
    setting = "env", f"PYTHONPATH={source}"
    warm = float(subprocess.check_output([*setting, sys.executable, "-c", _WARM, path]))
    return run_command(*setting, *LOWLIFT, "scan", path, repeats=3).seconds, warm


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, nargs="+", help="gzipped CSV files")
    parser.add_argument("--before", type=Path, required=True, help="src/ of an earlier release")
    given, rows = parser.parse_args(), []
    own = Path(lowlift.__file__).parents[1]
    with tempfile.TemporaryDirectory() as scratch:
        for table in given.tables:
            path = unzipped(table, Path(scratch))
            (command, warm), before = time_scan(path, own), time_scan(path, given.before)
            name = table.name.removesuffix(".csv.gz")
            rows.append([name, command, command / before[0], warm, warm / before[1]])
        print(markdown(["Table", "Command s", "× before", "Warm s", "× before"], rows), flush=True)
        seconds = []
        for width in (1000, 10_000):
            generate(300, width).table.write_csv(path := Path(scratch, "wide.csv"))
            seconds.append(run_command(*LOWLIFT, "scan", path).seconds)
        narrow, wide = seconds
        print(f"300 × 1,000 takes {narrow:.1f} s, and 300 × 10,000 {wide / narrow:.1f} times that")
