import openpyxl
import polars as pl
import pytest

import lowlift

HEADER = "row,key,column,value,suggestion,accept\n"


def by_hand(*changes):
    names = ["row", "column", "value", "suggestion"]
    return pl.DataFrame(changes, names, orient="row").with_columns(accept=True)


@pytest.mark.parametrize("quoting", ["necessary", "always"])
@pytest.mark.parametrize("log", ["log.csv", "log.xlsx"])
def test_a_log_applies_and_undoes_byte_for_byte(command, dirty, tmp_path, quoting, log):
    source, cleaned, again, undone = (tmp_path / f"{name}.csv" for name in "abcd")
    dirty.write_csv(source, quote_style=quoting, line_terminator="\r\n")
    command(
        "clean",
        source,
        "-o",
        cleaned,
        "--changes",
        tmp_path / log,
        "--fix",
        "all",
        "--min-confidence",
        0,
    )
    command("apply", source, tmp_path / log, "-o", again)
    command("apply", cleaned, tmp_path / log, "-o", undone, "--undo")
    assert again.read_bytes() == cleaned.read_bytes() != source.read_bytes() == undone.read_bytes()


def test_the_log_of_repair_applies_and_undoes(adult):
    table = pl.read_csv(adult, infer_schema=False).to_pandas()
    repaired = lowlift.repair(table, 0.01)
    assert len(repaired.changes)
    assert lowlift.apply(table, repaired.changes).table.equals(repaired.table)
    assert lowlift.apply(repaired.table, repaired.changes, undo=True).table.equals(table)


def test_a_workbook_that_was_sorted_and_edited(command, dirty, dirty_file, tmp_path):
    command("scan", dirty_file, "-o", findings := tmp_path / "f.xlsx")
    header, *rows = openpyxl.load_workbook(findings).active.values
    book = openpyxl.Workbook()
    book.active.append([*header, "my notes"])
    for row in sorted(rows, key=lambda row: -row[0]):
        decision = {"suggestion": "0042", "accept": "x"} if row[0] == 32 else {"accept": None}
        book.active.append(list((dict(zip(header, row, strict=True)) | decision).values()))
    book.save(findings)
    assert command("apply", dirty_file, findings, "-o", tmp_path / "out.csv").status == 0
    expected = dirty.clone()
    expected[30, "city"] = "0042"
    assert (tmp_path / "out.csv").read_bytes() == expected.write_csv().encode()


def test_an_empty_log_changes_nothing(command, tmp_path):
    (source := tmp_path / "a.csv").write_text("a,b\nx,y\n")
    command("clean", source, "-o", tmp_path / "b.csv", "--changes", tmp_path / "log.csv")
    assert command("apply", source, tmp_path / "log.csv", "-o", "-").out == "a,b\nx,y\n"


def test_a_blank_is_a_suggestion_and_nothing_is_none(command, tmp_path):
    (tmp_path / "a.csv").write_text("a,b\nx,y\nz,w\n")
    (tmp_path / "f.csv").write_text(HEADER + "2,,a,x,(blank),y\n3,,a,z,,y\n3,z,b,w,'=1+1,y\n")
    done = command("apply", tmp_path / "a.csv", tmp_path / "f.csv", "-o", "-")
    assert done.out == "a,b\n,y\nz,=1+1\n"
    assert "passed over 1 accepted finding with no suggestion" in done.notices


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("2,,a,q,r,y\n", "row 2, column 'a' holds x, not q"),
        ("9,,a,x,r,y\n", "row 9, column 'a' is not in"),
        ("2,,c,x,r,y\n", "there is no column 'c'"),
        ("2,k9,a,x,r,y\n", "row 2, column 'a' is in another row"),
        ("2,,a,x,r,y\n2,,a,x,s,y\n", "row 2, column 'a' has two accepted suggestions"),
    ],
)
def test_findings_that_do_not_fit_write_nothing(refused, tmp_path, lines, cause):
    (tmp_path / "a.csv").write_text("id,a\nk1,x\nk2,x\n")
    (tmp_path / "f.csv").write_text(HEADER + "3,k2,a,x,fine,y\n" + lines)
    assert cause in refused("apply", tmp_path / "a.csv", tmp_path / "f.csv", "-o", tmp_path / "o")
    assert not (tmp_path / "o").exists()


@pytest.mark.parametrize("undo", [False, True])
def test_another_row_with_the_same_cell_is_refused(undo):
    table = pl.DataFrame({"id": ["k1", "k2"], "a": ["x", "x"]})
    done = lowlift.apply(table, by_hand((0, "a", "x", "y"), (1, "a", "x", "y")))
    with pytest.raises(lowlift.LowliftError, match=r"row 0.*another row.*1 more"):
        lowlift.apply((done.table if undo else table).reverse(), done.changes, undo=undo)


def test_one_of_two_changes_in_a_row_can_be_undone():
    table = pl.DataFrame({"a": ["x"], "b": ["y"]})
    done = lowlift.apply(table, by_hand((0, "a", "x", "X"), (0, "b", "y", "Y")))
    only_b = done.changes.with_columns(accept=pl.col("column") == "b")
    assert lowlift.apply(done.table, only_b, undo=True).table.row(0) == ("X", "y")


def test_it_reports_the_forbidden_itemsets_that_it_creates(command, dirty, dirty_file, tmp_path):
    row = dirty["=tool"].index_of("007")
    harmless = [(10, "shift", dirty[10, "shift"], "a new value")]  # This row was wrong before.
    created = lowlift.apply(dirty, by_hand((row, "=tool", "007", "Łódź"), *harmless)).created
    assert created["row"].to_list() == [row]
    assert "cook with =tool=Łódź: 1 row" in created["reason"][0]
    by_hand((row + 2, "=tool", "007", "Łódź")).write_csv(tmp_path / "f.csv")
    done = command("apply", dirty_file, tmp_path / "f.csv", "-o", tmp_path / "out.csv")
    assert (done.status, created["reason"][0] in done.out) == (0, True)


@pytest.mark.parametrize(
    "arguments",
    [
        "apply TABLE OTHER -o OTHER",
        "apply TABLE OTHER -o NEW --changes OTHER",
        "check TABLE --rules OTHER -o OTHER",
        "export OTHER --to sql -o OTHER",
        "scan TABLE --rules OTHER --save-rules OTHER",
        "scan TABLE --report TABLE",
        "clean TABLE --decisions OTHER -o OTHER",
    ],
)
def test_no_output_replaces_an_input(refused, tmp_path, arguments):
    for name in ("TABLE", "OTHER"):
        (tmp_path / name).write_text("a,b\nx,y\n")
    words = (tmp_path / word if word.isupper() else word for word in arguments.split())
    assert "is an input" in refused(*words)


def test_a_second_sitting_applies_to_the_output_of_the_first():
    table = pl.DataFrame(
        {"land": ["United States"] * 50 + ["USA"] * 9 + ["USA ", "France"], "b": "x"}
    )
    first = lowlift.scan(table).findings
    second = first.with_columns(accept=True)
    done = lowlift.apply(lowlift.apply(table, first).table, second)
    assert done.table.equals(lowlift.apply(table, second).table)
    again = lowlift.apply(done.table, second)
    assert (len(again.changes), again.notes[:1]) == (
        0,
        ["passed over 10 changes that the table already has"],
    )


def test_a_change_of_an_earlier_sitting_is_taken_back_when_it_is_rejected(tmp_path):
    table = pl.DataFrame({"city": ["Oslo", "Rome"] * 20 + ["Rome ", "Oslo "], "open": "yes"})
    findings = lowlift.scan(table).findings.sort("row")
    first = lowlift.apply(table, findings).table
    second = lowlift.apply(first, findings.with_columns(accept=pl.Series(["no", "open"])))
    assert second.table["city"][40:].to_list() == ["Rome ", "Oslo"]
    assert second.notes == ["took back 1 rejected change that the table had"]
    assert lowlift.apply(second.table, second.changes, undo=True).table.equals(first)
