"""The ways in which a proposal is accepted, rejected and switched off."""

import polars as pl
import pytest

import lowlift
from lowlift.errors import LowliftError
from lowlift.steps import DropColumns, RenameColumn

PLACES = ["Boston, MA", "Austin, TX", "Denver, CO", "Miami, FL", "Reno, NV", "Salem, OR"]
PLACES += ["Omaha, NE", "Tampa, FL", "Waco, TX", "Boise, ID"]
TABLE = pl.DataFrame(
    {
        "index": range(30),
        "place": PLACES * 3,
        "age": ["25", "thirty", "41", "52", "forty", "33"] * 5,
        "open": ["yes"] * 29 + ["yes "],
    }
)
QUICK = {"evidence": ["spelling", "step"]}
IS_STEP = pl.col("scope") == "step"


@pytest.fixture(scope="module")
def found():
    return lowlift.scan(TABLE, **QUICK)


def test_proposals_are_findings_that_nothing_accepts_unasked(found):
    done = lowlift.clean(TABLE, fix="all", min_confidence=0, **QUICK)
    lines = done.scan.findings.filter(IS_STEP)
    assert lines["reason"].to_list() == list(found.proposed.values())
    assert lines["column"].to_list() == ["place", "age", "index"]
    assert lines["value"][1] == TABLE["age"][lines["row"][1]] == "thirty"
    assert not lines["accept"].any()
    assert {done.scan.patterns[number].scope for number in lines["pattern"]} == {"step"}
    assert done.table.columns == TABLE.columns
    assert not lowlift.scan(TABLE, evidence=["spelling"]).proposed


def test_accepted_numbers_enter_the_recipe(tmp_path):
    done = lowlift.clean(TABLE, accept="3,1", **QUICK)
    assert done.table.columns == ["place", "city", "state", "age", "open"]
    done.scan.save_rules(rules := tmp_path / "rules.toml")
    again = lowlift.clean(TABLE, rules=rules, **QUICK)
    assert again.table.equals(done.table)
    assert again.scan.findings.filter(IS_STEP, accept=False)["column"].to_list() == ["age"]


def test_all_leaves_nothing_to_propose():
    assert not lowlift.scan(TABLE, accept="all", **QUICK).proposed


def test_an_unknown_number_is_refused():
    with pytest.raises(LowliftError, match="not '4'; this scan proposes 3 steps"):
        lowlift.scan(TABLE, accept=[1, 4], **QUICK)


def test_a_rejected_proposal_is_stored_and_not_made_again(found, tmp_path):
    words = pl.Series(["true", "no", "yes", "open"])
    decided = lowlift.scan(TABLE, decisions=found.findings.with_columns(accept=words), **QUICK)
    decided.save_rules(rules := tmp_path / "rules.toml")
    later = lowlift.clean(TABLE, rules=rules, **QUICK)
    assert later.table["age"].cast(pl.String)[1] == "30"
    assert list(later.scan.proposed.values()) == [found.proposed[3]]


def test_findings_accepted_whole_make_no_step(found):
    done = lowlift.apply(TABLE, found.findings.with_columns(accept=True))
    assert done.table.equals(TABLE.with_columns(open=pl.lit("yes")))
    assert "passed over 3 proposed steps" in done.notes[0]
    only_steps = found.findings.filter(IS_STEP).with_columns(accept=True)
    assert "index" not in lowlift.apply(TABLE, only_steps).table


def test_a_line_of_several_steps_survives_a_file(tmp_path):
    table = pl.DataFrame({"pay": [f"${row + 50}K-${row + 90}K" for row in range(20)], "on": "x"})
    lowlift.scan(table, **QUICK).write(path := tmp_path / "findings.csv")
    path.write_text(path.read_text().replace(",false,", ",yes,"))
    assert list(map(str, lowlift.apply(table, path).table.row(0)[1:3])) == ["50000", "90000"]


def examples():
    return TABLE[:2].with_columns(row=pl.col("index")).select("row", *TABLE.columns)


def test_examples_adopt_a_split_and_a_dropped_column():
    shown = examples().drop("index").with_columns(town=pl.Series(["Boston", "Austin"]))
    done = lowlift.clean(TABLE, examples=shown, **QUICK)
    assert done.table.columns == ["place", "town", "age", "open"]
    assert RenameColumn("city", "town") in done.scan.rules.steps
    with pytest.raises(LowliftError, match="no column 'town'"):
        lowlift.scan(TABLE, examples=shown.with_columns(town=pl.lit("Oslo")), **QUICK)


def test_columns_that_were_not_judged_stay():
    steps = lowlift.scan(TABLE, examples=examples().drop("index", "age"), **QUICK).rules.steps
    assert DropColumns("index") not in steps


@pytest.mark.parametrize(("fifth", "is_adopted"), [("40", True), ("forty", False)])
def test_examples_adopt_what_they_show_in_cells(fifth, is_adopted):
    shown = pl.DataFrame({"row": [4, 1, 0], "age": [fifth, "30", "25"]})
    assert bool(lowlift.scan(TABLE, examples=shown, **QUICK).done) == is_adopted


def test_the_terminal_numbers_them_for_the_option(command, tmp_path):
    TABLE.write_csv(path := tmp_path / "in.csv")
    quick = ("--evidence", "spelling,step")
    listing = command("scan", path, *quick).out.partition("Steps that could finish the table")[2]
    assert "3. drop index, which only numbers the rows" in listing
    command("clean", path, *quick, "--accept", "1,3", "-o", out := tmp_path / "out.csv")
    assert out.read_text().startswith("place,city,state,age,open")
