"""Files as a released version wrote them. Later versions must open them, so never renew them."""

import json
import shutil
from pathlib import Path

import pytest
from people import doubts

import lowlift
from lowlift import CodePattern, Forbidden, Range, Rejection, Relation, steps

STORED = Path(__file__).parent / "stored"


def test_findings_of_format_version_1_apply():
    changes = lowlift.apply(STORED / "table.csv", STORED / "findings_1.csv").changes
    assert changes.select("row", "key", "suggestion").rows() == [(3, "001", "Government")]


def test_findings_of_format_version_2_apply():
    changes = lowlift.apply(STORED / "table.csv", STORED / "findings_2.csv").changes
    assert changes.select("row", "suggestion", "effect").rows() == [(3, "Government", "respell")]


def test_rules_of_format_version_1_check():
    checked = lowlift.check(STORED / "table.csv", STORED / "rules_1.json")
    assert (checked.rows, checked.unseen["column"].to_list()) == ([2], ["work"])


def test_rules_of_format_version_2_check():
    checked = lowlift.check(STORED / "orders.csv", STORED / "rules_2.json")
    assert checked.violations["row", "kind"].rows() == [
        (3, "relation"),
        (4, "outlier"),
        (5, "junk"),
    ]


def test_version_1_files_about_timestamps_still_fit():
    table = STORED / "moments.parquet"
    changed = lowlift.apply(table, STORED / "findings_1_moments.csv").table
    assert changed["city"].n_unique() == 2
    assert lowlift.check(table, STORED / "rules_1_moments.json").unseen.height == 1


def test_a_row_that_version_2_pinned_on_a_cell_stays_rejected():
    table = STORED / "repeats.csv"
    assert doubts(lowlift.scan(table))["scope"].to_list() == ["row", "row"]
    assert doubts(lowlift.scan(table, decisions=STORED / "findings_2_rows.csv")).is_empty()
    assert doubts(lowlift.scan(table, rules=STORED / "rules_2_rows.json")).is_empty()


def test_every_part_of_version_2_opens_and_is_kept_in_the_present_version(tmp_path):
    rules = lowlift.Rules.read(STORED / "rules_2_whole.json")
    assert rules.lessons == [
        steps.Rename("city", ("NYC", "N.Y."), "New York"),
        steps.Rename("city", ("Paris",), "Paris TX", {"state": "TX"}),
        steps.Trim("city"),
        steps.Recase("state", "upper"),
        steps.ReformatDates("day", "%d/%m/%Y", "%Y-%m-%d"),
        steps.ReformatNumbers("net", "1.234,5", "1234.5"),
        steps.Layout("zip", "9999", "09999"),
        steps.DropZeros("net"),
        steps.DropNoise("net"),
        steps.Keep("net", "number", ("oz",)),
        steps.Cut("city", "("),
        steps.Replace("city", "*"),
        steps.ReplaceStart("city", "St", "Saint"),
        steps.ReplaceEnd("city", "Hts", "Heights"),
        steps.Move("city", "AA", "state"),
        Rejection("city", ("Łódź",)),
        Rejection("city", ("Brooklyn",), {"zip": "10004"}, "group"),
        Rejection("city", kind="letter case"),
        Rejection("state", kind="group", columns=("zip",)),
    ]
    assert rules.limits == [
        Relation("product", ("gross", "net", "net"), (0.005, 0.5, 0.5), 1.2),
        Range("net", 0),
        Range("day", 0, 86_400),
        CodePattern("zip", ("99999",)),
    ]
    assert rules.forbidden == [Forbidden({"state": "NY", "net": "under 5"}, 0, 412.5)]
    assert (rules.key, rules.dependencies) == ("zip", [("zip", "city")])
    assert (rules.impossible, rules.legitimate) == ([{"state": "XX"}], [{"city": "Rome"}])
    rules.write(path := tmp_path / "rules.json")
    assert lowlift.Rules.read(path) == rules


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_version_2_opens_as_a_person_may_have_left_it(tmp_path, encoding):
    document = json.loads((STORED / "rules_2_whole.json").read_bytes()) | {"remark": None}
    for step in document["steps"]:
        step |= {"from": step.get("from", "spare"), "to": step.get("to"), "remark": None}
    document["steps"][0] |= {"to": "spare", "beside": ["spare"]}
    document["columns"][0] |= {"missing": None, "edges": None}
    document["relations"][0]["unit"] = document["rejected"][0]["where"] = None
    (path := tmp_path / "rules.json").write_text(json.dumps(document), encoding)
    assert lowlift.Rules.read(path) == lowlift.Rules.read(STORED / "rules_2_whole.json")


@pytest.mark.parametrize(
    ("fields", "mistake"),
    [
        ({"ranges": 5}, "'ranges' must be a list"),
        ({"columns": None}, "the file has no 'columns'"),
        ({"steps": ["trim"]}, "entry 1 of 'steps' must be an object"),
        ({"steps": [{"column": "city", "do": "cut"}]}, "entry 1 of 'steps': the step 'cut' for"),
        ({"patterns": [{"column": "zip", "masks": [9]}]}, "'masks' in entry 1 of 'patterns' must"),
        ({"impossible": [{"state": None}]}, "entry 1 of 'impossible' must be text in quotes"),
    ],
)
def test_a_mistake_in_version_2_is_named_by_its_place_there(tmp_path, fields, mistake):
    document = json.loads((STORED / "rules_2_whole.json").read_bytes()) | fields
    (path := tmp_path / "rules.json").write_text(json.dumps(document))
    with pytest.raises(lowlift.LowliftError, match=mistake):
        lowlift.Rules.read(path)


def test_work_of_format_version_1_goes_on(tmp_path):
    work = shutil.copy(STORED / "work_1.json", tmp_path)
    with lowlift.review(STORED / "table.csv", browser=False, work=work) as live:
        assert [step.action for step in live.rules.steps] == ["rename", "set cells", "drop tagged"]
        assert (live.table.height, live.table["work"][0]) == (299, "Retired")
        assert live.rules.rejections
