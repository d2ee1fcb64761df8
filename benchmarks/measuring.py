"""What the benchmarks share: timing, peak memory, and Markdown tables."""

import gzip
import subprocess
import sys
import timeit
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median, median_low
from typing import NamedTuple

LOWLIFT = (sys.executable, "-m", "lowlift")

# A child starts with its parent's peak memory, so a small process in between does the measuring.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


class Run(NamedTuple):
    seconds: float
    mebibytes: float


def median_time(function: Callable[[], object], repeats: int = 5) -> float:
    """The median of some runs, after one that warms it up. What takes seconds runs once more."""
    is_slow = timeit.timeit(function, number=1) > 2
    return median(timeit.repeat(function, number=1, repeat=1 if is_slow else repeats))


def run_command(*arguments: object, repeats: int = 1) -> Run:
    """The median run of a whole command, with its peak memory."""
    command = [sys.executable, "-c", _MEASURE, *map(str, arguments)]
    printed = [subprocess.check_output(command, stderr=subprocess.DEVNULL) for _ in range(repeats)]
    return median_low(Run(*map(float, one.split())) for one in printed)


def unzipped(path: Path, folder: Path) -> Path:
    plain = folder / f"{path.parent.name}_{path.stem}"
    plain.write_bytes(gzip.decompress(path.read_bytes()))
    return plain


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(_cell, line))} |\n" for line in lines)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
