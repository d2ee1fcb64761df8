from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from files.helpers import cells, edits, numbers

from lowlift.errors import LowliftError
from lowlift.files import open_source

# The type, two values, their texts, and a text that the column does not hold.
TYPES = {
    "int": (pl.Int16, [1, -2], ["1", "-2"], "7"),
    "float": (pl.Float64, [1.0, 2.5], ["1", "2.5"], "0.1"),
    "float32": (pl.Float32, [0.1, 3.0], ["0.1", "3"], "0.7"),
    "bool": (pl.Boolean, [True, True], ["true", "true"], "false"),
    "text": (pl.String, ["007", "NA"], ["007", "NA"], "=1+1"),
    "date": (pl.Date, [date(2024, 1, 2)] * 2, ["2024-01-02"] * 2, "2020-02-29"),
    "midnights": (pl.Datetime("us"), [datetime(2024, 1, 2)] * 2, ["2024-01-02"] * 2, "2020-02-29"),
    "datetime": (
        pl.Datetime("ns"),
        [datetime(2024, 1, 2), datetime(2024, 1, 2, 3, 4, 5)],
        ["2024-01-02", "2024-01-02 03:04:05"],
        "2020-02-29 01:02:03.000000004",
    ),
    "zoned": (
        pl.Datetime("us", "Europe/Paris"),
        [datetime(2024, 1, 2, tzinfo=UTC), datetime(2024, 7, 2, tzinfo=UTC)],
        ["2024-01-02 01:00:00+01:00", "2024-07-02 02:00:00+02:00"],
        "2020-02-29 01:02:03+01:00",
    ),
    "time": (pl.Time, [time(1, 2), time(3)], ["01:02:00", "03:00:00"], "04:05:06"),
    "decimal": (pl.Decimal(5, 2), [Decimal("1.10"), Decimal(2)], ["1.10", "2.00"], "3.25"),
    "duration": (
        pl.Duration("us"),
        [timedelta(1), timedelta(hours=2)],
        ["1d", "2h"],
        "-1d -2h -3m -4s -5µs",
    ),
    "list": (pl.List(pl.Int64), [[1], [2, 3]], ["[1]", "[2, 3]"], "[1]"),
    "enum": (pl.Enum(["a", "b", "c"]), ["a", "b"], ["a", "b"], "c"),
}
KINDS = {
    "polars": lambda frame: frame,
    "lazy": pl.DataFrame.lazy,
    "arrow": pl.DataFrame.to_arrow,
    "pandas on arrow": lambda frame: frame.to_pandas(use_pyarrow_extension_array=True),
}


def schema(frame):
    if isinstance(frame, pd.DataFrame):
        return frame.dtypes.tolist()
    return frame.schema if isinstance(frame, pa.Table) else frame.collect_schema()


@pytest.mark.parametrize("convert", KINDS.values(), ids=KINDS)
@pytest.mark.parametrize(("dtype", "values", "texts", "new"), TYPES.values(), ids=TYPES)
def test_text_and_edits_of_each_type(convert, dtype, values, texts, new):
    frame = convert(pl.DataFrame({"a": pl.Series([*values, None, values[0]], dtype=dtype)}))
    source = open_source(frame)
    assert (cells(source), numbers(source)) == ([[t] for t in [*texts, "", texts[0]]], [0, 1, 2, 3])
    edited = source.edited(edits((0, 0, ""), (2, 0, texts[1]), (3, 0, new)))
    assert (type(edited), schema(edited)) == (type(frame), schema(frame))
    assert cells(open_source(edited)) == [[""], [texts[1]], [texts[1]], [new]]
    assert cells(open_source(frame)) == cells(source)


@pytest.mark.parametrize("convert", KINDS.values(), ids=KINDS)
@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("int", "1.5"),
        ("int", "99999"),
        ("float", "x"),
        ("bool", "maybe"),
        ("date", "01/02/2024"),
        ("datetime", "2024-01-02 03:04:05+02:00"),
        ("decimal", "1.005"),
        ("duration", "soon"),
        ("list", "[9]"),
    ],
)
def test_a_text_that_the_type_cannot_hold_is_refused(convert, kind, text):
    dtype, values, _, _ = TYPES[kind]
    source = open_source(convert(pl.DataFrame({"a": pl.Series(values, dtype=dtype)})))
    with pytest.raises(LowliftError, match=r"column 'a' .* cannot hold"):
        source.edited(edits((0, 0, text)))


def odd_pandas():
    columns = [
        pd.Series([1, 2, 2], dtype="int8"),
        pd.Series([40.0, np.nan, 1.5]),
        pd.Series([1, None, 3], dtype="Int64"),
        pd.Series(pd.Categorical([10, None, 20], categories=[30, 20, 10], ordered=True)),
        pd.Series([1, "x", None], dtype=object),
        pd.Series([True, False, True]),
        pd.Series(["a", None, "b"], dtype=object),
        pd.Series(["a", None, "b"], dtype="str"),
        pd.Series(
            pd.to_datetime(["2024-01-02", None, "2024-01-03"]).as_unit("s").tz_localize("UTC")
        ),
        pd.Series(pd.period_range("2024-01", periods=3, freq="M")),
        pd.Series(pd.cut([1, 5, 9], [0, 4, 10])),
        pd.Series([date(2024, 1, 2), None, date(2024, 1, 3)]),
    ]
    frame = pd.concat(columns, axis=1).set_axis(["a", "a", *range(10)], axis=1)
    return frame.set_axis(pd.MultiIndex.from_tuples([("k", 9), ("k", 9), ("j", 0)]))


def test_pandas_keeps_dtypes_index_and_names(tmp_path):
    frame = odd_pandas()
    source = open_source(frame)
    first = ["1", "40", "1", "10", "1", "true", "a", "a"]
    first += ["2024-01-02 00:00:00+00:00", "2024-01", "(0, 4]", "2024-01-02"]
    assert cells(source)[0] == first
    edited = source.edited(edits(*((1, column, text) for column, text in enumerate(first))))
    pd.testing.assert_frame_equal(edited, frame.iloc[[0, 0, 2]])
    pd.testing.assert_frame_equal(frame, odd_pandas())
    for name in ["out.csv", "out.parquet", "out.xlsx"]:
        source.write(edits(), tmp_path / name)
        assert cells(open_source(tmp_path / name)) == cells(source)
    assert (tmp_path / "out.csv").read_text().startswith("a,a,0,")


def test_pandas_takes_new_texts():
    new = ["9", "0.5", "9", "30", "y", "false", "c", "c"]
    new += ["2020-01-01 05:00:00+00:00", "2030-05", "", "2020-01-01"]
    source = open_source(odd_pandas())
    edited = source.edited(edits(*((0, column, text) for column, text in enumerate(new))))
    assert cells(open_source(edited))[0] == new
    assert schema(edited) == schema(odd_pandas())
    for column, text in [(0, ""), (3, "40"), (5, "")]:
        with pytest.raises(LowliftError, match="cannot hold"):
            source.edited(edits((0, column, text)))


def test_parquet_keeps_its_schema_and_index(tmp_path):
    frame = pd.DataFrame(
        {"a": pd.Categorical(["x", "y", "x"]), "b": np.int8([1, 2, 3])}, index=[7, 3, 5]
    )
    frame.to_parquet(tmp_path / "in.parquet")
    source = open_source(tmp_path / "in.parquet")
    assert source.table.names == ["a", "b"]
    source.write(edits((0, 0, "new"), (1, 0, "x"), (2, 1, "9")), tmp_path / "out.parquet")
    before, after = (pq.read_schema(tmp_path / name) for name in ["in.parquet", "out.parquet"])
    assert after.equals(before, check_metadata=True)
    assert pd.read_parquet(tmp_path / "out.parquet").to_dict("index") == {
        7: {"a": "new", "b": 1},
        3: {"a": "x", "b": 2},
        5: {"a": "x", "b": 9},
    }


def test_parquet_keeps_units_and_enums(tmp_path):
    path, output = tmp_path / "in.parquet", tmp_path / "out.parquet"
    pq.write_table(pa.table({"a": pa.array([1, 2], pa.duration("s"))}), path)
    open_source(path).write(edits((0, 0, "3s")), output)
    assert cells(open_source(output)) == [["3s"], ["2s"]]

    levels = pl.Enum(["low", "high"])
    pl.DataFrame({"a": pl.Series(["low", "low"], dtype=levels)}).write_parquet(path)
    open_source(path).write(edits((0, 0, "high")), output)
    assert pl.read_parquet(output)["a"].equals(
        pl.Series(["high", "low"], dtype=levels), check_dtypes=True
    )
    with pytest.raises(LowliftError, match="cannot hold 'other'"):
        open_source(path).write(edits((0, 0, "other")), output)


@pytest.mark.parametrize("view", [pa.string_view(), pa.binary_view()])
def test_a_column_of_views_is_edited(view):
    edited = open_source(pa.table({"a": pa.array(["x", "y"], view)})).edited(edits((0, 0, "y")))
    assert edited.equals(pa.table({"a": pa.array(["y", "y"], view)}))


def test_digest_follows_the_text():
    frame = pl.DataFrame({"a": [1, 2, 1]})
    assert open_source(frame).digest() == open_source(frame.to_pandas()).digest()
    assert open_source(frame).digest() != open_source(frame.sort("a")).digest()


def test_bad_tables(saved):
    with pytest.raises(LowliftError, match="as Parquet"):
        open_source(saved(b"PAR1\x15" + bytes(99)))
    with pytest.raises(LowliftError, match="no rows"):
        open_source(pl.DataFrame({"a": []}))
    with pytest.raises(LowliftError, match="does not apply"):
        open_source(pl.DataFrame({"a": [1]}), delimiter=";")
    with pytest.raises(TypeError, match="not list"):
        open_source([1])
