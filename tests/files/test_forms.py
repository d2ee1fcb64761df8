import io
import json
import os
import pickle
import subprocess
import sys
import tarfile
import uuid
import zipfile
from datetime import datetime
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from files.helpers import cells, edits, numbers

import lowlift
from lowlift.files import open_source

TABLE = pl.DataFrame({"id": range(60), "city": ["Boston", "Denver"] * 29 + ["Boston ", "Denver"]})
NAMES = [f"t.csv{end}" for end in ("", ".gz", ".bz2", ".xz", ".zst", ".zip")]
NAMES += ["t.jsonl", "t.ndjson.gz", "t.parquet", "t.parquet.gz", "t.arrow", "t.feather", "t.xlsx"]


def written(frame, path):
    open_source(frame).write(edits(), path)
    return path


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("other", ["same", "o.csv", "o.parquet", "o.jsonl"])
def test_each_form_is_cleaned_into_any_and_undone(tmp_path, name, other):
    source = written(TABLE, tmp_path / name)
    output, log = tmp_path / (f"o{name}" if other == "same" else other), tmp_path / "log.csv"
    lowlift.clean(source).write(output, log)
    assert set(open_source(output).table.text()["city"]) == {"Boston", "Denver"}
    restored = lowlift.apply(output, log, undo=True).table
    assert restored["city"].equals(TABLE["city"])


def test_the_compressed_files_are_what_their_names_say(tmp_path):
    for name in NAMES[:4] + NAMES[5:6]:
        assert pd.read_csv(written(TABLE, tmp_path / name)).shape == TABLE.shape
    assert pl.read_csv(written(TABLE, tmp_path / "t.csv.zst")).equals(TABLE)
    assert pl.read_ipc(written(TABLE, tmp_path / "t.feather")).equals(TABLE)


LINES = (
    '\ufeff{"id": 1, "price":1.10, "city" : "Gen\\u00e8ve", "tags": ["a", {"city": 1.5}]}\r\n\n'
    '{"id":12345678901234567890,"city":null,"price":"n/a","open":true}\n'
    '{"city":"","id":3,"price":2}'
)


def test_json_lines_keep_all_but_the_changed_values(saved, tmp_path):
    path = saved(LINES, "in.txt")
    source = open_source(path)
    assert numbers(source) == [1, 3, 4]
    assert cells(source)[:2] == [
        ["1", "1.10", "Genève", '["a", {"city": 1.5}]', ""],
        ["12345678901234567890", "n/a", "", "", "true"],
    ]
    changes = [(1, "city", "Genève", 'Zü"rich'), (3, "price", "n/a", "3"), (3, "city", "", "7")]
    changes += [(4, "open", "", "false"), (4, "city", "", "Oslo"), (4, "price", "2", "two")]
    findings = pl.DataFrame(changes, ["row", "column", "value", "suggestion"], orient="row")
    lowlift.apply(path, findings.with_columns(accept=True)).write(
        out := tmp_path / "o.txt", log := tmp_path / "l.csv"
    )
    assert list(map(json.loads, out.read_text("utf-8").splitlines()[2:])) == [
        {"id": 12345678901234567890, "city": "7", "price": 3, "open": True},
        {"city": "Oslo", "id": 3, "price": "two", "open": False},
    ]
    lowlift.apply(out, log, undo=True).write(back := tmp_path / "back.txt")
    assert back.read_bytes() == path.read_bytes()


def archive(*names):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as zipped:
        for name in names:
            zipped.writestr(name, "a,b\n1,2\n")
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"a": 1}\n[2]\n', "line 2 is no JSON object"),
        ('[{"a": 1}, {"a": 2}]', "a JSON document"),
        ('{\n  "a": [1, 2]\n}', "a JSON document"),
        ("<?xml version='1.0'?><a/>", "an XML document"),
        (b"Obj\x01\x04", "an Avro file"),
        (b"ORC\x11\x00", "an ORC file"),
        (b"<stata_dta><header>", "a Stata file"),
        (pickle.dumps([1]), "a Python pickle"),
        (tarfile.TarInfo("a.csv").tobuf(), "a tar archive"),
        (archive("a.csv", "b.csv"), "a zip archive of 2 files"),
    ],
    ids=lambda part: part if isinstance(part, str) and part[0].isalpha() else "",
)
def test_other_formats_are_refused_by_name(saved, content, cause):
    with pytest.raises(lowlift.LowliftError, match=cause):
        open_source(saved(content))


@pytest.mark.parametrize("header", ["[id],name", "{id},name", "ORCID,name", "<b>,name"])
def test_a_header_may_start_as_they_do(saved, header):
    assert cells(open_source(saved(f"{header}\n1,x\n"))) == [["1", "x"]]


@pytest.mark.parametrize("name", ["o.orc", "o.json", "o.sql", "o.csv.rar"])
def test_an_unknown_extension_gets_no_csv(tmp_path, name):
    with pytest.raises(lowlift.LowliftError, match="cannot write"):
        written(TABLE, tmp_path / name)


def test_no_output_stays_without_its_log(tmp_path):
    with pytest.raises(lowlift.LowliftError, match="cannot write"):
        lowlift.clean(TABLE).write(tmp_path / "out.csv", tmp_path / "log.orc")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("unit", "moment"), [("us", datetime(9999, 12, 31)), ("ns", 1_600_000_000_000_000_001)]
)
def test_int96_timestamps_stay_what_they_are(tmp_path, unit, moment):
    table = TABLE.to_arrow().append_column("end", pa.array([moment] * 60, pa.timestamp(unit)))
    pq.write_table(
        table,
        path := tmp_path / "in.parquet",
        use_deprecated_int96_timestamps=True,
        store_schema=False,
    )
    lowlift.clean(path).write(out := tmp_path / "out.parquet")
    file = pq.ParquetFile(out, coerce_int96_timestamp_unit=unit)
    assert file.schema.column(2).physical_type == "INT96"
    assert file.read()["end"].equals(table["end"])


def test_uuids_read_as_they_are_written(tmp_path):
    path, text = tmp_path / "in.parquet", "c4ca4238-a0b9-3382-8dcc-509a6f75849b"
    duckdb.sql(f"COPY (SELECT '{text}'::UUID AS id, 'a' AS b) TO '{path}'")
    assert (
        cells(open_source(path))
        == cells(open_source(pd.DataFrame({"id": [uuid.UUID(text)], "b": "a"})))
        == [[text, "a"]]
    )


def test_a_column_of_another_type_is_carried_through(tmp_path):
    odd = {
        "huge": pa.array([Decimal(10**50)] * 60, pa.decimal256(60, 0)),
        "far": pa.array([2**62] * 60, pa.timestamp("ms")),
    }
    table = pa.table({**dict(zip(TABLE.columns, TABLE.to_arrow().columns, strict=True)), **odd})
    pq.write_table(table, path := tmp_path / "in.parquet")
    result = lowlift.clean(path)
    result.write(out := tmp_path / "out.parquet")
    assert len(result.changes) == 1
    assert pq.read_table(out).select(list(odd)).equals(table.select(list(odd)))
    assert "for their type: huge" in result.scan.notes[-1]


def test_any_arrow_stream_is_a_table():
    relation = duckdb.from_arrow(TABLE.to_arrow())
    assert (
        len(lowlift.clean(relation).changes)
        == len(lowlift.clean(TABLE.to_arrow().to_reader()).changes)
        == 1
    )


@pytest.mark.parametrize("name", ["o.csv", "o.parquet", "o.xlsx"])
def test_a_named_index_is_written_and_undo_still_fits(tmp_path, name):
    result = lowlift.clean(TABLE.to_pandas().assign(other="x").set_index("id"))
    result.write(tmp_path / name)
    restored = lowlift.apply(tmp_path / name, result.changes, undo=True).table
    assert restored.select("id", "city").cast(pl.String).equals(TABLE.cast(pl.String))


def test_undo_gives_an_object_its_class_back():
    frame = pd.DataFrame({"a": pd.Series([1, "x", None, 2.5], dtype=object)})
    findings = pl.DataFrame({"row": [0, 2, 3], "value": ["1", "", "2.5"]}).with_columns(
        column=pl.lit("a"), suggestion=pl.lit("x"), accept=True
    )
    done = lowlift.apply(frame, findings)
    assert lowlift.apply(done.table, done.changes, undo=True).table["a"].tolist() == [
        1,
        "x",
        None,
        2.5,
    ]


def test_a_cells_text_does_not_depend_on_its_column():
    days = [datetime(2024, 1, day) for day in range(1, 29)] * 3
    table = pl.DataFrame({"day": [*days, datetime(2024, 1, 2, 9)], "other": "x"})
    assert cells(open_source(table))[:-1] == cells(open_source(table[:-1]))
    findings = pl.DataFrame(
        {"row": [84], "column": "day", "value": "2024-01-02 09:00:00", "accept": True}
    )
    done = lowlift.apply(table, findings.with_columns(suggestion=pl.lit("2024-01-02 00:00:00")))
    assert lowlift.apply(done.table, done.changes, undo=True).table.equals(table)
    timed = table.with_columns(pl.col("day") + pl.duration(minutes=pl.int_range(85) * 7))
    assert lowlift.scan(timed).findings.is_empty()


def test_a_folder_has_all_its_parts_and_their_labels(tmp_path):
    lake, out = tmp_path / "lake", tmp_path / "out"
    for folder, name in [
        ("year=2024/land=New%20Zealand", "000001_0"),
        ("year=2025/land=UK", "a.parquet"),
    ]:
        (lake / folder).mkdir(parents=True)
        TABLE.write_parquet(lake / folder / name)
    (lake / "_SUCCESS").touch()
    result = lowlift.clean(lake)
    assert result.table["year", "land"].unique().sort("year").rows() == [
        ("2024", "New Zealand"),
        ("2025", "UK"),
    ]
    result.write(out)
    assert pl.read_parquet(out / "year=2025/land=UK/a.parquet").columns == TABLE.columns
    assert (
        lowlift.apply(out, result.changes, undo=True)
        .table["city"]
        .equals(pl.concat([TABLE["city"]] * 2))
    )
    (lake / "year=2025/land=UK/b.csv").write_text("id,city\n1,x\n")
    with pytest.raises(lowlift.LowliftError, match="no Parquet file"):
        lowlift.scan(lake)


@pytest.mark.parametrize(
    ("log", "name"),
    [
        ("_delta_log/0.json", "Delta"),
        (".hoodie/a", "Hudi"),
        ("metadata/v1.metadata.json", "Iceberg"),
    ],
)
@pytest.mark.parametrize("within", ["", "data", "data/year=1"])
def test_a_table_with_a_log_is_refused_by_name(tmp_path, log, name, within):
    for path in (tmp_path / log, tmp_path / "data/year=1/a.parquet"):
        path.parent.mkdir(parents=True)
        TABLE.write_parquet(path)
    with pytest.raises(lowlift.LowliftError, match=name):
        lowlift.scan(tmp_path / within)


def test_output_in_a_code_page_that_lacks_a_letter(saved):
    path = saved("city,b\n" + "Москва,x\n" * 50 + "Москва ,x\n")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(
        [sys.executable, "-m", "lowlift", "scan", path], env=environment, capture_output=True
    )
    assert (done.returncode, b"\\u041c" in done.stdout) == (0, True)


@pytest.mark.parametrize(
    "convert", [pl.DataFrame.clone, pl.DataFrame.to_arrow, pl.DataFrame.to_pandas]
)
def test_bytes_that_are_no_text_are_never_respelt(convert):
    table = pl.DataFrame({"digest": [b"\0\1abcd"] * 60 + [b"\0\1ABCD", b"\0\1abcd "], "other": "x"})
    assert len(lowlift.clean(convert(table)).changes) == 0


@pytest.mark.parametrize("name", ["out.jsonl", "out.xlsx"])
def test_another_form_alters_no_value(tmp_path, name):
    nanoseconds = pl.Series([1_700_000_000_123_456_789, 0]).cast(pl.Datetime("ns"))
    table = pl.DataFrame(
        {
            "far": [float("inf"), 1.5],
            "narrow": pl.Series([0.4, 2], dtype=pl.Float32),
            "when": nanoseconds,
            "long": pl.Series([90_000_000, 0]).cast(pl.Duration("ms")),
        }
    )
    lowlift.clean(table).write(tmp_path / name)
    assert open_source(tmp_path / name).table.text().equals(open_source(table).table.text())
