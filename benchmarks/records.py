"""Score `dedupe` on tables whose entities are known, and time it on invented people."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from measuring import LOWLIFT, markdown, run_command
from people import pair_scores, people, with_copies

import lowlift
from lowlift.records.entities import SURE


def accuracy(folder: Path) -> list[object]:
    """A column named source is given as the `source`."""
    path = folder / "table.csv.gz"
    source = "source" if "source" in pl.scan_csv(path).collect_schema() else None
    table = lowlift.dedupe(path, source=source).table
    truth = pl.read_csv(folder / "entities.csv.gz")["entity"].rank("dense").to_numpy()
    found = table["entity"].to_numpy()
    sure = np.where(table["entity_confidence"] >= SURE, found, -np.arange(len(found)))
    return [folder.name, len(table), *pair_scores(truth, found), *pair_scores(truth, sure)[:2]]


def scale(rows: int, is_crowded: bool, folder: Path) -> list[object]:
    originals = people(rows * 4 // 5)
    if is_crowded:
        is_half = pl.int_range(pl.len()) % 2 == 0
        originals = originals.with_columns(
            last_name=pl.when(is_half).then(pl.lit("Smith")).otherwise("last_name")
        )
    table, truth = with_copies(originals, 0.25)
    table.write_csv(path := folder / "people.csv")
    run = run_command(*LOWLIFT, "dedupe", path, "-o", output := folder / "entities.csv")
    f1 = pair_scores(truth, pl.read_csv(output)["entity"].to_numpy())[2]
    return [rows, "half are Smith" if is_crowded else "varied", run.seconds, run.mebibytes, f1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folders", type=Path, nargs="*", help="each with table.csv.gz and entities.csv.gz"
    )
    parser.add_argument("--rows", type=int, nargs="*", default=[100_000, 1_000_000])
    given = parser.parse_args()
    header = ["Table", "Rows", "Precision", "Recall", "F1", "Merged: precision", "Merged: recall"]
    print(markdown(header, map(accuracy, given.folders)))
    with tempfile.TemporaryDirectory() as folder:
        cases = [(rows, False) for rows in given.rows] + [(rows, True) for rows in given.rows[:1]]
        lines = [scale(*case, Path(folder)) for case in cases]
    print(markdown(["Rows", "Surnames", "Seconds", "MiB", "F1"], lines))


if __name__ == "__main__":
    main()
