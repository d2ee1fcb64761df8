import struct
import subprocess
import sys
from datetime import date, datetime, time, timedelta
from zipfile import ZipFile

import openpyxl
import polars as pl
import pytest
import xlsxwriter
from files.helpers import cells, edits, numbers
from libreoffice import needs_libreoffice, resaved

import lowlift
from lowlift.errors import LowliftError
from lowlift.files import open_source

ROWS = [
    ["007", "1.5", "2024-01-02", "true", "3", "01:02:00"],
    ["NA", "1e-12", "2024-03-04", "true", "4", "03:00:00"],
    ["", "oops", "", "", "5", ""],
]


@pytest.fixture(params=[False, True], ids=["1900", "1904"])
def book(request, tmp_path):
    """A cover, then a table that starts at B3 below a title, with formulas and a chart."""
    path = tmp_path / "in.xlsx"
    with xlsxwriter.Workbook(path, {"date_1904": request.param}) as workbook:
        workbook.add_worksheet("Cover").write("A1", "Read me")
        sheet = workbook.add_worksheet("R&D")
        bold, day = workbook.add_format({"bold": 1}), workbook.add_format({"num_format": "d/m/yy"})
        clock = workbook.add_format({"num_format": "hh:mm"})
        sheet.write("B1", "Title")
        sheet.write_row("B3", ["code", "size", "day", "flag", "sum", "at"])
        sheet.write_row("B4", ["007", 1.5], bold)
        sheet.write_row("B5", ["NA", 1e-12])
        sheet.write("C7", "oops")
        sheet.write_column("D4", [date(2024, 1, 2), date(2024, 3, 4)], day)
        sheet.write_column("E4", [True, True])
        sheet.write_column("G4", [time(1, 2), time(3)], clock)
        for row, value in [(4, 3), (5, 4), (7, 5)]:
            sheet.write_formula(f"F{row}", f"={value}+0", None, value)
        chart = workbook.add_chart({"type": "bar"})
        chart.add_series({"values": "='R&D'!$C$4:$C$5"})
        sheet.insert_chart("J2", chart)
    return path


def test_reads_the_sheet_with_the_table(book):
    source = open_source(book)
    assert source.table.names == ["code", "size", "day", "flag", "sum", "at"]
    assert (cells(source), numbers(source)) == (ROWS, [4, 5, 7])
    assert source.notes[:2] == [
        "passed over 1 blank row within the table",
        "read sheet 'R&D' of 2 (`sheet`)",
    ]
    with pytest.raises(LowliftError, match="its sheets are 'Cover', 'R&D'"):
        open_source(book, sheet="Data")


def test_edits_take_the_columns_type_and_all_else_stays(book, tmp_path):
    changes = [
        (0, 0, "=1+1 <&>"),
        (0, 1, "2.25"),
        (1, 0, "007"),
        (1, 1, ""),
        (1, 3, "false"),
        (2, 0, "12"),
        (2, 1, "1.5"),
        (2, 2, "2020-02-29"),
        (2, 5, "04:30:00"),
    ]
    output = tmp_path / "out.xlsx"
    open_source(book).write(edits(*changes), output)
    sheet = openpyxl.load_workbook(output)["R&D"]
    assert [[cell.value for cell in sheet[row][1:7]] for row in (4, 5, 7)] == [
        ["=1+1 <&>", 2.25, datetime(2024, 1, 2), True, "=3+0", time(1, 2)],
        ["007", None, datetime(2024, 3, 4), False, "=4+0", time(3)],
        ["12", 1.5, datetime(2020, 2, 29), None, "=5+0", time(4, 30)],
    ]
    assert (sheet["B4"].data_type, sheet["B4"].font.b, sheet["C4"].font.b) == ("s", True, True)
    with ZipFile(book) as before, ZipFile(output) as after:
        differing = {name for name in before.namelist() if before.read(name) != after.read(name)}
    assert differing - {"xl/workbook.xml", "docProps/app.xml"} == {"xl/worksheets/sheet2.xml"}

    undo = edits(*((row, column, ROWS[row][column]) for row, column, _ in changes))
    open_source(output).write(undo, tmp_path / "undone.xlsx")
    assert cells(open_source(tmp_path / "undone.xlsx")) == ROWS


def test_a_formula_is_not_overwritten(book, tmp_path):
    with pytest.raises(LowliftError, match="F5 would lose its formula"):
        open_source(book).write(edits((1, 4, "3")), tmp_path / "out.xlsx")
    assert not (tmp_path / "out.xlsx").exists()


def test_text_stays_text_in_a_new_workbook(saved, tmp_path):
    source = open_source(saved('a,a\n=1+1,007\n" x\r_x0041_",{=2}\n'))
    source.write(edits(), tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert {cell.data_type for row in sheet for cell in row} == {"s"}
    assert [cell.value for cell in sheet[1]] == ["a", "a"]
    assert cells(open_source(tmp_path / "out.xlsx")) == cells(source)


def test_locked_and_corrupt_workbooks(book, saved):
    locked = (
        b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504) + "EncryptedPackage".encode("utf-16-le")
    )
    with pytest.raises(LowliftError, match="locked"):
        open_source(saved(locked, "locked.xlsx"))
    with pytest.raises(LowliftError, match="corrupt"):
        open_source(saved(book.read_bytes()[:2000], "cut.xlsx"))


def sheet_with(tmp_path, change):
    book = openpyxl.Workbook()
    book.active.append(["id", "city", "size"])
    for at in range(2, 62):
        book.active.append([at, "Boston " if at in (5, 9) else "Boston", at % 7])
    change(book.active)
    book.save(path := tmp_path / "in.xlsx")
    return path


@pytest.fixture
def derived(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["city", "loud"])
        for row in range(1, 60):
            sheet.write(row, 0, city := "Boston " if row == 5 else "Boston")
            sheet.write_formula(row, 1, f"=UPPER(A{row + 1})", None, city.upper())
    return path


def test_a_formula_is_listed_and_the_other_fixes_are_made(derived, tmp_path):
    result = lowlift.clean(derived)
    result.write(tmp_path / "out.xlsx")
    assert result.changes["column"].to_list() == ["city"]
    assert result.review.filter(column="loud")["reason"][0].endswith("the cell holds a formula")


@needs_libreoffice
def test_libreoffice_works_out_the_formulas_again_and_undo_still_fits(derived, tmp_path):
    result = lowlift.clean(derived)
    result.write(out := tmp_path / "out.xlsx")
    again = resaved(out, "xlsx")
    assert cells(open_source(again))[4] == ["Boston", "BOSTON"]
    assert lowlift.apply(again, result.changes, undo=True).table.row(4)[0] == "Boston "


@pytest.mark.parametrize("name", ["out.xlsx", "out.csv"])
def test_undo_fits_an_output_whose_formulas_have_new_results(derived, tmp_path, name):
    lowlift.clean(derived).write(out := tmp_path / name, log := tmp_path / "log.csv")
    assert cells(open_source(out))[4] == ["Boston", "BOSTON"]
    assert lowlift.apply(out, log, undo=True).table.row(4)[0] == "Boston "


def test_a_merged_cell_is_left(tmp_path):
    result = lowlift.clean(
        sheet_with(tmp_path, lambda sheet: sheet.merge_cells("B5:B6")), fix="all"
    )
    result.write(tmp_path / "out.xlsx")
    assert result.changes["row"].to_list() == [9]


def test_formulas_with_no_result_are_not_exported_as_blanks(tmp_path):
    result = lowlift.clean(sheet_with(tmp_path, lambda sheet: sheet.cell(3, 3, "=A3*2")))
    assert "1 formula in size" in result.notes[-1]
    result.write(tmp_path / "out.xlsx")
    with pytest.raises(LowliftError, match="no saved result"):
        result.write(tmp_path / "out.csv")


def test_a_duration_is_no_date(tmp_path):
    path = sheet_with(tmp_path, lambda sheet: sheet.cell(2, 3, timedelta(hours=30, minutes=5)))
    assert cells(open_source(path))[0][2] == "30:05:00"
    open_source(path).write(edits((0, 2, "41:00:30")), out := tmp_path / "out.xlsx")
    assert openpyxl.load_workbook(out).active["C2"].value == timedelta(hours=41, seconds=30)


@pytest.mark.parametrize("old", ["#N/A", 7, "7", True, datetime(2024, 1, 2)])
@pytest.mark.parametrize("column", [1, 2])
def test_undo_restores_an_error_and_a_type(tmp_path, old, column):
    path = sheet_with(tmp_path, lambda sheet: sheet.cell(2, column + 1, old))
    source = open_source(path)
    change = {
        "column": source.header[column],
        "value": cells(source)[0][column],
        "suggestion": cells(source)[1][column],
    }
    done = lowlift.apply(path, pl.DataFrame({"row": [2], "accept": True, **change}))
    done.write(out := tmp_path / "out.xlsx", log := tmp_path / "log.csv")
    lowlift.apply(out, log, undo=True).write(back := tmp_path / "back.xlsx")
    before, after = (openpyxl.load_workbook(one).active.cell(2, column + 1) for one in (path, back))
    assert (after.value, after.data_type) == (before.value, before.data_type)


@pytest.mark.skipif(sys.platform != "linux", reason="measures memory as Linux does")
@pytest.mark.parametrize(
    ("address", "text", "shape"), [("Z1048576", " ", "60 3"), ("XFD1048576", "x", "61 4")]
)
def test_a_far_cell_costs_no_memory(tmp_path, address, text, shape):
    path = sheet_with(tmp_path, lambda sheet: sheet.__setitem__(address, text))
    script = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
from lowlift.files import open_source
source = open_source(sys.argv[1])
print(source.height, len(source.header), source.row_numbers([source.height - 1])[0])
"""
    done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert done.stdout.split() == [*shape.split(), "61" if text == " " else "1048576"]


def built(tmp_path, fill):
    with xlsxwriter.Workbook(path := tmp_path / "in.xlsx") as book:
        fill(book, book.add_worksheet("data"))
    return path


@needs_libreoffice
@pytest.mark.parametrize("kind", ["xlsx", "ods", "xls"])
def test_times_and_durations_read_alike_in_each_kind(tmp_path, kind):
    def fill(book, sheet):
        sheet.write_row("B2", ["start", "took", "day", "code"])
        for column, code, values in [
            ("B", "hh:mm", [0.375, 0, 0.5 + 0.5 / 86_400]),
            ("C", "[h]:mm", [25 / 24, -0.5, 2000 / 24]),
            ("D", "yyyy-mm-dd", [45_000] * 3),
            ("E", "@", ["PT1H"] * 3),
        ]:
            sheet.write_column(f"{column}3", values, book.add_format({"num_format": code}))

    assert cells(open_source(resaved(built(tmp_path, fill), kind))) == [
        ["09:00:00", "25:00:00", "2023-03-15", "PT1H"],
        ["00:00:00", "-12:00:00", "2023-03-15", "PT1H"],
        ["12:00:00.500", "2000:00:00", "2023-03-15", "PT1H"],
    ]


def binary_workbook(path, has_formula):
    """An .xlsb with a column of 25 hours, which no library writes."""

    def record(kind, data=b""):
        number = bytes([kind]) if kind < 128 else bytes([kind % 128 + 128, kind // 128])
        return number + bytes([len(data)]) + data

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    def row(at, *own):
        return record(0, struct.pack("<I", at) + bytes(21)) + b"".join(own)

    header = row(0, record(6, bytes(8) + wide("took")))
    hours = struct.pack("<IId", 0, 1, 25 / 24)
    data = row(1, record(9, hours + bytes(10)) if has_formula else record(5, hours))
    formats = [record(47, struct.pack("<HH", 0, number) + bytes(12)) for number in (0, 46)]
    extent = record(148, struct.pack("<4I", 0, 1, 0, 0))
    with ZipFile(path, "w") as book:
        sheet = record(156, bytes(8) + wide("rId1") + wide("data"))
        book.writestr("xl/workbook.bin", sheet + record(144) + record(132))
        book.writestr(
            "xl/_rels/workbook.bin.rels",
            '<Relationships><Relationship Id="rId1" Target="worksheets/sheet1.bin"/>'
            "</Relationships>",
        )
        book.writestr("[Content_Types].xml", "<Types/>")
        book.writestr("xl/styles.bin", record(617, struct.pack("<I", 2)) + b"".join(formats))
        book.writestr(
            "xl/worksheets/sheet1.bin", extent + record(145) + header + data + record(146)
        )
    return path


def test_an_xlsb_has_durations_and_formulas(tmp_path):
    plain = open_source(binary_workbook(tmp_path / "plain.xlsb", has_formula=False))
    assert cells(plain) == [["25:00:00"]]
    assert plain.edited(edits((0, 0, "x"))).rows() == [("x",)]
    with pytest.raises(LowliftError, match="has formulas"):
        open_source(binary_workbook(tmp_path / "f.xlsb", has_formula=True)).edited(
            edits((0, 0, ""))
        )


def test_each_run_of_a_rich_text_keeps_its_format(tmp_path):
    def fill(book, sheet):
        raised, bold = book.add_format({"font_script": 1}), book.add_format({"bold": True})
        sheet.write_row("A1", ["dose", "other"])
        sheet.write_rich_string("A2", "10", raised, "6", " units & ")
        sheet.write_rich_string("A3", bold, "New", " York")
        sheet.write("A4", "New York ")
        sheet.write_rich_string("A5", " new ", bold, "york")
        sheet.write_rich_string("A6", "10", raised, "6")

    def runs(cell):
        if isinstance(cell.value, str):
            return cell.value
        return [
            one
            if isinstance(one, str)
            else (one.text, "bold" if one.font.b else one.font.vertAlign)
            for one in cell.value
        ]

    source = open_source(built(tmp_path, fill))
    assert [cells(source)[at][0] for at in (0, 4)] == ["10⁶ units & ", "10⁶"]
    new = {0: "10⁶ units &", 2: "New York", 3: "New York", 4: "105"}
    source.write(edits(*((row, 0, text) for row, text in new.items())), out := tmp_path / "o.xlsx")
    sheet = openpyxl.load_workbook(out, rich_text=True).active
    assert [runs(sheet.cell(row + 2, 1)) for row in new] == [
        ["10", ("6", "superscript"), (" units &", None)],
        "New York",
        ["New ", ("York", "bold")],
        ["10", ("5", None)],
    ]
    assert [cells(open_source(out))[row][0] for row in new] == list(new.values())


def with_formula(tmp_path, formula, results):
    """Two cities, a formula beside each, and on another sheet their total and a constant."""

    def fill(book, sheet):
        sheet.write_row("A1", ["city", "hit"])
        sheet.write_column("A2", ["Paris", "Paris "])
        for row, result in enumerate(results, 2):
            sheet.write_formula(f"B{row}", formula.format(row), None, result)
        other = book.add_worksheet("sums")
        other.write_formula("A1", "=SUM(data!B:B)", None, sum(results))
        other.write_formula("A2", "=1+1", None, 2)

    return built(tmp_path, fill)


TRIM = edits((1, 0, "Paris"))


def saved_results(path):
    book = openpyxl.load_workbook(path, data_only=True)
    return [book["data"]["B3"].value, *(cell.value for cell in book["sums"]["A"])]


@pytest.mark.parametrize(
    "formula",
    ['=IF(A{}="Paris",1,0)', '{{=SUM(IF(A{}="Paris",1,0))}}', '=N(INDIRECT("A{}")="Paris")'],
)
def test_every_output_has_a_formulas_new_result(tmp_path, formula):
    source = open_source(with_formula(tmp_path, formula, [1, 0]))
    assert source.edited(TRIM).rows() == [("Paris", "1")] * 2
    for name in ["o.csv", "o.jsonl", "o.parquet", "o.arrow", "o.xlsx"]:
        source.write(TRIM, tmp_path / name)
        assert cells(open_source(tmp_path / name)) == [["Paris", "1"]] * 2
    assert saved_results(tmp_path / "o.xlsx") == [1, 2, 2]


@pytest.mark.parametrize("formula", ["=MACRO(A{})", "=IFERROR(MACRO(A{}),5)", "=LEN(A{})"])
def test_a_result_that_cannot_be_reproduced_is_in_no_output(tmp_path, formula):
    source = open_source(with_formula(tmp_path, formula, [1, 0]))
    for write in (source.edited, lambda own: source.write(own, tmp_path / "o.csv")):
        with pytest.raises(LowliftError, match=r"cannot work out .* in hit"):
            write(TRIM)
    source.write(TRIM, tmp_path / "o.xlsx")
    assert saved_results(tmp_path / "o.xlsx") == [None, None, 2]
    assert source.edited(edits())["hit"].to_list() == ["1", "0"]


def test_an_export_can_replace_a_formula(tmp_path):
    source = open_source(with_formula(tmp_path, '=IF(A{}="Paris",1,0)', [1, 0]))
    assert source.edited(edits((1, 1, "7")))["hit"].to_list() == ["1", "7"]


@needs_libreoffice
@pytest.mark.parametrize("kind", ["ods", "xls"])
def test_formulas_of_another_kind_of_workbook_are_not_exported_stale(tmp_path, kind):
    def fill(book, sheet):
        for own, hit in [(sheet, '=N(A3="Paris")'), (book.add_worksheet("plain"), 0)]:
            own.write_column("A1", ["city", "Paris", "Paris "])
            own.write_column("B1", ["hit", 1, hit])

    path = resaved(built(tmp_path, fill), kind)
    with pytest.raises(LowliftError, match="has formulas"):
        open_source(path).write(TRIM, tmp_path / "o.csv")
    assert open_source(path, sheet="plain").edited(TRIM)["city"].to_list() == ["Paris"] * 2


@needs_libreoffice
@pytest.mark.parametrize("kind", ["ods", "xls"])
def test_another_kind_of_workbook_keeps_raised_digits_under_a_computed_title(tmp_path, kind):
    def fill(book, sheet):
        raised, lowered = (book.add_format({"font_script": one}) for one in (1, 2))
        sheet.write("A3", '="Doses in "&2024')
        sheet.write_row("A6", ["city", "dose"])
        sheet.write_column("A7", ["Paris", "Paris ", "Lyon"])
        sheet.write_rich_string("B7", "10", raised, "-6", " & 2")
        sheet.write_rich_string("B8", "H", lowered, "2", "O")
        sheet.write_rich_string("B9", "10", book.add_format({"bold": True}), "6")

    assert open_source(resaved(built(tmp_path, fill), kind)).edited(TRIM).rows() == [
        ("Paris", "10⁻⁶ & 2"),
        ("Paris", "H₂O"),
        ("Lyon", "106"),
    ]
