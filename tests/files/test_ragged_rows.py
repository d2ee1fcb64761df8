import tempfile
from pathlib import Path

import polars as pl
import pytest
from files.helpers import cells, edits
from hypothesis import given, settings
from hypothesis import strategies as st

import lowlift
from lowlift.errors import LowliftError
from lowlift.files import open_source

EVEN = "id,city,size\n" + "".join(f"{n},{['Oslo', 'Rome'][n % 2]},big\n" for n in range(60))
RAGGED = '60,Rome \n61,Rome ,big,"x, y",z\n'


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.lists(st.lists(st.text("ab\0", max_size=2), max_size=6), min_size=1, max_size=8))
def test_short_rows_gain_blanks_and_long_ones_keep_their_rest(tails):
    rows = [["x", "y", "z"]] * 9 + [["x", *tail] for tail in tails]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a.csv")
        path.write_text("\n".join(map(",".join, [["c", "d", "e"], *rows])))
        source = open_source(path, header_row=1)
    assert cells(source) == [[*[*row, ""][:2], ",".join(row[2:]).rstrip(",")] for row in rows]
    ragged = [(at, len(row)) for at, row in enumerate(rows) if len(row) != 3]
    assert list(zip(*source.ragged_rows, strict=True)) == ragged


def test_clean_lists_them_and_cleans_the_rest(saved, tmp_path):
    done = lowlift.clean(saved(EVEN + RAGGED + "62,Oslo ,big\n"))
    assert done.review.filter(kind="misplaced").select("row", "reason").rows() == [
        (62, "the row has 2 fields where the header has 3: 1 row"),
        (63, "the row has 5 fields where the header has 3: 1 row"),
    ]
    done.write(tmp_path / "out.csv")
    done.write(tmp_path / "out.parquet")
    done.report(tmp_path / "report.html")
    assert (tmp_path / "out.csv").read_text() == EVEN + RAGGED + "62,Oslo,big\n"
    assert pl.read_parquet(tmp_path / "out.parquet")["size"][61] == 'big,"x, y",z'


def test_no_change_is_written_into_one(saved, tmp_path):
    path = saved(EVEN + RAGGED)
    finding = {"row": 62, "column": "size", "value": "", "suggestion": "big", "accept": True}
    with pytest.raises(LowliftError, match="too few or too many fields"):
        lowlift.apply(path, pl.DataFrame([finding]))
    with pytest.raises(LowliftError, match="too few or too many fields"):
        open_source(path).write(edits((60, 2, "big")), tmp_path / "out.csv")


def test_a_row_may_lack_the_ending_delimiter(saved):
    source = open_source(saved("a,b\n1,2,\n3,4\n5,6,\n7\n8,9,\n"))
    assert (source.table.names, source.ragged_rows.positions.tolist()) == (["a", "b"], [3])


def test_a_ragged_findings_file_is_refused(saved):
    findings = saved("row,column,value,accept,suggestion\n2,city,Oslo,yes\n", "findings.csv")
    with pytest.raises(LowliftError, match="row 2 has too few or too many fields"):
        lowlift.apply(saved(EVEN), findings)
