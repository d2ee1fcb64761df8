"""The paper's Table 8, and repair F1: Lowlift against HoloClean with Lowlift's exported rules."""

import argparse
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import polars as pl
from accuracy import compare, read
from measuring import markdown

import lowlift

JOB = Path(__file__).with_name("holoclean_job.py").resolve()
TAUS = (0.05, 0.1, 0.15)
NULL = "_nan_"  # as HoloClean writes a blank


def folded(table: pl.DataFrame) -> pl.DataFrame:
    """HoloClean strips and lower-cases every cell, so both sides are compared in that form."""
    return table.select(pl.all().fill_null("").str.strip_chars().str.to_lowercase())


def run_holoclean(
    table: pl.DataFrame, rules: lowlift.Rules, given: argparse.Namespace
) -> tuple[pl.DataFrame, float]:
    """The repaired table, and the CPU seconds of HoloClean without those of its database."""
    exported = lowlift.export(rules, "holoclean")
    print(*exported.notes, sep="\n", end="\n" * bool(exported.notes))
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("in.csv", "constraints.txt", "out.csv")]
        table.write_csv(files[0])
        files[1].write_text(exported, encoding="utf-8")
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(
            [given.python, JOB, *files, given.postgresql],
            cwd=given.holoclean,
            check=True,
        )
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        repaired = read(files[2]).select(pl.all().replace(NULL, ""))
    return folded(table).with_columns(repaired), seconds  # It drops the columns that are all blank.


def itemsets_in(table: pl.DataFrame, tau: float) -> set[frozenset[tuple[str, str]]]:
    return {frozenset(one.items.items()) for one in lowlift.mine(table, tau)}


def table_8(given: argparse.Namespace) -> str:
    """Each forbidden itemset of a tenth of Adult is a constraint."""
    table, rows = folded(read(given.data / "mining" / "adult.csv.gz")).gather_every(10), []
    columns = {name: lowlift.Profile(name, lowlift.Role.CATEGORY, "") for name in table.columns}
    lowlift.repair(table, TAUS[-1])  # This loads the kernels.
    for tau in TAUS:
        before = itemsets_in(table, tau)
        rules = lowlift.Rules(columns, impossible=sorted(map(dict, map(sorted, before)), key=str))
        theirs = run_holoclean(table, rules, given)
        start = time.process_time()
        ours = lowlift.repair(table, tau).table, time.process_time() - start
        rows.append([tau, len(before)])
        for repaired, seconds in (theirs, ours):
            after = itemsets_in(repaired, tau)
            rows[-1] += [len(after & before), len(after - before), seconds]
    figures = ["left", "created", "CPU s"]
    sides = [f"{side}: {one}" for side in ("HoloClean", "Lowlift") for one in figures]
    return markdown(["τ", "Itemsets", *sides], rows)


def accuracy(given: argparse.Namespace) -> str:
    """HoloClean gets the rules learned on the dirty table, and then those of the true one."""
    rows = []
    lowlift.clean(lowlift.example("rodents"))  # This loads the kernels.
    for name in given.tables:
        dirty, truth = (
            read(given.data / "quality" / name / f"{one}.csv.gz") for one in ("dirty", "clean")
        )
        # HoloClean cannot take a column named "index".
        dirty, truth = (one.rename({"index": "number"}, strict=False) for one in (dirty, truth))
        start = time.process_time()
        done = lowlift.clean(dirty, fix="all")
        ours = folded(done.table), time.process_time() - start
        for origin, rules in {"dirty": done.scan.rules, "true": lowlift.scan(truth).rules}.items():
            rows.append([name, origin, len(lowlift.export(rules, "holoclean").splitlines())])
            for repaired, seconds in (run_holoclean(dirty, rules, given), ours):
                rows[-1] += [compare(folded(dirty), folded(truth), repaired).f1, seconds]
    sides = [f"{side}: {one}" for side in ("HoloClean", "Lowlift") for one in ("F1", "CPU s")]
    return markdown(["Table", "Rules from", "Constraints", *sides], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="has mining/ and quality/")
    parser.add_argument("--holoclean", type=Path, required=True, help="a clone of HoloClean")
    parser.add_argument("--python", required=True, help="a Python that can run it")
    parser.add_argument("--postgresql", required=True, help="a database's URL, on port 5432")
    parser.add_argument("--tables", nargs="*", default=["hospital", "adult_rule"])
    arguments = parser.parse_args()
    print(table_8(arguments), flush=True)
    print(accuracy(arguments))
