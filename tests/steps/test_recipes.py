"""Recipes through the command line and the public functions: files, logs and undoing."""

import csv
import json
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lowlift
from lowlift import steps

RECIPE = """\
# Members, as they come each month.
steps = [
  {do = "drop columns", column = "note"},
  {do = "case", columns = ["name", "city"], to = "title"},
  {do = "set missing", column = "age", values = -1},
  {do = "split", column = "city", at = ",", into = ["city", "state"]},
  {do = "drop duplicates", by = "name"},
  {do = "rename column", column = "age", to = "years"},
  {do = "compute", column = "months", formula = 'years * 12'},
]
"""
MEMBERS = 'name,age,note,city\nann lee,30,=1+1,"boston, ma"\nANN LEE,31,,oslo\nbo,-1,007,rome\n'
FINISHED = "name,years,city,state,months\nAnn Lee,30,Boston,Ma,360\nBo,,Rome,,\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("members.csv").write_text(MEMBERS)
    Path("recipe.toml").write_text(RECIPE)


def cells(path):
    return list(csv.reader(Path(path).read_text("utf-8-sig").splitlines(keepends=True)))


@pytest.mark.parametrize("log", ["log.csv", "log.xlsx", "log.parquet"])
@pytest.mark.parametrize("how", [["apply", "members.csv"], ["clean", "members.csv", "--rules"]])
def test_a_recipe_is_followed_logged_and_undone(folder, command, how, log):
    done = command(*how, "recipe.toml", "-o", "out.csv", "--changes", log)
    assert cells("out.csv") == list(csv.reader(FINISHED.splitlines()))
    assert "drop the rows that repeat an earlier one in name (1 row)" in done.out
    assert "Changed 5 cells, removed 1 row, removed 1 column, added 2 columns" in done.out
    command("apply", "out.csv", log, "--undo", "-o", "back.csv")
    assert cells("back.csv") == cells("members.csv")
    command("apply", "members.csv", log, "-o", "again.csv")
    assert cells("again.csv") == cells("out.csv")


def test_an_undo_refuses_a_table_that_has_changed(folder, command, refused):
    command("apply", "members.csv", "recipe.toml", "-o", "out.csv", "--changes", "log.csv")
    undo = "log.csv", "--undo", "-o", "back.csv"
    header, *rows = Path("out.csv").read_text().splitlines(keepends=True)
    Path("sorted.csv").write_text("".join([header, *reversed(rows)]))
    assert "in another order" in refused("apply", "sorted.csv", *undo)
    Path("edited.csv").write_text("".join([header, *rows]).replace("Bo,,", "Bo,9,"))
    assert "holds 9, not (blank)" in refused("apply", "edited.csv", *undo)
    again = "recipe.toml", "-o", "members.csv", "--changes", "log.csv"
    assert "only log" in refused("clean", "out.csv", *again[1:])
    log = Path("log.csv").read_text()
    Path("log.csv").write_text("".join(one for one in log.splitlines(True) if ",007," not in one))
    assert "lacks some of its lines" in refused("apply", "out.csv", *undo)
    assert "give the log" in refused("apply", "out.csv", "recipe.toml", *undo[1:])


STEPS = [
    steps.Recase("a", "upper"),
    steps.Trim("b"),
    steps.SetMissing(values="x"),
    steps.FillDown("b"),
    steps.DropDuplicates("a"),
    steps.DropEmpty(),
    steps.DropRows("c = 'y'"),
    steps.DropColumns("c"),
    steps.RenameColumn("c", "d"),
    steps.RenameColumn("b", "c"),
    steps.Split("a", " ", ["a", "b2"]),
    steps.Compute("c", "a || 'z'"),
]
TEXT = st.sampled_from(["x", "X", "y", "", " x y", "1.50", "=1", 'é,"', "(blank)"])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(TEXT, TEXT, TEXT), min_size=1, max_size=6),
    st.lists(st.sampled_from(STEPS), min_size=1, max_size=5),
)
def test_any_recipe_can_be_undone(rows, recipe):
    table = pl.DataFrame(rows, list("abc"), orient="row")
    try:
        done = lowlift.apply(table, recipe)
    except lowlift.LowliftError:
        return
    back = lowlift.apply(done.table, done.changes, undo=True).table
    assert back.columns == table.columns and back.fill_null("").rows() == rows


def test_both_forms_hold_the_same_rules(folder, dirty):
    recipe = [
        steps.Compute('a "b"', """'\\' || "shift" """),
        steps.Extract("city", r"(\w+)"),
        steps.Rename("city", "\x7f\n\U0001f600", "é", {'a "b"': "'"}),
    ]
    rules = lowlift.scan(dirty, rules=recipe).rules
    rules.write("saved.toml")
    rules.write("saved.json")
    saved = lowlift.Rules.read("saved.toml")
    assert saved == lowlift.Rules.read("saved.json") and list(saved.steps) == recipe
    assert saved.forbidden and saved.dependencies == rules.dependencies


@pytest.mark.parametrize(
    ("old", "new", "mistake"),
    [
        ('"split"', '"spilt"', "line 6: 'do' in entry 4 .* the nearest is 'split'"),
        (
            "by =",
            "bye =",
            "line 7: entry 5 of 'steps' has an unknown field 'bye'; the nearest is 'by'",
        ),
        ('"title"', '"titel"', "line 4: entry 2 .* needs 'to' one of upper, lower, title"),
        ('"rename column"', '"rename"', "line 8: .* did you mean the step 'rename column'"),
        (
            "steps =",
            "step =",
            "line 2: the file has an unknown field 'step'; the nearest is 'steps'",
        ),
        ("years * 12", "yaers * 12", "recipe.toml, line 9: .* the nearest is 'years'"),
        ('"name"}', '"name"', "line 8"),
    ],
)
def test_a_mistake_names_its_line(folder, old, new, mistake):
    Path("recipe.toml").write_text(RECIPE.replace(old, new))
    with pytest.raises(lowlift.LowliftError, match=mistake):
        lowlift.apply("members.csv", "recipe.toml")


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        (
            "a.toml",
            '[[steps]]\ndo = "trim" # {\ncolumn = "[{"\n[[steps]]\ndo = "trim"\ncolum = "a"',
            6,
        ),
        (
            "a.json",
            json.dumps({"steps": [{"do": "drop empty"}, {"do": "trim", "colum": "{"}]}, indent=1),
            8,
        ),
    ],
)
def test_lines_are_found_in_any_layout(folder, name, text, line):
    Path(name).write_text(text)
    with pytest.raises(lowlift.LowliftError, match=f"on line {line}: .* nearest is 'column'"):
        lowlift.Rules.read(name)


def test_a_step_that_matches_nothing_is_pointed_out(folder):
    Path("recipe.toml").write_text(RECIPE.replace("-1", "-2"))
    (note,) = lowlift.apply("members.csv", "recipe.toml").notes
    assert note == "recipe.toml, line 5: age: empty -2: this step changed nothing"


@pytest.fixture
def towns():
    towns = ["Oslo", "Rome", "Bern"] * 14
    rows = [(f"p{n}", town, str(n % 7)) for n, town in enumerate(towns)]
    rows += [("p0", "OSLO ", "0"), ("p1", "Rome", "3"), ("", "", ""), ("p99", "ROME", "lots")]
    return pl.DataFrame(rows, ["id", "town", "size"], orient="row")


def test_duplicates_are_equal_after_respelling(towns, tmp_path):
    assert lowlift.clean(towns, fix="all").table.height == 46
    assert lowlift.clean(towns, drop="duplicates").table.height == 45
    done = lowlift.clean(towns, drop=["duplicates", "empty"], ignore=["size"])
    assert done.table["id"].to_list()[-2:] == ["p41", "p99"]
    assert lowlift.apply(done.table, done.changes, undo=True).table.fill_null("").equals(towns)
    done.scan.write(tmp_path / "findings.csv")
    done.scan.save_rules(tmp_path / "rules.toml")
    for saved in ("findings.csv", "rules.toml"):
        assert lowlift.apply(towns, tmp_path / saved).table.equals(done.table)


def test_a_scan_gives_way_to_the_recipe(towns):
    assert "lots" in lowlift.scan(towns).findings["value"]
    recipe = [steps.Rename("town", "ROME", "Roma"), steps.SetMissing("size", "lots")]
    done = lowlift.clean(towns, rules=recipe)
    assert done.table.row(-1)[1] == "Roma" and done.table["town"][42] == "Oslo"
    assert "lots" not in done.review["value"]
    with pytest.raises(lowlift.LowliftError, match="would change 'size', which is in `protect`"):
        lowlift.clean(towns, rules=recipe, protect=["size"])
