import polars as pl
import pytest

import lowlift
from lowlift.steps import (
    Compute,
    DropColumns,
    DropDuplicates,
    DropEmpty,
    DropRows,
    DropStray,
    Extract,
    FillDown,
    FillFromGroup,
    Move,
    Recase,
    ReformatDates,
    Rename,
    RenameColumn,
    ReplacePattern,
    SetMissing,
    Split,
    TidyNames,
)


def run(*steps, **columns):
    """The columns after the steps, with blanks as empty texts, and the notes."""
    done = lowlift.apply(pl.DataFrame(columns), list(steps))
    texts = done.table.select(pl.all().cast(pl.String).fill_null(""))
    return texts.to_dict(as_series=False), done.notes


def after(*steps, **columns):
    return run(*steps, **columns)[0]


def test_names_are_tidied_unless_two_would_be_equal():
    assert list(after(TidyNames(), **{" unit\nprice ": ["1"], "b": ["2"]})) == ["unit price", "b"]
    with pytest.raises(lowlift.LowliftError, match="there is a column 'b' already"):
        after(TidyNames(), **{"b ": ["1"], "b": ["2"]})


def test_each_step_runs_once_and_in_order():
    steps = (
        Rename("a", "y", "z"),
        Rename("a", "x", "y"),
        Recase("a", "upper"),
        Rename("a", "Z", "z"),
    )
    assert after(*steps, a=["x", "y"]) == {"a": ["Y", "z"]}


def test_fixes_that_read_other_cells():
    table = {"city": ["Gary IN", "Paris", "Paris"], "state": ["", "TX", "KY"]}
    steps = Move("city", "AA", "state"), Rename("city", "Paris", "Lyon", {"state": "KY"})
    assert after(*steps, **table) == {
        "city": ["Gary", "Paris", "Lyon"],
        "state": ["IN", "TX", "KY"],
    }


def test_a_doubt_is_left_and_named():
    days = ["25/03/2024", "03/25/2024", "03/04/2024"]
    table, (note,) = run(ReformatDates("day", "%d/%m/%Y", "%Y-%m-%d"), day=days)
    assert table["day"] == ["2024-03-25", *days[1:]]
    assert "left 1 cell with dates whose order" in note and note.endswith("03/04/2024 (row 2)")


def test_set_missing():
    table = {"a": ["NULL", " Unknown", "-1", "5"], "b": ["?", "-1", "x", "-10"]}
    assert after(SetMissing(), **table) == {
        "a": ["", " Unknown", "-1", "5"],
        "b": ["", "-1", "x", "-10"],
    }
    assert after(SetMissing("a", ["unknown", "-1"]), **table) == table | {
        "a": ["NULL", "", "", "5"]
    }
    assert after(SetMissing("a", where="b = 'x'"), **table)["a"] == ["NULL", " Unknown", "", "5"]
    assert after(SetMissing(values="-1", where="b = 'x'"), **table)["b"] == table["b"]


def test_namibia_is_no_marker():
    assert after(SetMissing(), a=["NA", "DE", "FR", "null"])["a"] == ["NA", "DE", "FR", ""]


def test_replace_pattern_writes_groups_and_plain_dollars():
    step = ReplacePattern("a", r"(\d+) dollars", "$US $1k")
    assert after(step, a=["5 dollars", "none"])["a"] == ["$US 5k", "none"]


@pytest.mark.parametrize(
    ("step", "parts"),
    [
        (Split("a", ",", ["x", "y"]), [("1", "b, c"), ("1", "b"), ("1", ""), ("", "")]),
        (Split("a", ",", ["x", "y"], True), [("1, b", "c"), ("1", "b"), ("1", ""), ("", "")]),
        (Extract("a", r"(\d),\s?(\w)", ["x", "y"]), [("1", "b"), ("1", "b"), ("", ""), ("", "")]),
    ],
)
def test_parts_go_beside_their_column(step, parts):
    texts = ["1, b, c", "1,b", "1", "n/a"]
    table = after(step, a=texts, z=list("wxyz"))
    assert list(table) == ["a", "x", "y", "z"] and table["a"] == texts
    assert list(zip(table["x"], table["y"], strict=True)) == parts


def test_a_part_may_take_the_place_of_its_column():
    table = after(Split("city", ",", ["city", "state"]), city=["Boston, MA", "Oslo", "n/a"])
    assert table == {"city": ["Boston", "Oslo", "n/a"], "state": ["MA", "", ""]}
    table, notes = run(Extract("a", r"\d+"), a=["8GB", "lots"])
    assert table["a"] == ["8", "lots"] and "no match in 1 cell, such as lots (row 1)" in notes[0]


def test_fill_down():
    table = {"a": ["", "x", " ", "n/a", "", ""], "g": list("112212")}
    assert after(FillDown("a"), **table)["a"] == ["", "x", "x", "n/a", "n/a", "n/a"]
    assert after(FillDown("a", "g"), **table)["a"] == ["", "x", " ", "n/a", "x", "n/a"]


def test_a_group_fills_only_what_it_agrees_on():
    firms = ["a", "a", "b", "b", "b", "", "", "c"]
    trades = ["NULL", "food", "", "cars", "oil", "art", "", ""]
    table, (note,) = run(FillFromGroup("trade", "firm"), firm=firms, trade=trades)
    assert table["trade"] == ["food", *trades[1:]]
    assert note.endswith("left 1 cell whose group has several values (row 2)")


def test_drop_duplicates():
    table = {"id": list("12345"), "mail": ["a", "a", "", "", "A"], "name": list("xyzzx")}
    assert after(DropDuplicates(), **table) == table
    assert after(DropDuplicates(ignore="id"), **table)["id"] == list("1235")
    assert after(DropDuplicates("mail"), **table)["id"] == list("1345")
    assert after(Recase("mail", "upper"), DropDuplicates("mail", keep="last"), **table)[
        "id"
    ] == list("345")


def test_a_row_with_only_a_counter_is_empty():
    assert after(DropEmpty(), n=list("1234"), a=["x", "", "NULL", "y"])["n"] == ["1", "4"]
    assert after(DropEmpty(), n=list("1739"), a=["x", "", "NULL", "y"])["n"] == list("1739")
    assert after(DropEmpty("n"), n=list("1739"), a=["x", "", "NULL", "y"])["n"] == ["1", "9"]


def test_drop_stray_keeps_a_firm_called_total():
    rows = [(f"firm {n}", f"town {n % 3}", "oil", str(n * n + 1)) for n in range(60)]
    total = ("Total", "Paris", "", "7")
    given = [*rows, ("firm", "town", "trade", "sales"), total, ("Subtotal", "", "", "5")]
    table = pl.DataFrame(given, ["firm", "town", "trade", "sales"], orient="row")
    done = lowlift.apply(table, [RenameColumn("firm", "f"), RenameColumn("town", "t"), DropStray()])
    assert done.table.fill_null("").rows() == [*rows, total]
    assert "left 1 row that may be totals" in done.notes[0]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("n * 2", ["18", "20", ""]),
        ("n > 9", ["false", "true", ""]),
        ("x + 0.2", ["0.3", "2.2", "0.2"]),
        ("n / x", ["90", "5", ""]),
        ("1 / x", ["10", "0.5", ""]),
        ("COALESCE(n, AVG(n))", ["9", "10", "9.5"]),
        ("zip || '-' || n", ["007-9", "100-10", ""]),
        ("LENGTH(n) + x", ["1.1", "4", ""]),
        ("day > '2020-02-01'", ["false", "true", ""]),
        ("day - MIN(day)", ["0", "60", ""]),
        ("'fixed' -- a remark", ["fixed"] * 3),
    ],
)
def test_a_formula_reads_numbers_and_dates(formula, expected):
    table = {"n": ["9", " 10", "NULL"], "x": ["0.1", "2", "0"], "zip": ["007", "100", "1"]}
    table = after(Compute("new", formula), **table, day=["2020-01-01", "2020-03-01", ""])
    assert [text.removesuffix(".0") for text in table["new"]] == expected


def test_conditions():
    table = {"age": ["399", "40", ""], "name": list("abc")}
    assert after(DropRows("age > 100"), **table)["name"] == ["b", "c"]
    assert after(Compute("age", "LEFT(age, 2)", "age > 100"), **table)["age"] == ["39", "40", ""]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: DropColumns("Agee"), "no column 'Agee'; the nearest is 'age'"),
        (lambda: DropColumns(["age", "name"]), "no column would be left"),
        (lambda: DropRows("name IS NOT NULL"), "no row would be left"),
        (lambda: DropRows("age > 5"), "age is text, since it has thirty"),
        (lambda: DropRows("name"), "is no condition"),
        (lambda: DropRows("name here"), "needs a 'where' in SQL"),
        (lambda: DropRows("nme = 'a'"), "the nearest is 'name'"),
        (lambda: DropDuplicates(ignore=["age", "name"]), "every column is ignored"),
        (lambda: RenameColumn("age", "name"), "there is a column 'name' already"),
        (lambda: Split("age", " ", ["name", "x"]), "there is a column 'name' already"),
        (lambda: Compute("agee", "1", "name = 'a'"), "the nearest is 'age'"),
        (lambda: Extract("age", "(a"), "a regular expression"),
        (lambda: Extract("age", "(a)(b)"), "a column in 'into' for each group"),
        (lambda: ReplacePattern("age", "a", "$1"), "a group in brackets"),
        (lambda: Recase(["age", "name"], "upper"), "needs 'column' as one text"),
        (lambda: SetMissing(values=[-1]), "needs 'values' as texts"),
        (lambda: SetMissing(where="age = 'x'"), "'columns' or 'values'"),
    ],
)
def test_a_step_that_cannot_work_says_why(make, cause):
    with pytest.raises(lowlift.LowliftError, match=cause):
        after(make(), age=["30", "thirty"], name=["a", "b"])
