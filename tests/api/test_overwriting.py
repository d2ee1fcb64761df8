import json

import polars as pl
import pytest


@pytest.fixture(autouse=True)
def table(dirty, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = dirty.drop("id", "office", "city", "remark")  # Their many values only take time.
    padded = table.with_columns(pl.col("shift").replace("late", "late "))
    pl.concat([padded[:20], table[20:]]).write_csv("in.csv")


@pytest.fixture
def keeps(command, refused, tmp_path):
    """Asserts that a command leaves a file as it is, until it is told to overwrite it."""

    def run(name, line):
        before = (tmp_path / name).read_bytes()
        assert "--overwrite" in refused(*line.split())
        assert (tmp_path / name).read_bytes() == before
        assert command(*line.split(), "--overwrite").status == 0
        assert (tmp_path / name).read_bytes() != before

    return run


@pytest.fixture
def runs(command):
    def run(*lines):
        assert [command(*line.split()).status for line in lines] == [0] * len(lines)

    return run


def edit(name, **columns):
    pl.read_csv(name, infer_schema=False).with_columns(**columns).write_csv(name)


def test_corrected_examples_are_kept(runs, keeps):
    runs("sample in.csv -o examples.csv", "sample in.csv -o examples.csv -n 5")
    edit("examples.csv", shift=pl.lit("dawn"))
    keeps("examples.csv", "sample in.csv -o examples.csv")


def test_the_only_undo_log_is_kept(runs, keeps, tmp_path):
    first = "clean in.csv -o out.csv --changes log.csv"
    runs(first, first + " --fix all", first)
    (tmp_path / "in.csv").write_bytes((tmp_path / "out.csv").read_bytes())
    keeps("log.csv", first)


def test_the_log_of_another_table_goes_only_with_its_output(runs, keeps, make_staff):
    make_staff(300, seed=1).write_csv("next.csv")
    first = "clean in.csv -o out.csv --changes log.csv"
    runs(first, "clean next.csv -o out.csv --changes log.csv", first)
    keeps("log.csv", "clean next.csv -o other.csv --changes log.csv")


IS_FIRST = pl.col("effect").is_first_distinct()
IS_LAST = pl.col("effect").is_last_distinct()


@pytest.mark.parametrize(
    "change",
    [
        {"accept": pl.lit("no")},
        {"accept": pl.when(IS_LAST).then(pl.lit("TRUE")).otherwise("accept")},
        {"accept": pl.when(IS_FIRST).then(pl.lit("FALSE")).otherwise("accept")},
        {"suggestion": pl.when(IS_FIRST).then(pl.lit("other")).otherwise("suggestion")},
    ],
)
def test_decisions_are_kept(runs, keeps, change):
    scan = "scan in.csv -o findings.csv"
    runs(scan, scan + " --fix all", scan)
    edit("findings.csv", **change)
    keeps("findings.csv", scan)


@pytest.mark.parametrize(
    "own",
    [
        {"impossible": [{"shift": "night"}]},
        {"steps": [{"do": "rename", "column": "shift", "from": ["dawn"], "to": "early"}]},
        {"steps": [{"column": "shift", "do": "cut", "from": "("}]},
        {"rejected": [{"column": "shift", "kind": "spaces"}]},
    ],
)
def test_rules_of_a_person_are_kept(runs, keeps, tmp_path, own):
    scan, path = "scan in.csv --save-rules rules.json", tmp_path / "rules.json"
    runs(scan, scan)
    path.write_text(json.dumps(json.loads(path.read_text()) | own))
    (tmp_path / "copy.json").write_text(path.read_text())
    runs(scan + " --rules copy.json")
    keeps("rules.json", scan)


def test_a_file_of_another_sort_is_kept(keeps, tmp_path):
    (tmp_path / "notes.csv").write_text("a,b\n1,2\n")
    keeps("notes.csv", "clean in.csv -o out.csv --changes notes.csv")


def test_a_table_does_not_take_the_place_of_a_log(runs, keeps):
    runs("clean in.csv -o out.csv --changes log.csv")
    keeps("log.csv", "clean out.csv -o log.csv")
