"""Time coding a CSV file's columns with Lowlift's own hashing, and with Polars doing that part.

The split into records is timed on both sides, since only it tells where each cell's bytes lie.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import polars as pl
from formats import make_table
from measuring import markdown, median_time

from lowlift.files import open_source
from lowlift.files.delimited.decoding import Text
from lowlift.files.delimited.records import Dialect, split_blocks
from lowlift.files.origin import Origin
from lowlift.table import Column


def code_with_polars(path: Path, dtype: type[pl.DataType]) -> list[Column]:
    for _ in split_blocks(Text(Origin(path), None).chunks(), Dialect(","), path.name):
        pass
    names = pl.scan_csv(path).collect_schema().names()
    types = {name: dtype if name != "id" else pl.String for name in names}
    frame = pl.read_csv(path, schema=types)
    if dtype is pl.String:
        return [Column.from_text(text) for text in frame]
    # Renumbering the categories is left out, in Polars' favour.
    return [Column.from_text(frame["id"])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[50_000, 2_000_000])
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for count in parser.parse_args().rows:
            make_table(count).write_csv(path := Path(folder, "table.csv"))
            ours = median_time(partial(open_source, path))
            others = [
                partial(open_source, path, threads=1),
                partial(code_with_polars, path, pl.String),
                partial(code_with_polars, path, pl.Categorical),
            ]
            rows.append([count, ours, *(median_time(other) / ours for other in others)])
    header = [
        "Rows",
        "Lowlift (s)",
        "× on one thread",
        "× by Polars' strings",
        "× by its categories",
    ]
    print(markdown(header, rows))


if __name__ == "__main__":
    main()
