"""One Dask worker against two, and the bytes that travel for each level of the search."""

import argparse
import itertools
import tempfile
import time
from collections import defaultdict
from pathlib import Path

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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=4_000_000)
    height = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as scratch:
        for at, part in enumerate(generate(height).table.iter_slices(height // PARTS)):
            part.write_parquet(Path(scratch, f"part.{at}.parquet"))
        one, two = (measure(Path(scratch), workers) for workers in (1, 2))
    rows = [
        [stage, one[stage][0], two[stage][0], one[stage][0] / two[stage][0], two[stage][1]]
        for stage in one
    ]
    print(
        markdown([f"{height:,} rows", "One worker s", "Two workers s", "Ratio", "MB moved"], rows)
    )
