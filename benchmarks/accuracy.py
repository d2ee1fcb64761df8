"""How right `clean` is, on tables with a known truth."""

import argparse
from pathlib import Path
from statistics import mean

import polars as pl
from measuring import markdown
from scores import Repairs

import lowlift


def read(path: Path) -> pl.DataFrame:
    return pl.read_csv(path, infer_schema=False).fill_null("")


def compare(dirty: pl.DataFrame, truth: pl.DataFrame, cleaned: pl.DataFrame) -> Repairs:
    before, right, after = (table.to_numpy() for table in (dirty, truth, cleaned))
    is_wrong, is_changed = before != right, before != after
    cells = is_wrong, is_changed, is_changed & (after == right), is_changed & ~is_wrong
    return Repairs(*(int(some.sum()) for some in cells))


def tidied(table: pl.DataFrame) -> pl.DataFrame:
    return table.select(pl.all().str.strip_chars().str.replace_all(" +", " "))


def known_errors(folder: Path, sources: dict[str, str]) -> str:
    rows = []
    for pair in sorted(folder.iterdir()):
        dirty, truth = read(pair / "dirty.csv.gz"), read(pair / "clean.csv.gz")
        default = compare(dirty, truth, lowlift.clean(dirty).table.fill_null(""))
        cleaned = lowlift.clean(dirty, fix="all", source=sources.get(pair.name)).table.fill_null("")
        exact, tidy = compare(dirty, truth, cleaned), compare(*map(tidied, (dirty, truth, cleaned)))
        figures = default.f1, default.damaged, exact.f1, tidy.precision, tidy.recall, tidy.f1
        rows.append([pair.name, len(dirty), *figures])
    header = ["Table", "Rows", "Default F1", "Right cells changed", "`--fix all` F1"]
    header += ["Spaces aside: precision", "Recall", "F1"]
    return f"{markdown(header, rows)}\nMean precision: {mean(row[5] for row in rows):.3f}\n"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="has NAME/dirty.csv.gz and NAME/clean.csv.gz")
    parser.add_argument("--source", action="append", default=[], metavar="NAME=COLUMN")
    given = parser.parse_args()
    print(known_errors(given.pairs, dict(one.split("=") for one in given.source)))
