"""Mining and repair against the authors' C++, side by side, as medians."""

import argparse
import os
import tempfile
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from measuring import LOWLIFT, markdown, median_time, run_command, unzipped

import lowlift

CASES = {
    "adult": 0.1,
    "credit_card": 0.1,
    "letter": 0.1,
    "mushroom": 0.1,
    "census": 0.01,
    "census_wide": 0.01,
}
REPAIRED = ("adult", "credit_card", "letter", "mushroom")


def compare_mining(files: dict[str, Path], peer: Path) -> str:
    rows, ratios = [], []
    for name, tau in CASES.items():
        theirs = run_command(peer, files[name], tau, 0, repeats=3)
        warm = median_time(lambda name=name, tau=tau: list(lowlift.mine(files[name], tau)), 21)
        whole = run_command(*LOWLIFT, "mine", files[name], "--tau", tau, repeats=3)
        ratios.append(theirs.seconds / warm)
        speeds = [theirs.seconds, warm, ratios[-1], whole.seconds, theirs.seconds / whole.seconds]
        rows.append([f"{name}, τ={tau}", *speeds, theirs.mebibytes, whole.mebibytes])
    rows.append(["Geometric mean", "", "", geometric_mean(ratios), *[""] * 4])
    times = ["C++ s", "Warm s", "Ratio", "Command s", "Ratio"]
    return markdown(["Mining", *times, "C++ MiB", "Command MiB"], rows)


def compare_repair(files: dict[str, Path], peer: Path) -> str:
    rows = []
    for name, tau in [("adult", 0.05), *((name, 0.1) for name in REPAIRED)]:
        result = lowlift.repair(files[name], tau)
        mining, repair = (
            median_time(partial(job, files[name], tau)) for job in (lowlift.mine, lowlift.repair)
        )
        left = len(result.unrepaired)
        counts = [result.changes["row"].n_unique() + left, left, len(result.changes)]
        theirs = run_command(peer, files[name], tau, 1).seconds if tau == 0.05 else None
        against = ["", ""] if theirs is None else [theirs, theirs / repair]
        rows.append([f"{name}, τ={tau}", *counts, repair, repair / mining, *against])
    counts = ["Dirty rows", "Unrepaired", "Cells changed"]
    return markdown(["Repair", *counts, "Warm s", "× mining", "C++ s", "Ratio"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="has mining/")
    parser.add_argument("--peer", type=Path, required=True, help="the authors' executable")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = {name: unzipped(given.data / "mining" / f"{name}.csv.gz", folder) for name in CASES}
        print(f"{os.cpu_count()} cores\n")
        print(compare_mining(files, given.peer), flush=True)
        print(compare_repair(files, given.peer), flush=True)
