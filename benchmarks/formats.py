"""Time reading and writing each format, against Polars alone on the same file."""

import argparse
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from measuring import median_time

from lowlift.files import open_source
from lowlift.table import Edits

Reader = Callable[[Path], pl.DataFrame]
Writer = Callable[[pl.DataFrame, Path], object]

read_text = partial(pl.read_csv, infer_schema=False)


def write_utf16(frame: pl.DataFrame, path: Path) -> None:
    path.write_bytes(frame.write_csv().encode("utf-16"))


FORMATS: dict[str, tuple[str, Reader, Writer]] = {
    "CSV": (".csv", read_text, pl.DataFrame.write_csv),
    "CSV, all quoted": (".csv", read_text, partial(pl.DataFrame.write_csv, quote_style="always")),
    "CSV, UTF-16": (".csv", partial(read_text, encoding="utf-16"), write_utf16),
    "CSV, gzip": (".csv.gz", read_text, partial(pl.DataFrame.write_csv, compression="gzip")),
    "Parquet": (".parquet", pl.read_parquet, pl.DataFrame.write_parquet),
    "Workbook": (".xlsx", pl.read_excel, pl.DataFrame.write_excel),
}


def make_table(rows: int) -> pl.DataFrame:
    """An ID, a number, a column of many values, and nine skewed categories."""
    random = np.random.default_rng(0)
    columns = {
        "id": "C" + pl.Series(random.permutation(rows)).cast(pl.String),
        "amount": pl.Series(random.integers(0, 1000, rows)),
        "town": "town " + pl.Series(random.integers(0, rows // 100 + 1, rows)).cast(pl.String),
    }
    for index in range(9):
        codes = pl.Series(random.zipf(1.5, rows) % (3 + 5 * index))
        columns[f"kind_{index}"] = "value " + codes.cast(pl.String)
    return pl.DataFrame(columns)


def measure(name: str, table: pl.DataFrame, folder: Path) -> list[str]:
    extension, read, write = FORMATS[name]
    path, output = folder / f"in{extension}", folder / f"out{extension}"
    write(table, path)
    source, frame = open_source(path), read(path)
    rows = np.arange(0, table.height, 100)
    edits = Edits(rows, np.full(len(rows), 3), ["value 1"] * len(rows))
    reads = median_time(lambda: open_source(path)), median_time(lambda: read(path))
    writes = (
        median_time(lambda: source.write(edits, output)),
        median_time(lambda: write(frame, output)),
    )
    cells = [name, f"{table.height:,}"]
    for ours, theirs in (reads, writes):
        cells += [f"{ours:.3f}", f"{ours / theirs:.1f}"]
    return [*cells, f"{(reads[0] + writes[0]) / (reads[1] + writes[1]):.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[50_000, 1_000_000])
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=list(FORMATS))
    options = parser.parse_args()
    print(
        "| Format | Rows | Read (s) | × Polars | Write, 1% edited (s) | × Polars | Both, × Polars |"
    )
    print("|---" + "|---:" * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for table in map(make_table, options.rows):
            for name in options.formats:
                print("| " + " | ".join(measure(name, table, Path(folder))) + " |", flush=True)


if __name__ == "__main__":
    main()
