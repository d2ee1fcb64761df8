"""A recipe's table in each format, and its undo."""

import csv
import io
import json
import tempfile
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from files.helpers import cells
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from pyarrow import feather, parquet

import lowlift
from lowlift import steps
from lowlift.files import open_source
from lowlift.files.delimited import decoding

STEPS = [
    steps.Recase("a", "upper"),
    steps.SetMissing(values="x"),
    steps.FillDown("b"),
    steps.DropDuplicates("a"),
    steps.DropRows("c = 'y'"),
    steps.DropColumns("a"),
    steps.DropColumns("c"),
    steps.RenameColumn("b", "d,"),
    steps.Split("a", " ", ["a", "e"]),
    steps.Compute("c", "b || ';'"),
]
TEXT = st.sampled_from(["x", "y", "", " x y", "1.50", 'é,"', "a\nb", " "])
DROP = steps.DropRows("n = 2")


def there_and_back(path, recipe, form=None, **options):
    """Follow a recipe and undo it, through files. Return the finished and the restored one."""
    out, back = path.with_name(f"out{form or path.suffix}"), path.with_name(f"back{path.suffix}")
    lowlift.apply(path, recipe, **options).write(out, changes=path.with_name("log.csv"))
    lowlift.apply(out, path.with_name("log.csv"), undo=True, **options).write(back)
    return out, back


def undone(frame, recipe, **options):
    done = lowlift.apply(frame, recipe, **options)
    return done.table, lowlift.apply(done.table, done.changes, undo=True, **options).table


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    rows=st.lists(st.lists(TEXT, min_size=3, max_size=3), max_size=5),
    recipe=st.lists(st.sampled_from(STEPS), min_size=1, max_size=4),
    form=st.sampled_from([".csv", ".csv", ".jsonl", ".parquet"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    end=st.sampled_from(["\n", "\r\n"]),
    is_open=st.booleans(),
    encoding=st.sampled_from(["utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_recipe_gives_the_same_cells_in_any_format_and_is_undone(
    rows, recipe, form, quoting, end, is_open, encoding
):
    rows = [["p", "q", "r"], *(row for row in rows if "".join(row).strip())]
    frame = pl.DataFrame(rows, list("abc"), orient="row")
    try:
        expected = cells(open_source(lowlift.apply(frame, recipe).table))
    except lowlift.LowliftError:
        return
    options = {"encoding": encoding, "delimiter": ";"} if form == ".csv" else {}
    lines = [json.dumps(row) + end for row in frame.to_dicts()]
    if form == ".csv":
        lines = []
        for row in ["abc", *rows]:
            csv.writer(line := io.StringIO(), delimiter=";", quoting=quoting).writerow(row)
            lines.append(line.getvalue().removesuffix("\r\n") + end)
    lines[2:2] = [end] * (len(lines) > 2)
    with tempfile.TemporaryDirectory() as folder, patch.object(decoding, "CHUNK_BYTES", 16):
        path = Path(folder, f"in{form}")
        text = "".join(lines).removesuffix(end * is_open)
        path.write_bytes(text.encode(options.get("encoding", "utf-8")))
        if form == ".parquet":
            frame.write_parquet(path)
        out, back = there_and_back(path, recipe, **options)
        assert cells(open_source(out, **options)) == expected
        if form == ".parquet":
            assert pl.read_parquet(back).equals(frame)
        else:
            assert back.read_bytes() == path.read_bytes()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Title\n\nn,a,b\n1,x,y\n\n2,z,w\n\n3,,\n", "Title\n\nn,b\n1,y\n\n\n3,\n"),
        ('"a","n","b"\n"x",1,NA\n"y",2,"u"\nNA,3,"v"\n', '"n","b"\n1,NA\n3,"v"\n'),
        ("n,a,b,\n1,x,y,\n2,z,w,\n", "n,b,\n1,y,\n"),
        (
            "n,a,b\n1,x,y\n2,z\n2,q,r,s\n3,x,y,z\n4,x\n5,x,y\n6,x,y\n7,x,y\n",
            "n,b\n1,y\n3,y,z\n4\n5,y\n6,y\n7,y\n",
        ),
        ("n,a,,b,b\n1,x,y,z,w\n", "n,,b,b\n1,y,z,w\n"),
        ("n,a,b\n1,x,y\n,x,\n", 'n,b\n1,y\n,""\n'),
    ],
)
def test_a_text_file_keeps_its_layout(saved, before, after):
    out, back = there_and_back(saved(before), [DROP, steps.DropColumns("a")])
    assert (out.read_text(), back.read_text()) == (after, before)


def test_a_file_with_no_header_gains_none(saved):
    out, back = there_and_back(
        saved("1,a,b\n2,c,d\n"), [steps.DropColumns("column_1")], no_header=True
    )
    assert (out.read_text(), back.read_text()) == ("a,b\nc,d\n", "1,a,b\n2,c,d\n")


@pytest.mark.parametrize(("formula", "message"), [("'Ł'", "has no 'Ł'"), ("n", "too many fields")])
def test_what_a_text_file_cannot_take_is_refused(saved, tmp_path, formula, message):
    path = saved(b"n,a\n1,\xe9\n2,b\n3,c" + b",d" * (formula == "n"))
    with pytest.raises(lowlift.LowliftError, match=message):
        there_and_back(path, [steps.Compute("z", formula)], encoding="cp1252")
    assert list(tmp_path.iterdir()) == [path]


def test_a_blank_row_survives_in_another_format_or_is_refused(saved):
    path, recipe = saved("n,a,b\n1,x,y\n,x,\n"), [steps.DropColumns("a")]
    with pytest.raises(lowlift.LowliftError, match="row 3 would be blank"):
        there_and_back(path, recipe, ".xlsx")
    assert cells(open_source(there_and_back(path, recipe, ".tsv")[1])) == cells(open_source(path))


def test_json_values_keep_their_spelling(saved):
    before = '{"n":2,"k":[1.0],"v":"5"}\n{"n":1.0,"v":"7","a":{"b": 1e3}}\n'
    out, back = there_and_back(saved(before, "in.jsonl"), [DROP, steps.Compute("v", "v * 1")])
    assert out.read_text() == '{"n":1.0,"k":null,"v":7,"a":{"b": 1e3}}\n'
    assert back.read_text() == before


TYPED = pl.DataFrame(
    {
        "n": pl.Series([1, 2, 3], dtype=pl.Int8),
        "text": ["", "", None],
        "float": pl.Series([0.1, np.nan, None], dtype=pl.Float32),
        "list": [[1], [2, None], None],
        "bytes": [b"\xff", b"\0", b""],
        "enum": pl.Series(["a", "b", None], dtype=pl.Enum(["b", "a"])),
        "money": [Decimal("1.10"), Decimal("2.00"), None],
        "day": [date(2024, 1, 2), date(2024, 1, 3), None],
        "moment": pl.Series(
            [datetime(2024, 1, 2), datetime(2024, 1, 3, 4), None]
        ).dt.replace_time_zone("Europe/Oslo"),
    }
)
LOSSES = {
    "rows": lambda _: [DROP],
    "columns": lambda names: [steps.DropColumns(names)],
    "types": lambda names: [steps.Compute(name, "'new'", where="n = 1") for name in names],
}


@pytest.mark.parametrize("loss", LOSSES)
def test_polars_and_parquet_get_every_value_back(tmp_path, loss):
    recipe = LOSSES[loss](TYPED.columns[1:])
    finished, back = undone(TYPED.lazy(), recipe)
    assert_frame_equal(back.collect(), TYPED)
    if loss == "rows":
        assert_frame_equal(finished.collect(), TYPED[[0, 2]])
    table = TYPED.to_arrow().replace_schema_metadata({"owner": "me"})
    parquet.write_table(
        table, path := tmp_path / "in.parquet", use_deprecated_int96_timestamps=True
    )
    out, restored = there_and_back(path, recipe)
    assert parquet.read_schema(out).metadata[b"owner"] == b"me"
    assert parquet.read_metadata(restored).schema.equals(parquet.read_metadata(path).schema)
    assert_frame_equal(pl.read_parquet(restored), pl.read_parquet(path))


@pytest.mark.parametrize(
    ("text", "dtype"), [("7", pl.Int8), ("700", pl.Int64), ("0.5", pl.Float64), ("07", pl.String)]
)
def test_a_column_widens_only_as_far_as_it_must(text, dtype):
    assert lowlift.apply(TYPED, [steps.Rename("n", "1", text)]).table["n"].dtype == dtype


@pytest.mark.parametrize("form", [".csv", ".xlsx"])
def test_types_come_back_from_another_format(tmp_path, form):
    frame = TYPED.drop("text", "float", "list", "bytes")
    frame.write_parquet(path := tmp_path / "in.parquet")
    _, back = there_and_back(path, [DROP, steps.DropColumns("day")], form)
    assert_frame_equal(pl.read_parquet(back), frame)


@pytest.mark.parametrize("loss", LOSSES)
def test_pandas_gets_its_labels_and_values_back(loss):
    frame = pd.DataFrame(
        {
            "n": [1, 2, 3],
            7: pd.array([1, None, 3], "Int16"),
            "kind": pd.Categorical(["a", "b", None], ["b", "a", "z"]),
            "band": pd.cut([1, 5, 9], [0, 4, 10]),
            "any": pd.array(["", [1], 2.5], object),
            "month": pd.period_range("2024-01", periods=3, freq="M"),
            "text": ["a", "", None],
        }
    ).set_axis(pd.date_range("2024", periods=3)[[2, 0, 0]])
    finished, back = undone(frame, LOSSES[loss](list(map(str, frame.columns[1:]))))
    pd.testing.assert_frame_equal(back, frame)
    if loss == "rows":
        pd.testing.assert_frame_equal(finished, frame.iloc[[0, 2]])


def test_a_value_that_no_log_can_hold_is_refused_only_with_a_log(tmp_path):
    done = lowlift.apply(pd.DataFrame({"n": [1, 2], "any": ["a", object()]}), [DROP])
    with pytest.raises(lowlift.LowliftError, match="'any' has values that no log can hold"):
        done.write(tmp_path / "out.csv", changes=tmp_path / "log.csv")
    assert not list(tmp_path.iterdir())
    done.write(tmp_path / "out.csv")


def test_the_index_in_a_parquet_file_of_pandas_follows_its_rows(tmp_path):
    frame = pd.DataFrame({"n": [1, 2, 3], "v": pd.array([1, None, 3], "Int64")}, list("xyz"))
    frame.to_parquet(path := tmp_path / "in.parquet")
    out, back = there_and_back(path, [DROP, steps.Rename("v", "1", "one")])
    assert pd.read_parquet(out)["v"].to_dict() == {"x": "one", "z": "3"}
    pd.testing.assert_frame_equal(pd.read_parquet(back), frame)


IN_PARTS = [DROP, steps.Rename("v", "5", "0.5"), steps.Compute("twice", "n * 2")]


def test_a_folder_has_one_schema_and_gets_its_parts_back(tmp_path):
    parts = {f"y={n}/p.parquet": pa.table({"n": [n], "v": [n + 4], "t": [""]}) for n in (1, 2, 3)}
    for name, table in parts.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True)
        parquet.write_table(table, tmp_path / "in" / name)
    out, back = there_and_back(tmp_path / "in", IN_PARTS)
    first, last = map(pl.read_parquet_schema, sorted(out.rglob("*.parquet")))
    assert first == last and last["v"] == pl.Float64
    assert all(parquet.ParquetFile(back / name).read() == table for name, table in parts.items())
    assert lowlift.apply(tmp_path / "in", IN_PARTS).table["v"].to_list() == [0.5, 7]
    with pytest.raises(lowlift.LowliftError, match="hold the column 'y'"):
        lowlift.apply(tmp_path / "in", [steps.DropColumns("y")]).write(tmp_path / "other")


def test_a_dask_frame_gives_what_pandas_does():
    import dask.dataframe as dd

    frame = pd.DataFrame({"n": [1, 1, 2, 2, 3, 2], "v": [5, 6, 7, 8, 9, 9]}, np.arange(6) * 2)
    finished, back = undone(dd.from_pandas(frame, npartitions=3), IN_PARTS)
    pd.testing.assert_frame_equal(finished.compute(), lowlift.apply(frame, IN_PARTS).table)
    pd.testing.assert_frame_equal(back.compute(), frame)


def test_a_log_is_refused_if_a_named_index_would_become_a_column(tmp_path):
    frame = pd.DataFrame({"id": ["p", "q", "r"], "n": [1, 2, 3], "a": ["x", "y", "z"]})
    out, log = tmp_path / "out.parquet", tmp_path / "log.csv"
    done = lowlift.apply(frame.set_index("id"), [DROP])
    with pytest.raises(lowlift.LowliftError, match="the index 'id' would become a column"):
        done.write(out, log)
    assert not out.exists()
    done.write(out)
    assert pl.read_parquet(out).columns == ["id", "n", "a"]
    lowlift.apply(frame, [DROP]).write(out, log)
    assert lowlift.apply(out, log, undo=True).table.to_pandas().equals(frame)


def test_an_arrow_table_and_its_file_take_a_recipe_and_are_undone(tmp_path):
    columns = {
        "n": pa.array([1, 2, 3], pa.int8()),
        "a": pa.array(["x", "y", None]).dictionary_encode(),
        "b": pa.array(["", None, "z"], pa.string_view()),
        "c": pa.array([[1], [2, None], None]),
        "d": pa.array([1, 2, None], pa.timestamp("ns", "Europe/Paris")),
    }
    table = pa.table(columns, metadata={"from": "here"})
    recipe = [DROP, steps.Recase("a", "upper"), steps.DropColumns("b"), steps.Compute("e", "n * 2")]
    finished, back = undone(table, recipe)
    assert finished.select(["a", "e"]).to_pydict() == {"a": ["X", None], "e": [2, 6]}
    feather.write_feather(table, path := tmp_path / "in.arrow")
    for restored in (back, feather.read_table(there_and_back(path, recipe)[1])):
        assert restored.schema.equals(table.schema, check_metadata=True)
        assert restored.drop_columns("d").to_pydict() == table.drop_columns("d").to_pydict()
        assert restored["d"].equals(table["d"])


UNTYPED = pl.DataFrame(
    {
        "name": ["ann", "bo", "cy", "bo", "di", "ed"],
        "fee": ["$1.50", "$2", "N/A", "$2", "$3.25", "$4.10"],
        "size": ["1.50", "2", "3", "2", "4.25", "1e-7"],
        "at": [f"2024-01-02 0{hour}:00:00" for hour in (0, 1, 2, 1, 3, 4)],
        "code": ["007", "010", "020", "010", "030", "040"],
    }
)


@pytest.mark.parametrize("form", [".xlsx", ".parquet", ".jsonl"])
def test_real_types_in_another_format_are_undone_to_the_same_texts(tmp_path, form):
    UNTYPED.write_csv(path := tmp_path / "in.csv")
    out, back = there_and_back(path, [steps.SetTypes()], form)
    assert cells(open_source(out))[0] == ["ann", "1.5", "1.5", "2024-01-02", "007"]
    assert back.read_bytes() == path.read_bytes()


def test_an_undo_refuses_another_number_in_a_typed_output(tmp_path):
    UNTYPED.write_csv(path := tmp_path / "in.csv")
    out, _ = there_and_back(path, [steps.SetTypes()], ".jsonl")
    out.write_text(out.read_text().replace("3.25", "3.5"))
    with pytest.raises(lowlift.LowliftError, match=r"holds 3\.5, not 3\.25"):
        lowlift.apply(out, tmp_path / "log.csv", undo=True)


def test_parts_take_drop_and_types_as_a_whole_table_does(tmp_path):
    dask = pytest.importorskip("dask.dataframe")
    options = {"drop": "duplicates", "types": True}
    expected = lowlift.clean(UNTYPED, **options).table
    (folder := tmp_path / "in").mkdir()
    for at, part in enumerate(UNTYPED.iter_slices(2)):
        part.write_parquet(folder / f"part-{at}.parquet")
    frame = dask.from_pandas(UNTYPED.to_pandas(), npartitions=3)
    for name, data in {"folder": folder, "frame": frame}.items():
        out, log = tmp_path / name, tmp_path / f"{name}.csv"
        lowlift.clean(data, **options).write(out, log)
        assert_frame_equal(pl.read_parquet(out), expected)
        assert_frame_equal(lowlift.apply(out, log, undo=True).table, UNTYPED)
    with pytest.raises(lowlift.LowliftError, match="the index 'id' would become a column"):
        lowlift.apply(frame.rename_axis("id"), [steps.SetTypes()]).write(
            tmp_path / "o", log.with_stem("o")
        )
