import gzip
import hashlib
import io
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from files.helpers import cells, edits, numbers

from lowlift.errors import LowliftError
from lowlift.files import open_source
from lowlift.files.delimited import decoding, records

NAMES = ["name", "code", "price"]
ROWS = [["Muñoz", "007", "1.10"], ["NA", " x ", ""], ["Lee", "007", "2"]]
PLAIN = "name,code,price\nMuñoz,007,1.10\nNA, x ,\nLee,007,2\n"

FORMS = {
    "plain": (PLAIN, [2, 3, 4]),
    "no last line end": (PLAIN[:-1], [2, 3, 4]),
    "semicolon": (PLAIN.replace(",", ";"), [2, 3, 4]),
    "tab": (PLAIN.replace(",", "\t"), [2, 3, 4]),
    "bar": (PLAIN.replace(",", "|"), [2, 3, 4]),
    "crlf": (PLAIN.replace("\n", "\r\n"), [2, 3, 4]),
    "cr": (PLAIN.replace("\n", "\r"), [2, 3, 4]),
    "cr crlf": (PLAIN.replace("\n", "\r\r\n"), [3, 5, 7]),
    "bom": (PLAIN.encode("utf-8-sig"), [2, 3, 4]),
    "utf-16": (PLAIN.encode("utf-16"), [2, 3, 4]),
    "utf-16 big-endian": (("\ufeff" + PLAIN).encode("utf-16-be"), [2, 3, 4]),
    "utf-16 with no bom": (PLAIN.encode("utf-16-le"), [2, 3, 4]),
    "cp1252": (PLAIN.encode("cp1252"), [2, 3, 4]),
    "blank rows": ("\n" + PLAIN.replace("NA", "\n,,\n \nNA") + "\n\n", [3, 7, 8]),
    "padded with NULs": (PLAIN.replace("price", "price\0") + "\0\0\0", [2, 3, 4]),
    "utf-16 big-endian with no bom": (PLAIN.encode("utf-16-be"), [2, 3, 4]),
    "utf-32": (PLAIN.encode("utf-32"), [2, 3, 4]),
    "sep line": ("sep=:\n" + PLAIN.replace(",", ":"), [3, 4, 5]),
    "comments": ("# made by, for, and with\n# a, b, c, d\n#x\n" + PLAIN, [5, 6, 7]),
    "many comments": ("# a remark, and a long one at that\n" * 500 + PLAIN, [502, 503, 504]),
    "title": ("Prices\n\n" + PLAIN, [4, 5, 6]),
    "title with a comma": ("Prices, March\n\n" + PLAIN, [4, 5, 6]),
    "padded title": ("Prices,,\nMarch,,\n,,\n" + PLAIN, [5, 6, 7]),
    "ending delimiters": (PLAIN.replace("\n", ",\n"), [2, 3, 4]),
    "ending delimiters in rows": (PLAIN.replace("\n", ",\n").replace("price,", "price"), [2, 3, 4]),
    "ending delimiter in header": (PLAIN.replace("price", "price,"), [2, 3, 4]),
}


@pytest.mark.parametrize(("content", "row_numbers"), FORMS.values(), ids=FORMS)
def test_each_form_reads_as_the_plain_file_and_comes_back(saved, tmp_path, content, row_numbers):
    path = saved(content)
    source = open_source(path)
    assert (source.table.names, cells(source), numbers(source)) == (NAMES, ROWS, row_numbers)
    source.write(edits((2, 0, "Leé")), tmp_path / "edited.csv")
    edited = open_source(tmp_path / "edited.csv")
    assert cells(edited) == [*ROWS[:2], ["Leé", "007", "2"]]
    edited.write(edits((2, 0, "Lee")), tmp_path / "undone.csv")
    assert (tmp_path / "undone.csv").read_bytes() == path.read_bytes()


def test_only_guesses_are_noted(saved):
    assert open_source(saved(PLAIN)).notes == []
    source = open_source(saved(("Prices\n" + PLAIN.replace(",", ";")).encode("cp1252")))
    assert [note.split("(")[1] for note in source.notes] == [
        "`header_row`)",
        "`delimiter`)",
        "`encoding`)",
    ]
    assert "no_header" in open_source(saved("a,x\na,y\nb,y\n")).notes[0]


def test_positions_invert_row_numbers(saved):
    source = open_source(saved("title\na,b\n1,2\n\n3,4\n\n"))
    assert source.positions(np.arange(-1, 9)).tolist() == [-1, -1, -1, -1, 0, -1, 1, -1, -1, -1]


@pytest.mark.parametrize(
    ("content", "names", "first"),
    [
        ("a;b\n1,5;2,5\n3,5;4,5\n", ["a", "b"], ["1,5", "2,5"]),
        ("cost, net;b\n1,5;2\n3,5;4\n", ["cost, net", "b"], ["1,5", "2"]),
        ("a,b\nx;y;z,1\nx;y;w,2\n", ["a", "b"], ["x;y;z", "1"]),
        ("a,a,,a_2\n1,2,3,4\n", ["a", "a_3", "column_3", "a_2"], ["1", "2", "3", "4"]),
        (",a\n0,x\n1,y\n", ["column_1", "a"], ["0", "x"]),
        ("a,,\nx,p,q\nx,r,s\n", ["a", "column_2", "column_3"], ["x", "p", "q"]),
        ("city\nLe Mans\nOslo\n", ["city"], ["Le Mans"]),
        ("a,b\nx\0\0,\0\ny,z\n", ["a", "b"], ["x\0\0", "\0"]),
        ('a,b,c\n1, "x, y" , "z"\n', ["a", "b", "c"], ["1", "x, y", "z"]),
        ('a,b\n1, "x\n2,y"\n', ["a", "b"], ["1", ' "x']),
        ("a,b,\nx,y,z\nu,v,w\n", ["a", "b", "column_3"], ["x", "y", "z"]),
        ("a,b,\nx,y,5\nu,v,6\n", ["a", "b", "column_3"], ["x", "y", "5"]),
        ("#,a\n1,x\n2,y\n", ["#", "a"], ["1", "x"]),
        ("# id,a\n1,x\n2,y\n", ["# id", "a"], ["1", "x"]),
        ("a,b\n#1,x\n#2,y\n", ["a", "b"], ["#1", "x"]),
        ("Sales,,\nland,2019,2020\nfr,1,2\n", ["land", "2019", "2020"], ["fr", "1", "2"]),
        ('"a","b"\n"1","x",2\n"2","y",3\n', ["column_1", "a", "b"], ["1", "x", "2"]),
        ('a,b\n5" nail,"Big" Al\n6" nail,x\n', ["a", "b"], ['5" nail', '"Big" Al']),
        ('"a\nb",^c.*$\n"x\r\ny",""""\n', ["a\nb", "^c.*$"], ["x\r\ny", '"']),
    ],
)
def test_odd_headers_and_cells(saved, content, names, first):
    source = open_source(saved(content))
    assert (source.table.names, cells(source)[0]) == (names, first)
    assert list(source.edited(edits()).columns) == names


@pytest.mark.parametrize(
    "header",
    [
        "Town,People,,Budget,\n,Adults,Young,In,Out",
        "Town,People,People,Budget,Budget\nTown,Adults,Young,In,Out",
        "Census\nTown,People,,Budget,\n,Adults,Young,In,Out",
    ],
)
@pytest.mark.parametrize("name", ["in.csv", "in.xlsx"])
def test_a_header_of_two_rows(tmp_path, header, name):
    lines = [*header.splitlines(), "Ash,1,2,3,4", "Elm,5,6,7,8"]
    if name == "in.csv":
        (tmp_path / name).write_text("\n".join(lines))
    else:
        with pytest.importorskip("xlsxwriter").Workbook(tmp_path / name) as book:
            sheet = book.add_worksheet()
            for at, line in enumerate(lines):
                sheet.write_row(at, 0, line.split(","))
    source = open_source(tmp_path / name)
    assert source.table.names == [
        "Town",
        "People Adults",
        "People Young",
        "Budget In",
        "Budget Out",
    ]
    assert numbers(source) == [len(lines) - 1, len(lines)]


def test_headings_tell_repeated_names_apart(saved):
    source = open_source(saved(",Men,,Women,\nTown,n,%,n,%\nAsh,1,2,3,4\n"))
    assert source.table.names == ["Town", "Men n", "Men %", "Women n", "Women %"]


def test_options_override_guesses(saved):
    assert cells(open_source(saved("x,y\na,b\n1,2\n"), header_row=2)) == [["1", "2"]]
    assert cells(open_source(saved("a\n1,5\n"), delimiter="tab")) == [["1,5"]]
    assert cells(open_source(saved("a,b\nł,1\n".encode("cp1250")), encoding="cp1250")) == [
        ["ł", "1"]
    ]
    headless = open_source(saved("1,2\n3,4\n"), no_header=True)
    assert (headless.table.names, numbers(headless)) == (["column_1", "column_2"], [1, 2])


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_first_quote_and_accent_far_into_the_file(saved, monkeypatch, encoding, threads):
    monkeypatch.setattr(decoding, "CHUNK_BYTES", 2**15)
    text = "id,b\n" + "".join(f"{n},x{n % 3}\n" for n in range(30_000)) + '-1,"é\n,"\n-2,z\n'
    source = open_source(saved(text.encode(encoding)), threads=threads)
    assert cells(source)[-3:] == [["29999", "x2"], ["-1", "é\n,"], ["-2", "z"]]
    assert source.table.columns[0].codes.tolist() == list(range(30_002))
    assert source.table.columns[1].values.to_list() == ["x0", "x1", "x2", "z", "é\n,"]


@pytest.mark.parametrize(
    "word", ["ÿ", "°C\u00a0", "§§§§", "€5", "Ève", "“q”", "I\u2019m", "\u2013", "Größe"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le", "utf-16-be"])
def test_symbols_do_not_mislead_the_encoding(saved, word, encoding):
    text = "id,v\n" + "".join(f"{n},{word}\n" for n in range(2000))
    assert open_source(saved(text.encode(encoding))).table.columns[1].values.to_list() == [word]


def test_gzip_in_and_out(saved, tmp_path):
    path = saved(gzip.compress(PLAIN.encode()), "in.csv.gz")
    source = open_source(path)
    source.write(edits(), tmp_path / "out.csv.gz")
    source.write(edits(), tmp_path / "out.csv")
    assert gzip.decompress((tmp_path / "out.csv.gz").read_bytes()) == PLAIN.encode()
    assert (tmp_path / "out.csv").read_bytes() == PLAIN.encode()
    assert source.digest() == hashlib.sha256(path.read_bytes()).hexdigest()


def test_standard_streams(monkeypatch, capfdbinary):
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(PLAIN.encode())))
    source = open_source("-")
    source.write(edits((0, 1, "8")), "-")
    assert source.path is None
    assert capfdbinary.readouterr().out == PLAIN.replace("007", "8", 1).encode()


def test_a_name_is_never_a_pattern(saved):
    assert cells(open_source(saved(PLAIN, "in[1]*.csv"))) == ROWS


BAD = [
    ('a,b\n1,2\n3,"x\n4,5\n', {}, "row 3 has a quote that is not closed"),
    ('a,b\n1,"x\n2,y\n3,"z"\n', {}, "row 2 has a quote that is not closed"),
    ('"a,b\n1,2\n', {}, "row 1 has a quote that is not closed"),
    ('# note\n{"a": 1, "b": 2}\n{"a": 3, "b": 4}\n', {}, "looks like JSON Lines"),
    ('{"a": 1, "b": 2}\n{"a": 3, "b": 4}\n'.encode("utf-16"), {}, "is not UTF-8"),
    ("", {}, "is empty"),
    ("\n \n", {}, "is empty"),
    ("a,b\n\n", {}, "a header but no rows"),
    ("a b\n1 2\n", {}, "single column"),
    ("price\n1,5\n2,5\n", {}, "row 2 looks like data"),
    ("a\0\0\1,b\n1,2\n", {}, "NUL bytes in its header"),
    (np.random.default_rng(0).bytes(5000), {}, "binary"),
    (b"a,b\n1,x\x81\n2,yz\n3,z\n4,z\n", {}, "may be in .+; give `encoding`"),
    (gzip.compress(PLAIN.encode())[:-9], {}, "damaged gzip"),
    ("," * 20_000 + "a\n", {}, "limit is 16,384"),
    (PLAIN.encode("cp1252"), {"encoding": "utf8"}, "line 2 is not utf-8"),
    (PLAIN, {"encoding": "klingon"}, "unknown encoding"),
    (PLAIN, {"delimiter": "::"}, "one ASCII character"),
    (PLAIN, {"header_row": 9}, "no header in row 9"),
    (PLAIN, {"header_row": 1, "no_header": True}, "not both"),
    (PLAIN, {"sheet": "x"}, "`sheet` does not apply"),
]


@pytest.mark.parametrize(("content", "options", "message"), BAD, ids=[bad[2] for bad in BAD])
def test_bad_input_gets_one_line(saved, content, options, message):
    with pytest.raises(LowliftError, match=message) as caught:
        open_source(saved(content), **options)
    assert "\n" not in str(caught.value)


def test_an_overlong_row_is_refused(saved, monkeypatch):
    monkeypatch.setattr(decoding, "CHUNK_BYTES", 2**14)
    monkeypatch.setattr(records, "MAX_ROW_BYTES", 2**15)
    with pytest.raises(LowliftError, match=r"row 3 .* over the limit"):
        open_source(saved('a,b\n1,2\n3,"' + "x" * 2**17 + '"\n'))


def test_unreadable_paths_and_unknown_keywords(tmp_path):
    with pytest.raises(LowliftError, match="No such file"):
        open_source(tmp_path / "missing.csv")
    with pytest.raises(LowliftError, match="cannot read"):
        open_source(tmp_path)
    with pytest.raises(TypeError, match="separator"):
        open_source(tmp_path, separator=",")


def test_csv_and_parquet_need_no_extras(saved, tmp_path):
    script = """
import sys
sys.modules.update(pandas=None, xlsxwriter=None)
import numpy as np
from lowlift.files import open_source
from lowlift.table import Edits
edit = Edits(np.array([0]), np.array([0]), ["new"])
open_source("in.csv").write(edit, "a.parquet")
open_source("a.parquet").write(edit._replace(rows=np.array([1])), "b.parquet")
print(open_source("b.parquet").table.columns[0].text().to_list())
open_source("in.csv").write(edit, "c.xlsx")
"""
    saved(PLAIN)
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout == "['new', 'new', 'Lee']\n"
    assert done.stderr.endswith("pip install 'lowlift[excel]'\n")


def test_a_single_column_may_have_other_delimiters_in_a_few_cells(tmp_path):
    places = ["Oslo", "Rome; Italy", "Bath, England", "Lima", "Bern", "Graz; Austria", "Kiel"]
    path = tmp_path / "places.csv"
    path.write_text("\n".join(["place", *(f'"{x}"' if "," in x else x for x in places)]))
    assert open_source(path).table.text()["place"].to_list() == places
    path.write_text('Places\nplace;size\n"Bath, England";1\nOslo;2\n')
    assert open_source(path).header == ["place", "size"]


@pytest.mark.parametrize("lines", [5, 3000])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_cells_of_many_lines_do_not_hide_the_delimiter(saved, delimiter, lines):
    text = "a | b\n" + "word\n" * lines
    rows = [[str(at), text] for at in range(60)]
    content = f"id{delimiter}long text\n" + "".join(f'{at}{delimiter}"{text}"\n' for at, _ in rows)
    assert cells(open_source(saved(content))) == rows
