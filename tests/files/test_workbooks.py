from datetime import date, datetime, time
from zipfile import ZipFile

import openpyxl
import pytest
import xlsxwriter
from files.helpers import cells, edits, numbers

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
        "read sheet 'R&D' of 2 (--sheet)",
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
    assert differing - {"xl/workbook.xml"} == {"xl/worksheets/sheet2.xml"}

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
