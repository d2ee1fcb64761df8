"""What decisions do, as the page asks for them."""

import base64
from collections import Counter
from dataclasses import replace

import polars as pl
import pytest
import xlsxwriter
from people import spoiled
from reviews import CITIES, Refused, orders

import lowlift
from benchmarks.people import people
from lowlift.scanning.deciding import decide
from lowlift.steps import Recase, Rename


def test_it_opens_on_what_clean_gives_with_the_terminals_counts(
    ask, orders_file, command, tmp_path
):
    assert ask.table().equals(lowlift.clean(orders_file).table)
    fixed, to_check, unlikely = ask("Status")["tally"]
    printed = command("clean", orders_file, "-o", tmp_path / "cleaned.csv").out
    assert f"Changed {fixed} cells" in printed
    assert f"Left for review: {to_check} findings" in printed
    assert fixed + to_check + unlikely == len(lowlift.scan(orders_file)._findings)
    summaries = ask("Overview")
    assert [one["openRows"] for one in summaries] == sorted(
        (one["openRows"] for one in summaries), reverse=True
    )
    squeezed = " ".join(printed.split())
    for fault, _, rows in (fault for one in summaries for fault in one["faults"]):
        assert f"{fault} {rows} " in squeezed


def test_a_column_shows_all_its_values_in_any_order(ask):
    assert ask.counts("city") == Counter(city.strip() for city in orders()["city"])
    assert [one["value"] for one in ask("Values", column="city", search="MONTREAL")["values"]] == [
        "Montreal",
        "Montréal",
    ]
    assert ask("Values", column="city", search=", ")["count"] == 3
    assert ask("Values", column="city", order="rarest", most=1)["values"][0]["value"] == "Beantown"
    assert ask("Values", column="weight", order="falling")["values"][0]["value"] == "2400.00kg"
    assert [one["value"] for one in ask("Values", column="age", onlySuspect=True)["values"]] == [
        "-99"
    ]


def test_any_value_can_join_a_cluster_and_none_is_in_two(ask):
    assert {"New York City", "NYC"} in ask.clusters("city")
    ask("Join", column="city", values=["NYC", "Beantown"])
    ask("Join", column="city", values=["Beantown", "Montreal"])
    assert ask.clusters("city")[0] == {"New York City", "NYC", "Beantown", "Montreal", "Montréal"}
    ask(
        "Regroup",
        column="city",
        groups=[["NYC", "New York City"], ["Montreal", "Montréal"], ["Beantown"]],
    )
    clusters = ask.clusters("city")
    assert {"NYC", "New York City"} in clusters and {"Montreal", "Montréal"} in clusters
    assert sum(map(len, clusters)) == len(set().union(*clusters) - {"Beantown"})
    ask("Regroup", column="city", groups=[["Montreal"], ["Montréal"]])
    assert not any("Montreal" in one for one in ask.clusters("city"))
    assert not [x for x in ask.lines() for one in x["changes"] if one["value"].startswith("Montr")]


@pytest.mark.parametrize("names", [("Montreal", "Montréal"), ("Montréal", "Montreal")])
def test_a_merge_leaves_no_finding_that_would_reverse_it(ask, names):
    ask.merge("city", names[0], names[1])
    assert ask.counts("city")[names[0]] == CITIES["Montreal"] + CITIES["Montréal"]
    assert "Montr" not in str([line["changes"] for line in ask.lines()])


def test_a_suggestion_follows_the_value_that_it_names(ask):
    ask.merge("city", "New York", "New York City")
    assert ask.line("NYC")["changes"][0]["suggestion"] == "New York"


def test_the_later_merge_wins_and_a_stale_one_is_refused(ask):
    ask.merge("city", "Boston", "Beantown")
    with pytest.raises(Refused, match="Beantown has just been changed"):
        ask.merge("city", "Salem", "Beantown")
    ask.merge("city", "Hub", "Boston")
    assert ask.counts("city")["Hub"] >= 61


def test_a_member_that_is_left_out_is_not_offered_again(ask):
    ask(
        "Merge",
        column="city",
        mergers=[{"values": ["New York City"], "name": "NY", "left": ["NYC"]}],
    )
    assert not any("NYC" in one for one in ask.clusters("city"))
    assert "NYC" not in str([line["changes"] for line in ask.lines()])


def test_twins_that_a_step_makes_are_clustered(start):
    ask = start(
        pl.DataFrame({"town": ["Oslo", "Bergen"] * 20 + ["oslo (no)", "Bergen 1", "bergen 1"]}),
        evidence=(),
    )
    assert ask.clusters("town") == []
    ask.fill_in("Drop the end of each text", "town", **{"from": "("})
    assert ask.clusters("town") == [{"Oslo", "oslo"}]
    ask.merge("town", "Ber gen", "bergen 1")
    clusters = ask("Clusters", column="town")["clusters"]
    assert [(one["name"], one["isSure"]) for one in clusters] == [("Oslo", True), ("Bergen", False)]


def test_one_typed_value_goes_to_all_cells_of_a_line(ask):
    line = ask.line("-99")
    assert line["rows"] == 8
    assert "changed 8 cells" in ask.decide("Accept", line, "44")["message"]
    assert ask.table()["age"][10:18].to_list() == ["44"] * 8
    with pytest.raises(Refused, match="just changed"):
        ask.decide("Accept", line, "45")


def test_a_line_can_be_decided_row_by_row(ask):
    whole = ask.line("-99")
    ask.decide("Reject", ask.line("-99", search="row 13"), byRow=True)
    with pytest.raises(Refused, match="just changed"):
        ask.decide("Accept", whole)
    ask.decide("Accept", ask.line("-99"))
    assert ask.table()["age"][10:18].to_list() == ["", "-99", *[""] * 6]


def test_unlikely_findings_are_never_on_a_card_with_others(start, orders_file, monkeypatch):
    def with_one_unlikely(analysis, guidance):
        found = decide(analysis, guidance)
        confidence = pl.when(row=10).then(0.1).otherwise("confidence")
        return replace(found, cells=found.cells.with_columns(confidence=confidence))

    monkeypatch.setattr("lowlift.api.scan.decide", with_one_unlikely)
    ask = start(orders_file)
    cards = ask("Cards", column="age")["cards"]
    assert [(one["isUnlikely"], one["findings"]) for one in cards] == [(False, 7), (True, 1)]
    ask.decide("Accept", cards[0]["lines"][0])
    assert ask.counts("age")["-99"] == 1


def test_a_safe_fix_is_taken_back_and_stays_so_next_time(ask, orders_file, tmp_path):
    ask.decide("Reject", ask.line("Denver ", fixed=True))
    assert ask.counts("city")["Denver "] == 5
    assert ask("Status")["tally"][0] == 0
    recipe = ask("Save", table="out.csv")["files"]["recipe"]
    assert lowlift.clean(orders_file, rules=recipe).table.equals(ask.table())
    ask("Undo")
    ask("TakeBack", key="fixes city")
    assert (ask.counts("city")["Denver "], ask("Status")["tally"][0]) == (5, 0)
    ask("Save", table="out.csv")
    assert lowlift.clean(orders_file, rules=recipe).table.equals(ask.table())


def test_a_correction_is_offered_for_its_like_with_a_preview(ask):
    ask.merge("city", "Boston", "Boston, MA")
    offer = ask("Offers")[0]
    assert offer["effect"] == "would change 6 cells"
    assert [(one["value"], one["suggestion"], one["rows"]) for one in offer["changes"]] == [
        ("Austin, TX", "Austin", 4),
        ("Salem, OR", "Salem", 2),
    ]
    assert ask("Rows", selection={"by": "Touched", "steps": offer["steps"]})["count"] == 6
    ask("MakeSteps", title=offer["title"], steps=offer["steps"], leave=["Salem, OR"])
    assert [one for one in ask.counts("city") if "," in one] == ["Salem, OR"]


def test_an_edited_cell_is_offered_for_the_rest_of_its_value(ask):
    ask("SetCell", row=10, column="age", text="")
    assert ask.table()["age"][10:12].to_list() == ["", "-99"]
    assert ask("Offers")[0]["effect"] == "would change 7 cells"
    ask("Undo")
    assert ask("Offers") == []


def test_a_doubt_outlasts_a_conversion_but_not_a_correction(ask):
    ask.fill_in("Read as numbers", "weight")
    line = ask.line("2400.00")
    assert line["changes"] == [{"column": "weight (kg)", "value": "2400.00", "suggestion": "2.40"}]
    ask.decide("Accept", line, "2.4")
    assert "2.4" not in [one["value"] for x in ask.lines() for one in x["changes"]]
    saved = ask("Save", table="out.parquet")["files"]["table"]
    assert pl.read_parquet(saved)["weight (kg)"][24] == 2.4


def test_any_step_can_be_taken_back_with_those_that_rest_on_it(ask):
    ask.merge("city", "Boston", "Beantown")
    ask.fill_in("Rename the column", "city", to="town")
    ask.fill_in("Write in UPPER CASE", "town")
    ask.fill_in("Read as numbers", "weight")
    ask("SetCell", row=0, column="age", text="20")
    ask.fill_in("Write in lower case", "town")
    assert "with 2 later steps" in ask("TakeBack", key="1")["message"]
    assert [one["isMade"] for one in ask("History")[1:]] == [True, False, False, True, True, False]
    assert ask("Undo")["message"].startswith("Made again")
    ask("TakeBack", key="0")
    assert ask.counts("town")["beantown"] == 1
    with pytest.raises(Refused, match="taken back already"):
        ask("TakeBack", key="0")
    ask("MakeAgain", key="0")
    assert "beantown" not in ask.counts("town")


def test_a_suggestion_takes_the_columns_new_form_and_goes_with_it(start):
    days = [f"{1 + at % 12}/{13 + at % 15}/{2012 + at % 9}" for at in range(200)]
    ask = start(table := pl.DataFrame({"joined": [*days, "3/29/1915"], "club": "x"}))
    assert ask.line("3/29/1915")["changes"][0]["suggestion"] == "3/29/2015"
    ask.fill_in("Read as dates", "joined")
    ask.decide("Accept", ask.line("1915-03-29"))
    assert ask.table()["joined"][-1] == "2015-03-29"
    ask("TakeBack", key="0")
    assert ask.table().equals(table)


@pytest.mark.parametrize(
    ("label", "column", "answers", "expected"),
    [
        ("Put zeros in front", 'a "n"', {"count": 3}, ["007", "", "1234", "020"]),
        ("Keep the first characters", 'a "n"', {"count": 2}, ["7", "", "12", "20"]),
        ("Fill blanks with the average", 'a "n"', {"count": 1}, ["7", "420.3", "1234", "20"]),
        ("Remove rows with blanks", None, {"columns": ['a "n"', "b"]}, ["7", "1234", "20"]),
    ],
)
def test_a_plain_form_writes_the_formula(start, label, column, answers, expected):
    table = pl.DataFrame({'a "n"': ["7", "", "1234", "20"], "b": ["", "", "x", "y"], "c": "z"})
    ask = start(table, evidence=())
    ask.fill_in(label, column, **answers)
    assert ask.table()['a "n"'].to_list() == expected


def test_a_copy_is_removed_and_never_its_original_too(ask):
    (copy,) = ask.lines(wholeRows=True)
    assert [row["number"] for row in copy["context"]["rows"]] == [len(orders()) + 1, 2]
    ask("RemoveRows", selection={"by": "Listed", "positions": [0]}, count=1)
    assert ask.lines(wholeRows=True) == []
    ask("Undo")
    ask.decide("Accept", copy)
    assert ask.table()["id"].is_unique().all()


def test_linked_cells_are_one_line(start, clean):
    table = spoiled(clean, work={7: clean[7, "country"]}, country={7: clean[7, "work"]})
    ask = start(table)
    (line,) = ask.lines(search="row 7")
    ask.decide("Accept", line, byRow=True)
    assert ask.table()[7].equals(clean[7])


def test_a_search_finds_a_row_by_number_key_or_any_cell(start):
    ask = start(table := orders().head(-1))

    def found(text):
        return ask("Rows", selection={"by": "Search", "text": text})["rows"]

    assert found("25") == found("row 24") == found(table["code"][24].lower()) == [24]
    assert found("-99") == list(range(10, 18))
    assert found("row 9999") == found("2400") == []
    assert [line["rowNumber"] for line in ask.lines(search=table["code"][24])].count(24) >= 1


def test_the_rows_in_question_stay_in_view_while_they_are_mended(ask):
    selection = {"by": "Holding", "column": "age", "values": ["-99"], "click": 1}
    assert ask("Rows", selection=selection)["count"] == 8
    ask("SetCell", row=10, column="age", text="30")
    shown = ask("Rows", selection=selection)
    assert (shown["texts"][2][:2], shown["formers"][2][:2]) == (["30", "-99"], ["-99", None])
    assert "11 2" in shown["doubts"] and "10 2" not in shown["doubts"]
    assert ask("Rows", selection=selection | {"click": 2})["count"] == 7
    assert ask("Rows", selection={"by": "OfEntry", "key": "0"})["rows"] == [10]


def test_proposals_are_made_or_declined(ask):
    first, second, *_ = proposals = ask("Proposals")
    ask("DeclineSteps", title=first["aim"], steps=first["steps"])
    ask("MakeSteps", title=second["aim"], steps=second["steps"])
    assert ask("Proposals") == proposals[2:]
    recipe = ask("Save", table="out.csv")["files"]["recipe"]
    assert lowlift.Rules.read(recipe).declined


def test_checking_again_sees_new_columns_and_keeps_rejections(ask):
    ask.decide("Reject", ask.line("NYC"))
    ask.fill_in("Extract by a pattern (advanced)", "weight", pattern=r"([\d.]+)", into="kilos")
    assert ask("ColumnSummary", column="kilos")["summary"]["isUnchecked"]
    ask("LookAgain")
    assert not any(one["isUnchecked"] for one in ask("Overview"))
    assert [line["changes"][0]["value"] for line in ask.lines(column="kilos")] == ["2400.00"]
    assert "NYC" not in str([line["changes"] for line in ask.lines()])
    ask("Undo")
    assert ask.line("2400.00kg")


def test_checking_again_keeps_what_only_the_rules_know(start, tmp_path):
    (rules := tmp_path / "rules.json").write_text('{"impossible": [{"city": "Beantown"}]}')
    ask = start(rules=rules)
    reason = ask.line("Beantown")["reason"]
    ask("LookAgain")
    assert ask.line("Beantown")["reason"] == reason


def test_groups_of_records_are_merged_or_kept_apart(start):
    table = pl.concat([everyone := people(120), everyone[:20]])
    ask = start(table, evidence=())
    assert ask("Groups") is None
    ask("FindGroups")

    def groups():
        return sorted([row["row"] for row in x["rows"]] for x in ask("Groups", most=99)["groups"])

    pairs = [[row, 120 + row] for row in range(20)]
    assert groups() == pairs
    found = ask("Groups")
    assert all(one["merged"] == one["rows"][0]["cells"] for one in found["groups"])
    ask("MergeGroup", rows=pairs[0])
    ask("KeepRowsApart", rows=pairs[1])
    assert groups() == pairs[2:]
    with pytest.raises(Refused, match="look for duplicates again"):
        ask("MergeSureGroups")
    ask("FindGroups")
    assert (groups(), ask("Groups")["sure"]) == (pairs[2:], 18)
    ask("MergeSureGroups")
    assert ask.table().sort(pl.all()).equals(pl.concat([everyone, everyone[1]]).sort(pl.all()))


@pytest.mark.parametrize(("name", "word"), [("de.csv", "WAHR"), ("sheet.xlsx", "yes")])
def test_decisions_are_loaded_as_apply_reads_them(ask, scanned, orders_file, tmp_path, name, word):
    words = {"NYC": word, "-99": word, "Denver ": "nein"}
    findings = scanned.findings.with_columns(
        accept=pl.col("value").replace_strict(words, default="FALSCH")
    )
    lowlift.findings.write_findings(findings, path := tmp_path / name)
    ask("LoadDecisions", name=name, content=base64.b64encode(path.read_bytes()).decode())
    assert ask.table().equals(lowlift.apply(orders_file, path).table.fill_null(""))
    assert "NYC" not in ask.counts("city") and "Denver " in ask.counts("city")
    with pytest.raises(Refused, match=r"^other\.csv"):
        ask("LoadDecisions", name="other.csv", content=base64.b64encode(b"a,b\n1,2\n").decode())


def test_what_cannot_be_saved_is_refused_at_once(start, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["name", "count", "double"])
        for row in range(1, 5):
            sheet.write_row(row, 0, [f"n{row}", row])
            sheet.write_formula(row, 2, f"=B{row + 1}*2", None, row * 2)
    ask = start(path, protect=["name"])
    with pytest.raises(Refused, match="formula"):
        ask("SetCell", row=0, column="double", text="5")
    with pytest.raises(Refused, match="protect"):
        ask.merge("name", "n2", "n1")
    assert ask("History") == []
    ask("RemoveRows", selection={"by": "Listed", "positions": [1]}, count=1)
    with pytest.raises(Refused, match="do without the log"):
        ask("Save", table="out.xlsx")
    assert list(ask("Save", table="out.xlsx", hasLog=False)["files"]) == ["table", "recipe"]


def test_given_steps_and_saved_fixes_lead_the_history(start, orders_file):
    rules = lowlift.Rules(
        {one.name: one for one in lowlift.scan(orders_file).columns},
        lessons=[Rename("city", "Beantown", "Boston"), Rename("city", "Gotham", "NYC")],
        steps=[Recase("code", "lower")],
    )
    ask = start(rules=rules)
    assert ask.table().equals(lowlift.clean(orders_file, rules=rules).table)
    given = ask("History")[-1]
    ask("TakeBack", key=given["key"])
    assert ask.table()["code"].equals(orders()["code"])
    saved = ask("Save", table=str(orders_file.parent / "given.csv"))["files"]
    assert lowlift.apply(orders_file, saved["recipe"]).table.equals(ask.table())
    assert rules.fixes[1] in lowlift.Rules.read(saved["recipe"]).steps


def test_a_form_says_what_it_lacks(ask):
    with pytest.raises(Refused, match="fill in “Split at”"):
        ask("TryForm", label="Split into columns", column="city")
    tried = ask(
        "TryForm",
        label="Split into columns",
        column="city",
        answers={"at": ",", "into": "town, state"},
    )
    assert tried["parts"]["columns"] == ["city", "town", "state"]
    assert ["Austin, TX", "Austin", "TX"] in [row["cells"] for row in tried["parts"]["rows"]]
    forms = ask("Forms")
    for column, own in (("city", forms["column"]), (None, forms["table"])):
        for form in own:
            if not any(field.get("required", True) for field in form["fields"]):
                assert ask("TryForm", label=form["label"], column=column)["steps"]
