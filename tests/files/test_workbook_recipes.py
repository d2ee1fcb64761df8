"""A recipe on a workbook changes the sheet itself, and all that refers to its cells follows."""

import base64
import json
import re
from datetime import date, datetime
from io import BytesIO
from zipfile import ZipFile

import openpyxl
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from libreoffice import needs_libreoffice, resaved

import lowlift
from lowlift.errors import LowliftError
from lowlift.files import open_source
from lowlift.files.workbook.moves import Axis
from lowlift.files.workbook.references import copied
from lowlift.files.workbook.structure import with_parts

NAMES = ["note", "name", "size", "day", "code"]
ROWS = [
    ["secret", "ann", 1.5, date(2024, 1, 2), "12"],
    ["=1+1", "ann", 2, date(2024, 1, 3), "007"],
    [True, "bo", 3, None, "8"],
    [7, "cy", 4, date(2024, 1, 5), 9],
]
DUPLICATES = {"do": "drop duplicates", "by": "name"}
DROP = {"do": "drop columns", "column": "note"}
RENAME = {"do": "rename column", "column": "name", "to": "=who"}
TWICE = {"do": "compute", "column": "twice", "formula": "size * 2"}


@pytest.fixture
def make(tmp_path):
    """Make a workbook with a title, and a header in row 3, to which a function adds more."""

    def made(extend=lambda book, data, other: None):
        with xlsxwriter.Workbook(
            path := tmp_path / "in.xlsx", {"strings_to_formulas": False}
        ) as book:
            data, other = book.add_worksheet("R&D"), book.add_worksheet("Other")
            bold, day = book.add_format({"bold": 1}), book.add_format({"num_format": "d/m/yy"})
            data.merge_range("A1:E1", "Title", bold)
            data.write_row("A3", NAMES, bold)
            for at, row in enumerate(ROWS, 3):
                data.write_row(at, 0, row)
                data.write(at, 3, row[3], day)
            data.set_column("B:B", 30)
            other.write("A1", "Read me")
            extend(book, data, other)
        return path

    return made


def follow(path, *recipe, output="out.xlsx", is_logged=True, **options):
    (steps := path.with_name("recipe.json")).write_text(json.dumps({"steps": recipe}))
    done = lowlift.apply(path, steps, **options)
    done.write(
        path.with_name(output), path.with_name("log.csv") if is_logged else None, overwrite=True
    )
    return path.with_name(output), done.notes


def undo(path):
    done = lowlift.apply(path, path.with_name("log.csv"), undo=True)
    done.write(path.with_name("back.xlsx"))
    return path.with_name("back.xlsx"), done.notes


def sheet(path, name="R&D", **options):
    return openpyxl.load_workbook(path, **options)[name]


def typed_cells(path, name="R&D"):
    cells = (cell for row in sheet(path, name).rows for cell in row if cell.value is not None)
    return {one.coordinate: (one.value, one.data_type, one.number_format) for one in cells}


def furnish(book, data, other):
    data.add_table("A3:E7", {"name": "T", "columns": [{"header": one} for one in NAMES]})
    data.write_url("B7", "https://example.org/cy", string="cy")
    data.write_url("A4", "https://example.org/secret", string="secret")
    data.write_comment("C6", "Checked")
    marked = {"type": "formula", "criteria": "=$C5>2", "format": book.add_format({"italic": 1})}
    data.conditional_format("B5:C7", marked)
    data.conditional_format("C4:C7", {"type": "data_bar", "data_bar_2010": True})
    data.data_validation("B4:B7", {"validate": "length", "criteria": "<", "value": 9})
    data.data_validation("A4:A7", {"validate": "length", "criteria": "<", "value": 9})
    data.print_area("A1:E7")
    book.define_name("Sizes", "='R&D'!$C$4:$C$7")
    other.write_formula("A2", "=SUM('R&D'!C4:C7)&\"C4\"&A1", None, "10.5C4Read me")
    other.write_formula("A3", "=SUM(T[size])", None, 10.5)
    chart = book.add_chart({"type": "bar"})
    chart.add_series({"values": "='R&D'!$C$4:$C$7"})
    data.insert_chart("H6", chart)


def test_rows_and_columns_go_and_all_that_refers_to_them_follows(make):
    out, _ = follow(make(furnish), DUPLICATES, DROP, RENAME, TWICE)
    data, book = sheet(out), openpyxl.load_workbook(out)
    assert list(data.values) == [
        ("Title", None, None, None, None),
        (None,) * 5,
        ("=who", "size", "day", "code", "twice"),
        ("ann", 1.5, datetime(2024, 1, 2), "12", 3),
        ("bo", 3, None, "8", 6),
        ("cy", 4, datetime(2024, 1, 5), 9, 8),
    ]
    assert (data["A3"].data_type, data["A1"].font.b, data["C4"].number_format) == ("s", 1, "d/m/yy")
    assert round(data.column_dimensions["A"].width) == 31
    assert str(data.merged_cells) == "A1:E1"
    assert (data.tables["T"].ref, data.tables["T"].autoFilter.ref) == ("A3:E6", "A3:E6")
    assert data.tables["T"].column_names == ["=who", "size", "day", "code", "twice"]
    assert (data["A6"].hyperlink.target, data["B5"].comment.text) == (
        "https://example.org/cy",
        "Checked",
    )
    formats = {str(one.sqref): one.rules[0].formula for one in data.conditional_formatting}
    assert formats == {"A5:B6": ["$B5>2"], "B4:B6": []}
    assert [str(one.sqref) for one in data.data_validations.dataValidation] == ["A4:A6"]
    assert book.defined_names["Sizes"].value == "'R&D'!$B$4:$B$6"
    assert book["Other"]["A2"].value == "=SUM('R&D'!B4:B6)&\"C4\"&A1"
    assert sheet(out, "Other", data_only=True)["A2"].value == "8.5C4Read me"
    assert data._charts[0].series[0].val.numRef.f == "'R&D'!$B$4:$B$6"
    assert not any(b"secret" in ZipFile(out).read(part) for part in ZipFile(out).namelist())


@needs_libreoffice
def test_libreoffice_opens_the_result(make):
    out, _ = follow(make(furnish), DUPLICATES, DROP, RENAME, TWICE)
    opened = resaved(out, "xlsx")
    assert list(sheet(opened).values)[2:] == list(sheet(out).values)[2:]
    assert sheet(opened, "Other", data_only=True)["A3"].value == 8.5


def test_an_undo_restores_values_and_types(make):
    original = make(lambda book, data, other: data.autofilter("A3:E7"))
    last = {"do": "drop rows", "where": "size = 4"}
    numbers = {"do": "compute", "column": "code", "formula": "CAST(code AS INT)"}
    out, _ = follow(original, DUPLICATES, last, DROP, RENAME, TWICE, numbers)
    assert ([one.value for one in sheet(out)["D"][3:]], sheet(out).auto_filter.ref) == (
        [12, 8],
        "A3:E5",
    )
    back, _ = undo(out)
    assert typed_cells(back) == typed_cells(original)
    assert (sheet(back).auto_filter.ref, str(sheet(back).merged_cells)) == ("A3:E7", "A1:E1")


def test_steps_give_real_types_and_texts_are_never_formulas(make):
    formulas = {
        "when": "CAST('2024-05-06' AS DATE)",
        "large": "size > 2",
        "long": "12345678901234567",
        "text": "'=A1'",
        "blank": "NULLIF(size, 1.5)",
    }
    recipe = ({"do": "compute", "column": name, "formula": one} for name, one in formulas.items())
    data = sheet(follow(make(), *recipe)[0])
    assert [(one.value, one.data_type) for one in data[4][5:]] == [
        (datetime(2024, 5, 6), "d"),
        (False, "b"),
        ("12345678901234567", "s"),
        ("=A1", "s"),
        (None, "n"),
    ]
    assert (data["F4"].number_format, data["F3"].font.b) == ("yyyy-mm-dd", True)
    assert data.column_dimensions["F"].width >= 11


def add_formulas(book, data, other):
    data.write("F3", "share")
    for number, row in enumerate(ROWS, 4):
        data.write_formula(f"F{number}", f"=C{number}/SUM(C$4:C$7)", None, row[2] / 10.5)


def test_formulas_in_the_table_move_and_are_worked_out_again(make):
    path = make(add_formulas)
    xml = ZipFile(path).read(part := "xl/worksheets/sheet1.xml").decode()
    xml = xml.replace("<f>C5/", '<f t="shared" ref="F5:F7" si="0">C5/')
    for row in (6, 7):
        xml = xml.replace(f"<f>C{row}/SUM(C$4:C$7)</f>", '<f t="shared" si="0"/>')
    path.write_bytes(with_parts(ZipFile(path), {part: xml}))
    out, notes = follow(path, DUPLICATES, DROP, is_logged=False)
    assert [one.value for one in sheet(out)["E"][3:]] == [
        f"=B{at}/SUM(B$4:B$6)" for at in (4, 5, 6)
    ]
    assert sheet(out, data_only=True)["E6"].value == pytest.approx(4 / 8.5)
    assert "removed 1 formula" in notes


@pytest.mark.parametrize(("step", "cell"), [(DUPLICATES, "F5"), (DROP | {"column": "share"}, "F4")])
def test_a_log_is_refused_if_a_formula_would_be_lost(make, step, cell):
    path = make(add_formulas)
    with pytest.raises(LowliftError, match=f"remove the formula in {cell}, which an undo"):
        follow(path, step)
    assert not path.with_name("out.xlsx").exists()
    follow(path, step, output="out.csv")
    assert typed_cells(undo(follow(path, DROP)[0])[0]) == typed_cells(path)


def test_a_step_on_a_formula_is_refused_and_other_formats_have_results(make):
    path, zero = make(add_formulas), {"do": "compute", "column": "share", "formula": "0"}
    with pytest.raises(LowliftError, match="changing F4 would lose its formula"):
        follow(path, zero)
    blank = {"do": "set missing", "column": "size", "values": ["1.5"]}
    out, _ = follow(path, blank, DROP | {"column": "size"}, output="out.csv")
    assert pl.read_csv(out)["share"].to_list() == pytest.approx(
        [1.5 / 10.5, 2 / 10.5, 3 / 10.5, 4 / 10.5]
    )
    out, _ = follow(path, blank, output="out.csv")
    assert pl.read_csv(out)["share"].to_list() == pytest.approx([0, 2 / 9, 3 / 9, 4 / 9])


def test_an_undo_points_out_a_range_that_may_have_had_a_restored_row(make):
    out, _ = follow(make(furnish), {"do": "drop rows", "where": "size = 4"})
    assert any("formula in A2 of sheet 'Other'" in note for note in undo(out)[1])


def formula(text):
    return lambda book, data, other: other.write_formula("A2", text)


@pytest.mark.parametrize(
    ("extend", "step", "fault"),
    [
        (formula("='R&D'!C5"), DUPLICATES, "A2 of sheet 'Other' refers to 'R&D'!C5, which"),
        (formula("=VLOOKUP(1,'R&D'!B:E,4)"), DROP | {"column": "day"}, "columns would change"),
        (formula('=INDIRECT(A1&"!C7")'), DUPLICATES, "INDIRECT"),
        (formula("=OFFSET('R&D'!C3,3,0)"), DUPLICATES, "counts rows"),
        (formula("=SUM('R&D:Other'!C7)"), DUPLICATES, "cannot follow"),
        (furnish, RENAME | {"column": "size"}, r"refers to T\[size\]"),
        (furnish, DROP | {"column": "size"}, "would be removed|would change"),
        (lambda book, data, other: data.write_comment("B5", "Hm"), DUPLICATES, "comment on B5"),
        (lambda book, data, other: data.write("B2", 2024), DROP | {"column": "name"}, "B2, above"),
        (lambda book, data, other: data.merge_range("E5:E7", "x"), DUPLICATES, "merged cell E5:E7"),
        (
            lambda book, data, other: data.write_array_formula("F4:F7", "{=C4:C7}", None, 1),
            DUPLICATES,
            "fills F4:F7",
        ),
    ],
)
def test_what_cannot_follow_is_refused_and_csv_is_not(make, extend, step, fault):
    path = make(extend)
    with pytest.raises(LowliftError, match=f"({fault}).*write .csv or .parquet"):
        follow(path, step, header_row=3, is_logged=False)
    assert not path.with_name("out.xlsx").exists()
    follow(path, step, output="out.csv", header_row=3)


@pytest.mark.parametrize(
    "text", ["=C5+Other!C7", "=\"'R&D'!C5\"", "=[1]Sheet1!C5", "=SUM('R&D'!$4:$4)"]
)
def test_look_alikes_of_references_stay(make, text):
    assert sheet(follow(make(formula(text)), DUPLICATES)[0], "Other")["A2"].value == text


def test_a_copied_formula_moves_only_what_is_relative():
    assert copied("LOG10(A1)+$A1*SUM(B:$C,2:$3,'x y'!A$1)+YTD2024", 1, 2) == (
        "LOG10(B3)+$A3*SUM(C:$C,4:$3,'x y'!B$1)+YTD2024"
    )


@given(st.lists(st.sampled_from(["kept", "removed", "inserted"])).map(lambda one: [*one, "kept"]))
def test_places_are_those_of_a_list(fates):
    olds = [fate for fate in fates if fate != "inserted"]
    numbers = iter(range(len(olds)))
    origins = [None if fate == "inserted" else next(numbers) for fate in fates]
    origins = [at for at, fate in zip(origins, fates, strict=True) if fate != "removed"]
    axis = Axis.of(range(3, 3 + len(olds)), origins, 1000)
    inserted = iter(axis.new_places)
    places = [next(inserted) if at is None else axis.place(3 + at) for at in origins]
    assert places == list(range(3, 3 + len(origins)))


def test_a_row_below_a_blank_one_comes_back_to_its_place(make):
    original = make(lambda book, data, other: data.write_row("B9", ["Total", 10.5]))
    out, _ = follow(original, DUPLICATES, {"do": "drop rows", "where": "name = 'Total'"})
    assert typed_cells(undo(out)[0]) == typed_cells(original)


def test_a_picture_moves_with_its_cell_and_is_not_lost_with_it(make):
    dot = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNg"
    dot += "AAAAAgABSK+kcQAAAABJRU5ErkJggg=="
    image = {"image_data": BytesIO(base64.b64decode(dot))}
    path = make(lambda book, data, other: data.insert_image("C6", "dot.png", image))

    def anchor(path):
        xml = ZipFile(path).read("xl/drawings/drawing1.xml").decode()
        return re.findall(r"<xdr:(?:col|row)>(\d+)", xml)[:2]

    out, _ = follow(path, DUPLICATES, DROP)
    assert (anchor(out), anchor(undo(out)[0])) == (["1", "4"], ["2", "5"])
    assert ZipFile(out).read("xl/media/image1.png") == base64.b64decode(dot)
    with pytest.raises(LowliftError, match="the picture in C6 would lose its cell"):
        follow(path, {"do": "drop rows", "where": "name = 'bo'"})


EARLY = [
    "1850-03-04",
    "1899-12-29 06:00:00",
    "1899-12-31",
    "1900-01-01",
    "1900-02-28",
    "1900-03-01",
]


@needs_libreoffice
def test_early_dates_of_libreoffice_are_read_and_restored(tmp_path):
    lines = (f"{at},{day}\n" for at, day in enumerate(EARLY))
    (text := tmp_path / "in.csv").write_text("".join(["n,day\n", *lines]))
    path = resaved(text, "xlsx", "CSV:44,34,76,1,,0,false,true")
    assert open_source(path).table.text()["day"].to_list() == EARLY
    back, _ = undo(follow(path, DROP | {"column": "day"})[0])
    assert open_source(back).table.text()["day"].to_list() == EARLY
    assert typed_cells(back, "in") == typed_cells(path, "in")


@pytest.mark.parametrize(
    ("from_1904", "expected"),
    [
        (False, ["1845-03-28", "1899-12-28 18:00:00", "12:00:00", "1900-01-02"]),
        (True, ["1849-03-29", "1903-12-30 18:00:00", "12:00:00", "1904-01-03"]),
    ],
)
def test_a_negative_serial_counts_true_days(tmp_path, from_1904, expected):
    with xlsxwriter.Workbook(path := tmp_path / "in.xlsx", {"date_1904": from_1904}) as book:
        data, day = book.add_worksheet("R&D"), book.add_format({"num_format": "yyyy-mm-dd hh:mm"})
        data.write_row("A1", ["n", "day"])
        data.write_column("A2", range(5))
        data.write_column("B2", [-20_000, -1.25, 0.5, 2], day)
        data.write("B6", "1850-01-01 00:00:00")
    assert open_source(path).table.text()["day"].to_list() == [*expected, "1850-01-01 00:00:00"]
    assert typed_cells(undo(follow(path, DROP | {"column": "day"})[0])[0]) == typed_cells(path)
