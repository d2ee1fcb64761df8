import json
from datetime import date, datetime

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from files.helpers import cells, edits

import lowlift
from lowlift.files import open_source

CITIES = ["Boston", "Denver"] * 29 + ["Boston ", "Denver"]
VALUES = [
    "INTERVAL '1 month 2 days 3.5 seconds'",
    "i::VARIANT",
    "{'a': i, 'b': [1.5]}::VARIANT",
    "'POINT(1 2)'::GEOMETRY",
    "'c4ca4238-a0b9-3382-8dcc-509a6f75849b'::UUID",
    "'{\"a\": 1}'::JSON",
    "'b'::ENUM('a', 'b')",
    "'\\x00\\xFF'::BLOB",
    "'01:02:03'::TIME",
    "'01:02:03+00'::TIMETZ",
    "'01:02:03.000000001'::TIME_NS",
    "DATE '2024-01-02'",
    *(f"'2024-01-02 03:04:05'::TIMESTAMP{unit}" for unit in ["", "TZ", "_S", "_MS", "_NS"]),
    *(f"1.5::DECIMAL({digits}, 1)" for digits in [4, 15, 30]),
    *(f"i::{sign}{size}INT" for sign in ["", "U"] for size in ["TINY", "SMALL", "BIG"]),
    "NULL",
]


def described(path):
    return duckdb.sql(f"DESCRIBE FROM '{path}'").fetchall()


def as_text(path):
    return duckdb.sql(f"SELECT COLUMNS(* EXCLUDE city)::TEXT FROM '{path}'").fetchall()


@pytest.mark.parametrize("in_folder", [False, True])
@pytest.mark.parametrize("shape", ["{}", "[{}]", "{{'a': {}}}", "MAP {{'k': {}}}"])
def test_duckdb_reads_the_same_types_and_values(tmp_path, shape, in_folder):
    # DuckDB writes variants only as columns of their own.
    values = [one for one in VALUES if shape == "{}" or "VARIANT" not in one]
    columns = ", ".join(f"{shape.format(one)} AS c{at}" for at, one in enumerate(values))
    (folder := tmp_path / "in").mkdir()
    path, out = folder / "a.parquet", tmp_path / "out"
    duckdb.sql(f"COPY (SELECT {CITIES}[i + 1] AS city, {columns} FROM range(60) t(i)) TO '{path}'")
    result = lowlift.clean(folder if in_folder else path)
    result.write(out if in_folder else out.with_suffix(".parquet"))
    out = out / path.name if in_folder else out.with_suffix(".parquet")
    assert result.changes["value"].to_list() == ["Boston "]
    assert described(out) == described(path)
    assert as_text(out) == as_text(path)
    before, after = (pq.read_metadata(one) for one in (path, out))
    assert after.metadata == before.metadata
    assert [str(one.logical_type) for one in after.schema] == [
        str(one.logical_type) for one in before.schema
    ]
    for name in ["o.csv", "o.jsonl", "o.xlsx"] * (not in_folder):
        result.write(tmp_path / name)
        assert open_source(tmp_path / name).height == 60


@pytest.mark.parametrize(
    ("kind", "annotation"),
    [("ENUM", b"\x4c"), ("BSON", b"\xdc"), ("GEOMETRY", b"\x0c\x22"), ("GEOGRAPHY", b"\x0c\x24")],
)
def test_types_that_no_library_here_writes_stay(tmp_path, kind, annotation):
    path, out = tmp_path / "in.parquet", tmp_path / "out.parquet"
    table = pa.table({"city": CITIES, "odd": [b"\1"] * 60, "half": pa.array([1.5] * 60, "float16")})
    pq.write_table(table, path, store_schema=False)
    plain, typed = b"\x18\x03odd\0", b"\x18\x03odd\x6c" + annotation + b"\0\0\0"
    content = path.read_bytes()
    size = int.from_bytes(content[-8:-4], "little") + len(typed) - len(plain)
    path.write_bytes(content[:-8].replace(plain, typed, 1) + size.to_bytes(4, "little") + b"PAR1")
    lowlift.clean(path).write(out)
    types = [one.logical_type.type for one in pq.read_metadata(out).schema]
    assert types == ["STRING", kind, "FLOAT16"]


def test_an_interval_reads_as_iso_8601(tmp_path):
    duckdb.sql(f"COPY (SELECT {VALUES[0]} AS wait) TO '{(path := tmp_path / 'in.parquet')}'")
    assert cells(open_source(path)) == [["P1M2DT3.5S"]]


def test_nested_values_stay_nested_in_json_lines(tmp_path):
    inner = pa.map_(pa.date32(), pa.list_(pa.binary()))
    record = pa.struct([("^a$", pa.float64()), ("at", pa.timestamp("us"))])
    table = pa.table(
        {
            "maps": pa.array(
                [[(1, [(date(2024, 1, 2), [b"\0", None])]), (2, None)], None, []],
                pa.map_(pa.int64(), inner),
            ),
            "record": pa.array([(float("inf"), datetime(2024, 1, 2, 3)), None, (1, None)], record),
        }
    )
    open_source(table).write(edits(), out := tmp_path / "o.jsonl")
    assert list(map(json.loads, out.read_text().splitlines())) == [
        {
            "maps": {"1": {"2024-01-02": ["\\x00", None]}, "2": None},
            "record": {"^a$": "inf", "at": "2024-01-02 03:00:00"},
        },
        {"maps": None, "record": None},
        {"maps": {}, "record": {"^a$": "1", "at": None}},
    ]


def test_control_codes_in_bytes_are_spelt_out(tmp_path):
    source = open_source(pl.DataFrame({"a": [b"\0a\x1a\xff"], "b": "x"}))
    source.write(edits(), out := tmp_path / "o.csv")
    assert out.read_text() == "a,b\n\\x00a\\x1a\\xff,x\n"


@pytest.mark.parametrize("blank_type", [pa.null(), pa.int32()])
def test_a_part_with_no_values_gives_a_column_no_type(tmp_path, blank_type):
    (lake := tmp_path / "lake").mkdir()
    cities = ["New York", "Denver"] * 29 + ["Salem  Heights", "Denver"]
    for at, column in enumerate([pa.nulls(60, blank_type), cities]):
        pq.write_table(pa.table({"city": column, "b": ["x"] * 60}), lake / f"{at}.parquet")
    result = lowlift.clean(lake, fix="all")
    assert result.changes["row", "suggestion"].rows() == [(118, "Salem Heights")]
    assert result.table.schema == {"city": pl.String, "b": pl.String}
    result.write(tmp_path / "out")
    assert pq.read_table(tmp_path / "out/1.parquet")["city"][58].as_py() == "Salem Heights"


@pytest.mark.parametrize(
    "options",
    [{}, {"version": "1.0"}, {"store_schema": False}, {"use_compliant_nested_type": False}],
)
def test_arrow_reads_the_same_types_and_values(tmp_path, options):
    types = [pa.timestamp(unit, zone) for unit in ["s", "ms", "ns"] for zone in [None, "CET"]]
    types += [pa.date64(), pa.time32("s"), pa.time64("ns"), pa.duration("s"), pa.uint32()]
    types += [pa.decimal32(9, 0), pa.decimal128(12, 2), pa.decimal256(50, 2)]
    columns = {
        str(one): pa.array([0, 86_400_000 if one != pa.time32("s") else 9], one) for one in types
    }
    nested = {
        f"[{name}]": pa.ListArray.from_arrays([0, 0, 2], own) for name, own in columns.items()
    }
    path, out = tmp_path / "in.parquet", tmp_path / "out.parquet"
    pq.write_table(pa.table({"city": ["a", "b"], **columns, **nested}), path, **options)
    open_source(path).write(edits((0, 0, "b")), out)
    assert pq.read_table(out).drop("city").equals(pq.read_table(path).drop("city"))
