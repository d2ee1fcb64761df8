import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import lowlift
from lowlift.steps import Trim

NIGHT_PILOT = {"=tool": "Łódź", "shift": "night"}


def constraint(rule, **fields):
    return {"constraints": [{"rule": rule, **fields}]}


@pytest.fixture(scope="module")
def learned(make_staff):
    return lowlift.scan(make_staff(4000)).rules


@pytest.fixture
def edited_rules(learned, tmp_path):
    def edit(**fields):
        learned.write(path := tmp_path / "rules.json")
        path.write_text(json.dumps(json.loads(path.read_bytes()) | fields))
        return path

    return edit


def test_rules_of_a_clean_table_catch_what_never_occurred(learned, dirty, make_staff):
    assert {rule.seen for rule in learned.forbidden} == {0}
    assert {len(rule.items) for rule in learned.forbidden} == {2}
    assert lowlift.check(make_staff(4000, seed=1), learned).passed
    found = lowlift.check(dirty, learned).violations
    assert {(10, "P0-00010", "combination"), (30, "P0-00030", "group")} <= set(
        found["row", "key", "kind"].rows()
    )
    assert set(found["row"]) == {10, 30, 2000}


def test_rules_of_a_dirty_table_catch_its_errors(dirty):
    assert lowlift.check(dirty, lowlift.scan(dirty).rules).rows == [10, 30, 2000]


def test_few_held_out_rows_break_the_rules_and_planted_errors_do(adult):
    table = pl.read_csv(adult, infer_schema=False)
    learned, held_out = (
        table[at] for at in np.random.default_rng(0).permutation(48842).reshape(2, -1)
    )
    rules = lowlift.scan(learned).rules
    assert len(lowlift.check(held_out, rules).rows) <= len(held_out) / 1000
    wrong = held_out.filter(relationship="Husband").with_columns(sex=pl.lit("Female"))
    assert len(lowlift.check(wrong, rules).rows) == len(wrong)


def test_exit_status_on_one_row(command, dirty, edited_rules, tmp_path):
    def check(row):
        row.write_csv(tmp_path / "one.csv")
        return command("check", tmp_path / "one.csv", "--rules", edited_rules(), "-o", "-")

    broken, unseen = check(dirty[10]), check(dirty[0].with_columns(shift=pl.lit("noon")))
    assert (broken.status, broken.out.splitlines()[1][:23]) == (1, "2,P0-00010,combination,")
    assert (unseen.status, unseen.notices[-1]) == (0, "0 violations in 0 rows; 1 unseen value.")
    assert (check(dirty[0]).status, check(dirty[0].drop("=tool")).status) == (0, 2)


def test_the_file_holds_no_keys_or_free_text_and_reads_back(learned, tmp_path):
    learned.write(first := tmp_path / "first.json")
    text = first.read_text("utf-8")
    assert not any(word in text for word in ("P0-", "secret", "office 0", "city 0"))
    assert '    {"rule": "dependency", "determinant": "office", "dependent": "city"},\n' in text
    lowlift.Rules.read(first).write(tmp_path / "second.json")
    assert (tmp_path / "second.json").read_text("utf-8") == text


def test_a_person_can_forbid(dirty, edited_rules):
    rules = edited_rules(impossible=[NIGHT_PILOT], constraints=[])
    holders = dirty.with_row_index().filter(**NIGHT_PILOT)["index"].to_list()
    assert lowlift.check(dirty, rules).rows == holders
    found = lowlift.scan(dirty, rules=rules)
    assert set(holders) <= set(found.findings["row"])
    assert found.rules.impossible == [NIGHT_PILOT]


def test_a_person_can_forbid_one_value(dirty, edited_rules):
    rules = edited_rules(impossible=[{"shift": "night"}], constraints=[])
    assert lowlift.check(dirty, rules).rows == (dirty["shift"] == "night").arg_true().to_list()


@pytest.mark.parametrize("word", ["no", "false"])
def test_a_rejected_pattern_is_not_raised_again(command, dirty_file, tmp_path, word):
    findings, rules = tmp_path / "f.csv", tmp_path / "rules.json"
    table = [dirty_file, "--evidence", "combination", "--min-confidence", 1]
    command("scan", *table, "-o", findings)
    findings.write_text(findings.read_text("utf-8").replace(",false,", f",{word},"), "utf-8")
    command("scan", *table, "--decisions", findings, "--save-rules", rules)
    is_rejected = word == "no"  # A finding that nobody touched says false.
    assert len(lowlift.Rules.read(rules).legitimate) == is_rejected
    again = lowlift.scan(dirty_file, rules=rules, evidence=["combination"])
    assert (12 not in again.findings["row"]) == is_rejected


def test_check_passes_over_what_is_legitimate(dirty, learned):
    items = {dirty.columns[1]: "pilot", "=tool": "=1+1"}
    assert lowlift.check(dirty, replace(learned, dependencies=[])).rows == [10, 2000]
    assert lowlift.check(dirty, replace(learned, dependencies=[], legitimate=[items])).passed


def test_clean_leaves_a_row_that_was_rejected_alone(dirty):
    options = {"evidence": ["combination"], "min_confidence": 0, "fix": "all"}
    findings = lowlift.scan(dirty, **options).findings.with_columns(accept=pl.col("row") != 10)
    assert lowlift.clean(dirty, decisions=findings, **options).changes["row"].to_list() == [2000]


def test_rules_that_could_not_be_read_back_are_not_saved(dirty, edited_rules, tmp_path):
    found = lowlift.scan(dirty, rules=edited_rules(impossible=[NIGHT_PILOT]), ignore=["shift"])
    with pytest.raises(lowlift.LowliftError, match="your rules use 'shift'"):
        found.save_rules(tmp_path / "new.json")


def test_the_documented_example_is_a_rules_file(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "reference" / "rules.md").read_text("utf-8")
    (rules := tmp_path / "rules.json").write_text(manual.split("```json")[1].split("```")[0])
    table = pl.DataFrame({"age": [17, 70, 30], "status": ["Retired", "Student", "?"]})
    assert lowlift.check(table.with_columns(zip=10001, city=2), rules).rows == [0, 2]


def test_unticking_a_pattern_rejects_it(dirty):
    options = {"evidence": ["combination"], "min_confidence": 0, "fix": "all"}
    findings = lowlift.scan(dirty, **options).findings.with_columns(accept=False)
    assert lowlift.scan(dirty, decisions=findings, **options).findings.is_empty()
    with pytest.raises(lowlift.LowliftError, match="none of the decisions"):
        lowlift.scan(dirty.reverse(), decisions=findings, **options)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"version": 4}, "format version 4, and this release reads up to 3; upgrade"),
        (constraint("range", column="shift", low=0), "has a range, so give it the role"),
        (constraint("pattern", column="id", masks=["P0-12345"]), "must have 9, A and a"),
        (constraint("relation", kind="sum", columns=["id", "shift"]), "a total and its terms"),
        (constraint("relation", kind="ratio", columns=[]), "kind must be one of"),
        (
            {"steps": [{"column": "city", "do": "sort"}]},
            "'do' in entry 1 of 'steps' must be one of",
        ),
        ({"steps": [{"column": "city", "do": "date", "from": "%Q", "to": "%Y"}]}, "date formats"),
        ({"steps": [{"column": "city", "do": "layout", "from": "99", "to": "9"}]}, "as masks"),
        (
            {"fixes": [{"do": "rename", "column": "town", "from": ["a"], "to": "b"}]},
            "not among its columns",
        ),
        ({"rejected": [{"column": "city"}]}, "needs 'values'"),
        (constraint("sorted"), "'rule' in entry 1 of 'constraints' must be one of forbidden, "),
        (constraint("range", column="id", low=[]), "'low' in entry 1 of 'constraints' must be a"),
        (constraint("range", column="id", low=float("nan")), "NaN is no number"),
        ({"steps": [{"do": "trim", "column": "city", "to": "x"}]}, "unknown field 'to'"),
        ({"version": 2}, "'constraints' needs format version 3"),
        ({"format": "other"}, "no rules file"),
        ({"imposible": []}, "unknown field 'imposible'"),
        ({"columns": None}, "'columns' must be a list"),
        ({"columns": [{"name": "a", "role": "colour"}]}, "the role of 'a'"),
        ({"columns": [{"name": "a", "role": "number", "edges": ["x"]}]}, "edges of 'a'"),
        ({"columns": [{"name": "a", "role": "date", "notation": "."}]}, "no notation"),
        (
            constraint("forbidden", items=[]),
            "'items' in entry 1 of 'constraints' must be an object",
        ),
        ({"impossible": [{}]}, "is empty"),
        ({"impossible": [{"shfit": "late"}]}, "no column 'shfit', which the rules need; the"),
        ({"impossible": [{"shift": 1}]}, "must be text"),
        ({"impossible": [{"remark": "x"}]}, 'give it the role "category"'),
        (constraint("dependency", determinant="city"), "has no 'dependent'"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(refused, dirty_file, edited_rules, fields, cause):
    assert cause in refused("check", dirty_file, "--rules", edited_rules(**fields))


@pytest.mark.parametrize("content", [b"", b'{"format": ', b"\xff\x00\x01", b'{"a": 1, "a": 2}'])
def test_what_is_not_json_is_refused(refused, dirty_file, tmp_path, content):
    (rules := tmp_path / "rules.json").write_bytes(content)
    assert "is damaged" in refused("scan", dirty_file, "--rules", rules)


def test_a_near_miss_is_pointed_out(dirty, edited_rules):
    rules = edited_rules(impossible=[{"shift": "Night"}, {"shift": "noon"}])
    note = "the rules have shift=Night, which no row has; did you mean night?"
    results = (
        lowlift.check(dirty, rules),
        lowlift.scan(dirty, rules=rules),
        lowlift.export(rules, "sql"),
    )
    assert [list(result.notes) for result in results] == [[note]] * 3


@pytest.mark.parametrize(
    ("tolerance", "status"), [("2", 1), ("3", 0), ("0.05%", 1), ("0.1%", 0), ("1.5", 2)]
)
def test_check_takes_a_tolerance(command, dirty_file, edited_rules, tolerance, status):
    assert (
        command("check", dirty_file, "--rules", edited_rules(), "--tolerance", tolerance).status
        == status
    )


def test_check_can_fail_on_unseen_values_and_give_json(command, dirty, edited_rules, tmp_path):
    dirty[0].with_columns(shift=pl.lit("noon")).write_csv(one := tmp_path / "one.csv")
    done = command("check", one, "--rules", edited_rules(), "--fail-on-unseen", "--json")
    result = json.loads(done.out)
    assert (done.status, result["passed"], result["violations"]) == (1, False, [])
    assert result["unseen"] == [{"column": "shift", "value": "noon", "rows": 1}]


def test_rules_are_saved_for_long_texts_that_were_respelled():
    words = [f"{at} years of work with {'tools, and '.join('ab' * 150)}" for at in range(40)]
    table = pl.DataFrame({"job": [*words, words[0] + "  more "], "open": "yes"})
    assert Trim("job") in lowlift.scan(table).rules.lessons
