"""One Dask worker against two, the bytes that travel, and the memory of the caller."""

import argparse
import itertools
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import polars as pl
import psutil
from measuring import markdown
from tables import generate

import lowlift
from lowlift.table.cluster import connect

PARTS = 8
TAU, MAX_SIZE = 0.05, 3


def loopback_bytes() -> int:
    return sum(
        one.bytes_sent
        for name, one in psutil.net_io_counters(pernic=True).items()
        if name.startswith("lo")
    )


def measure(folder: Path, workers: int) -> dict[str, list[float]]:
    """Seconds and megabytes by stage. The bytes are all that crossed the loopback device."""
    marks: list[tuple[str, float, int]] = []

    def mark(stage: str, *_: int) -> None:
        marks.append((stage, time.perf_counter(), loopback_bytes()))

    with connect("local", workers) as client:
        lowlift.mine(lowlift.example(), 0.01, client=client)  # Load the kernels.
        lowlift.mine(folder, TAU, max_size=MAX_SIZE, client=client, progress=mark)
        mark("scan, whole")
        lowlift.scan(folder, client=client)
        mark("")
    stages: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for (stage, start, before), (_, end, after) in itertools.pairwise(marks):
        stages[stage][0] += end - start
        stages[stage][1] += (after - before) / 1e6
    return stages


def callers_peak(folder: Path, call: str) -> float:
    """The MiB that a fresh process needs for one call, without those of its workers."""
    script = f"""
import sys, lowlift
from lowlift.table.cluster import connect
with connect("local", 2) as client:
    lowlift.{call.format("sys.argv[1], client=client")}
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""
    return int(subprocess.check_output([sys.executable, "-c", script, folder])) / 1024


def write_parts(table: pl.DataFrame, folder: Path) -> Path:
    folder.mkdir()
    for at, part in enumerate(table.iter_slices(len(table) // PARTS)):
        part.write_parquet(folder / f"part.{at}.parquet")
    return folder


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=4_000_000)
    height = parser.parse_args().rows
    calls = {"mine": "mine({}, tau=0.01, max_size=2)", "scan": "scan({})"}
    with tempfile.TemporaryDirectory() as scratch:
        heights = height, 4 * height, 8 * height
        folders = [write_parts(generate(one).table, Path(scratch, str(one))) for one in heights]
        one, two = (measure(folders[0], workers) for workers in (1, 2))
        peaks = [
            [name, *(callers_peak(own, call) for own in folders)] for name, call in calls.items()
        ]
    rows = [
        [stage, one[stage][0], two[stage][0], one[stage][0] / two[stage][0], two[stage][1]]
        for stage in one
    ]
    times = ["One worker s", "Two workers s", "Ratio"]
    print(markdown([f"{height:,} rows", *times, "MB moved"], rows))
    print(markdown(["Caller's peak MiB", *(f"{one:,} rows" for one in heights)], peaks))
