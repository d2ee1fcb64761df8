import csv

import openpyxl
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from libreoffice import needs_libreoffice, resaved

import lowlift
from lowlift import LowliftError
from lowlift.findings import SCHEMA, read_decisions, write_findings

TEXTS = [
    *("=1+1", "'=1+1", "+5", "-x", "@a", " =1", "\tx", "#N/A", "<r>x</r>", "{=1}", "-1\n=2"),
    *("", " ", "(blank)", "'(blank)", "'s", "007", "-1.50", "TRUE", "2020-01-02", "a\r\nb"),
    *('"', "a;b,c", "Łódź", "_x000D_", "http://example.org", "a/b%41"),
]


def findings_of(values, suggestions):
    size = len(values)
    columns = {"row": range(2, size + 2), "value": values, "suggestion": suggestions}
    constants = {"column": "=c", "confidence": 0.75, "accept": True, "fingerprint": "rabc"}
    constants["scope"] = "cell"
    columns |= {name: [constant] * size for name, constant in constants.items()}
    return pl.DataFrame({name: columns.get(name, [None] * size) for name in SCHEMA}, SCHEMA)


def resave(path, change, **dialect):
    with path.open(newline="", encoding="utf-8-sig") as stream:
        rows = list(csv.DictReader(stream))
    with path.open("w", newline="", encoding="utf-8-sig") as stream:
        writer = csv.DictWriter(stream, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(row | change for row in reversed(rows))


@pytest.mark.parametrize("name", ["f.csv", "f.tsv", "f.csv.gz", "f.xlsx", "f.parquet"])
@pytest.mark.parametrize("size", [0, 1, len(TEXTS)])
def test_every_text_comes_back(tmp_path, name, size):
    findings = findings_of(TEXTS[:size], [None, *TEXTS][:size])
    write_findings(findings, tmp_path / name)
    assert read_decisions(tmp_path / name).findings.equals(findings)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.text("'=-+ 1.(blank)\r\n\",;é/"), min_size=1, max_size=8))
def test_escaping_is_reversible(tmp_path_factory, texts):
    findings, path = findings_of(texts, texts), tmp_path_factory.mktemp("any") / "f.csv"
    write_findings(findings, path)
    assert read_decisions(path).findings.equals(findings)


def test_ordinary_values_are_stored_as_they_are(tmp_path):
    ordinary = ["Male", "007", "-1.5", "<=50K", "?", "-", "'s", "Łódź", "2020-01-02"]
    write_findings(findings_of(ordinary, ordinary), tmp_path / "f.csv")
    stored = pl.read_csv(tmp_path / "f.csv", infer_schema=False)
    assert stored.columns == SCHEMA.names()
    assert stored["value"].to_list() == stored["suggestion"].to_list() == ordinary


def test_no_cell_is_a_formula(tmp_path):
    for name in ("f.csv", "f.xlsx"):
        write_findings(findings_of(TEXTS, TEXTS), tmp_path / name)
    stored = pl.read_csv(tmp_path / "f.csv", infer_schema=False)
    assert not stored.select(pl.all().str.contains(r"^\s*([=+@]|-\D)")).to_numpy().any()
    sheet = openpyxl.load_workbook(tmp_path / "f.xlsx").active
    assert {(cell.data_type, cell.number_format) for cell in sheet["E"][1:]} == {("s", "@")}


@pytest.mark.parametrize("word", ["TRUE", "Yes", " x", "1", "WAHR"])
def test_a_sorted_and_resaved_file_reads_the_same(tmp_path, word):
    findings, path = findings_of(TEXTS, TEXTS), tmp_path / "f.csv"
    write_findings(findings, path)
    resave(path, {"accept": word, "confidence": "0,75"}, delimiter=";")
    assert read_decisions(path).findings.sort("row").equals(findings)


@pytest.mark.parametrize(
    ("original", "saved", "read"),
    [
        ("007", "7", "007"),
        ("1.50", "1,5", "1.50"),
        ("true", "TRUE", "true"),
        ("1e3", "1.00E+03", "1e3"),
        ("Muñoz", "MuÃ±oz", "Muñoz"),
        ("007", "008", "008"),
        ("2.5", "31", "31"),
        ("Łódź", "Paris", "Paris"),
        ("2020-01-02", "2020-01-03", "2020-01-03"),
        ("2020-01-02", "1/2/2020", None),
        ("2020-01-02", "43832", None),
        ("1-2", "2-Jan", None),
        ("MARCH1", "1-Mar", None),
        ("1.500", "1500", None),
        ("123456789012", "1.23457E+11", None),
        ("1234567890123456789", "1234567890123450000", None),
        ("Łódź", "?ódz", None),
        ("=1+1", "2", None),
    ],
)
def test_what_a_spreadsheet_mangled_is_recovered_or_refused(tmp_path, original, saved, read):
    write_findings(findings_of([original], [original]), path := tmp_path / "f.csv")
    resave(path, {"value": saved, "suggestion": saved})
    if read is None:
        with pytest.raises(LowliftError, match="the suggestion for row 2 was"):
            read_decisions(path)
    else:
        assert read_decisions(path).findings["value", "suggestion"].row(0) == (original, read)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n", "no column 'row'"),
        ("a,b\n", "no column 'row'"),
        ("row,column,value,suggestion,accept\n2,a,b,c,perhaps\n", "perhaps in the column 'accept'"),
        ("row,column,value,suggestion,accept\ntwo,a,b,c,yes\n", "two in the column 'row'"),
    ],
)
def test_other_tables_are_refused(tmp_path, text, cause):
    (path := tmp_path / "f.csv").write_text(text)
    with pytest.raises(LowliftError, match=cause):
        read_decisions(path)


CITIES = pl.DataFrame({"città": ["Ávila", "Москва"] * 30 + ["Ávila ", "Москва "], "other": "x"})
CSV_FILTER = "Text - txt - csv (StarCalc):44,34,{},1"


@needs_libreoffice
@pytest.mark.parametrize(("opened_as", "saved_as"), [(1, 76), (34, 76), (34, 34), (76, 1)])
def test_libreoffice_in_another_code_page_puts_no_mojibake_into_the_table(
    tmp_path, opened_as, saved_as
):
    """LibreOffice's numbers: 1 is cp1252, 34 is cp1251, and 76 is UTF-8."""
    lowlift.scan(CITIES).write(path := tmp_path / "findings.csv")
    path.write_bytes(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))  # It would follow the mark.
    again = resaved(path, f"csv:{CSV_FILTER.format(saved_as)}", CSV_FILTER.format(opened_as))
    assert set(lowlift.apply(CITIES, again).table["città"]) == {"Ávila", "Москва"}


@pytest.mark.parametrize("page", ["cp1250", "cp1251", "cp437", "mac_roman"])
def test_a_misread_file_is_put_right_with_its_mark(tmp_path, page):
    lowlift.scan(CITIES).write(path := tmp_path / "findings.csv")
    path.write_bytes(path.read_bytes().decode(page, errors="ignore").encode())
    assert set(lowlift.apply(CITIES, path).table["città"]) == {"Ávila", "Москва"}


def test_letters_typed_into_a_file_that_is_not_unicode_are_refused(tmp_path):
    (path := tmp_path / "f.csv").write_bytes(
        "row,column,value,suggestion,accept\n0,a,x,Москва,y\n".encode("cp1251")
    )
    with pytest.raises(LowliftError, match="not saved as Unicode"):
        read_decisions(path)
