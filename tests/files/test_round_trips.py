import csv
import io
import tempfile
from pathlib import Path
from unittest.mock import patch

import pytest
from files.helpers import cells, edits
from hypothesis import given, settings
from hypothesis import strategies as st

from lowlift.errors import LowliftError
from lowlift.files import open_source
from lowlift.files.delimited import decoding

TEXTS = st.text('ab é,;"\n\r#\\', max_size=4) | st.text("ab", max_size=2).map(
    lambda end: "x" * 23 + end
)
ROWS = st.lists(st.lists(TEXTS, min_size=3, max_size=3), min_size=1, max_size=8)
CHANGES = st.dictionaries(st.tuples(st.integers(0, 7), st.integers(0, 2)), TEXTS, max_size=4)


def as_csv(rows, line_end, **dialect):
    lines = []
    for row in rows:
        csv.writer(line := io.StringIO(), **dialect).writerow(row)
        lines.append(line.getvalue().removesuffix("\r\n") + line_end)
    return "".join(lines)


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(
    rows=ROWS,
    changes=CHANGES,
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    chunk_bytes=st.sampled_from([7, 64, 2**20]),
)
def test_agrees_with_the_csv_module_and_undo_restores_every_byte(
    rows, changes, delimiter, quoting, line_end, encoding, chunk_bytes
):
    rows = [row for row in rows if "".join(row).strip()] + [["p", "q", "r"]]
    changes = {(row % len(rows), column): text for (row, column), text in changes.items()}
    content = as_csv([["c", "d", "e"], *rows], line_end, delimiter=delimiter, quoting=quoting)
    options = {"encoding": encoding, "delimiter": delimiter}
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.object(decoding, "CHUNK_BYTES", chunk_bytes),
    ):
        original, same, changed, undone = (Path(folder, f"{name}.csv") for name in "abcd")
        original.write_bytes(content.encode(encoding))
        source = open_source(original, **options)
        assert cells(source) == rows
        source.write(edits(), same)
        assert same.read_bytes() == original.read_bytes()

        source.write(edits(*((*cell, text) for cell, text in changes.items())), changed)
        source = open_source(changed, **options)
        assert cells(source) == [
            [changes.get((row, column), text) for column, text in enumerate(texts)]
            for row, texts in enumerate(rows)
        ]
        source.write(edits(*((row, column, rows[row][column]) for row, column in changes)), undone)
        assert undone.read_bytes() == original.read_bytes()


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(rows=ROWS, new=TEXTS)
def test_backslash_escapes_agree_with_the_csv_module(rows, new):
    rows = [[text.replace("\\", "/") for text in row] for row in [*rows, ['a "b" c', "d", "e"]]]
    dialect = {"quoting": csv.QUOTE_ALL, "doublequote": False, "escapechar": "\\"}
    with tempfile.TemporaryDirectory() as folder:
        original, changed = Path(folder, "a.csv"), Path(folder, "b.csv")
        original.write_bytes(as_csv([["c", "d", "e"], *rows], "\n", **dialect).encode())
        source = open_source(original)
        assert cells(source) == rows
        rows[0][1] = new.replace("\\", "/")
        source.write(edits((0, 1, rows[0][1])), changed)
        assert changed.read_bytes() == as_csv([["c", "d", "e"], *rows], "\n", **dialect).encode()


@pytest.mark.parametrize(
    ("cell", "text", "new", "written"),
    [
        (r'"a \"b\" "', 'a "b" ', 'a "b"', r'"a \"b\""'),
        (r'"5\", long "', '5", long ', '5", long', r'"5\", long"'),
        (r'"C:\"', "C:\\", "D:\\", r'"D:\"'),
        (r'"{""a\""b""}"', r'{"a\"b"}', '"', '""""'),
        ('"Big"  Al', '"Big"  Al', '"Big" Al', '"Big" Al'),
        (' "a,  b" ', "a,  b", "a", ' "a" '),
        ("x\0", "x\0", "x", "x"),
    ],
)
def test_a_change_keeps_the_way_of_quoting(saved, tmp_path, monkeypatch, cell, text, new, written):
    monkeypatch.setattr(decoding, "CHUNK_BYTES", 2**14)
    above = "a,b\n" + "".join(f'{n},"x{n}"\n' for n in range(5000))
    source = open_source(saved(f"{above}1,{cell}\n"))
    assert cells(source)[-1] == ["1", text]
    source.write(edits((5000, 1, new)), tmp_path / "o.csv")
    assert (tmp_path / "o.csv").read_text() == f"{above}1,{written}\n"


@pytest.mark.parametrize("text", ["x", "a,b", "7", "", "NA"])
@pytest.mark.parametrize("row", [0, 1])
@pytest.mark.parametrize("column", [0, 1])
def test_undo_restores_a_file_from_r(saved, tmp_path, row, column, text):
    path = saved('"name","n"\n"Ann",1\nNA,NA\n"Bo",3\n"4",4\n')
    source = open_source(path)
    source.write(edits((row, column, text)), tmp_path / "changed.csv")
    undo = edits((row, column, cells(source)[row][column]))
    open_source(tmp_path / "changed.csv").write(undo, tmp_path / "undone.csv")
    assert (tmp_path / "undone.csv").read_bytes() == path.read_bytes()


def test_other_cells_keep_their_quoting(saved, tmp_path):
    open_source(saved('a,b,c\r\n"1",x,"y"\n2,"z",w')).write(
        edits((0, 1, "=1+1")), tmp_path / "o.csv"
    )
    assert (tmp_path / "o.csv").read_bytes() == b'a,b,c\r\n"1",=1+1,"y"\n2,"z",w'


@pytest.mark.parametrize(
    ("content", "name", "output", "expected"),
    [
        ('a;a\n"1";x,y\n', "in.csv", "out.csv", 'a;a\n"1";x,y\n'),
        ('a;a\n"1";x,y\n', "in.csv", "out.txt", 'a;a\n"1";x,y\n'),
        ('a;a\n"1";x,y\n', "in.csv", "out.tsv", "a\ta\n1\tx,y\n"),
        ("\ta\n\tx,y\n", "in.tsv", "out.csv", ',a\n,"x,y"\n'),
        ('a\tb\n"1"\t2\n', "in.csv", "out.csv", 'a\tb\n"1"\t2\n'),
    ],
)
def test_the_extension_chooses_the_form(saved, tmp_path, content, name, output, expected):
    open_source(saved(content, name)).write(edits(), tmp_path / output)
    assert (tmp_path / output).read_text() == expected


def test_refusals_to_write(saved, tmp_path):
    path = saved("a,b\né,2\n".encode("cp1252"))
    source = open_source(path)
    with pytest.raises(LowliftError, match="cp1252, which has no 'ł'"):
        source.write(edits((0, 0, "ł")), tmp_path / "out.csv")
    with pytest.raises(LowliftError, match="is an input"):
        source.write(edits(), path)
    with pytest.raises(LowliftError, match=r"use \.csv"):
        source.write(edits(), tmp_path / "out.xls")
    path.write_text("a,b\n3,4\n5,6\n")
    with pytest.raises(LowliftError, match="changed since it was read"):
        source.write(edits(), tmp_path / "out.csv")
    assert list(tmp_path.iterdir()) == [path]
