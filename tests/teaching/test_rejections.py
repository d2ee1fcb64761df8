"""A rejected finding stays rejected, whoever proposes its change next."""

import json
from collections import Counter

import polars as pl
import pytest
from people import doubts, first, reviewed, saved, spoiled

import lowlift
from lowlift.detectors import catalogue
from lowlift.detectors.candidates import Candidates
from lowlift.findings.patterns import Pattern
from lowlift.scoring.verdicts import Verdict

NO = pl.lit("no")
TOWNS = {"Oslo": 40, "Rome": 40, "Lisbon": 40, "Madrid": 40, "Vienna": 40}


def towns(*odd):
    return pl.DataFrame({"town": [*odd, *Counter(TOWNS).elements()], "open": "yes"})


def changes(table, **options):
    findings = doubts(lowlift.scan(table, fix="all", **options))
    return set(findings["value", "suggestion"].rows())


def with_steps(rules, *steps):
    document = json.loads(rules.read_bytes())
    document["fixes"] += steps
    rules.write_text(json.dumps(document))
    return rules


@pytest.fixture
def also_propose(monkeypatch):
    """Adds a detector of groups that is sure of one change in some rows."""

    def add(rows, column, suggestion, columns):
        def propose(table):
            return Candidates.of(
                [Pattern("group", "another group says so", columns)],
                row=rows,
                column=table.dataset.position(column),
                suggestion=suggestion,
                effect="replace",
                pattern=0,
                verdict=Verdict.PLAIN,
            )

        another = catalogue.Detector(propose, ("group",))
        monkeypatch.setattr(catalogue, "DETECTORS", [*catalogue.DETECTORS, another])

    return add


def test_other_evidence_does_not_propose_a_rejected_spelling(clean, tmp_path):
    row = first(clean, role="Husband")[0]
    table = spoiled(clean["sex", "role", "title"][:1000], sex={row: "male"})
    rules = saved(table, reviewed(table, pl.when(row=row).then(NO)), tmp_path)
    assert not changes(table, rules=rules)


def test_a_group_does_not_propose_a_rejected_name_but_may_propose_another(tmp_path, also_propose):
    lands = {"USA": 20, "United States": 50, "Germany": 30, "Austria": 9}
    table = pl.DataFrame({"land": list(Counter(lands).elements()), "other": "x"})
    rules = saved(table, reviewed(table, pl.when(kind="name").then(NO)), tmp_path)
    also_propose([0], "land", "United States", ("other", "land"))
    also_propose([1], "land", "Austria", ("other", "land"))
    assert changes(table, rules=rules) == {("USA", "Austria")}


def test_another_group_does_not_propose_what_a_rejected_one_did(clean, tmp_path, also_propose):
    clean = clean["id", "zip", "city", "work"]
    rows = [first(clean, zip=code)[0] for code in clean["zip"].unique().sort()[:6]]
    table = spoiled(clean, city=dict.fromkeys(rows, clean["city"].max()))
    rules = saved(table, reviewed(table, pl.when(column="city").then(NO)), tmp_path)
    also_propose(rows[:1], "city", clean[rows[0], "city"], ("work", "city"))
    findings = doubts(lowlift.scan(table, rules=rules))
    assert findings.filter(column="city").is_empty()


def test_a_saved_step_does_not_make_a_change_that_the_decisions_reject(tmp_path):
    table = towns("Oslo ", "Rome ")
    lowlift.scan(table).save_rules(earlier := tmp_path / "earlier.json")
    decisions = reviewed(table, pl.when(row=0).then(NO))
    assert changes(table, rules=earlier, decisions=decisions) == {("Rome ", "Rome")}
    rules = saved(table, decisions, tmp_path, rules=earlier)
    assert changes(table, rules=rules) == {("Rome ", "Rome")}


def test_a_step_does_not_make_a_rejected_change_in_a_cell_with_two_findings(tmp_path):
    lands = {"USA ": 2, "Germany ": 2, "USA": 20, "United States": 50, "Germany": 30}
    table = pl.DataFrame({"land": list(Counter(lands).elements()), "other": "x"})
    decisions = reviewed(table, pl.when(value="USA ", kind="spelling").then(NO))
    for taught in ({"decisions": decisions}, {"rules": saved(table, decisions, tmp_path)}):
        assert lowlift.clean(table, **taught).changes["value"].to_list() == ["Germany "] * 2


def test_no_step_is_saved_for_a_rejected_kind(tmp_path):
    table = towns(*(f"{town} " for town in TOWNS), "oslo ")
    rules = saved(table, reviewed(table, pl.when(pl.col("row") < 5).then(NO)), tmp_path)
    assert not changes(towns("Rome "), rules=rules)


def test_a_later_round_does_not_make_a_rejected_change(clean, tmp_path):
    city = clean[0, "city"]
    clean = clean["id", "city"]
    table = spoiled(clean, city={0: city.upper(), 1: clean[1, "city"] + " "})
    rules = saved(table, reviewed(table, pl.when(row=0).then(NO)), tmp_path)
    later = spoiled(clean, city={0: city.upper() + " "})
    assert changes(later, rules=rules) == {(city.upper() + " ", city.upper())}


def test_a_rejected_name_is_not_raised_once_it_is_respelled(tmp_path):
    lands = list(Counter({"USA": 20, "United States": 50, "Germany": 30}).elements())
    table = pl.DataFrame({"land": lands, "other": "x"})
    rules = saved(table, reviewed(table, pl.when(kind="name").then(NO)), tmp_path)
    later = pl.DataFrame({"land": ["USA ", *lands], "other": "x"})
    assert changes(later, rules=rules) == {("USA ", "USA")}
    rules = with_steps(rules, {"do": "rename", "column": "land", "from": ["USA"], "to": "U.S."})
    assert "U.S." not in {new for _, new in changes(later, rules=rules)}


def test_a_person_may_think_again(tmp_path):
    table = towns("Lisbn")
    decisions = reviewed(table, pl.when(row=0).then(NO))
    rules = saved(table, decisions, tmp_path)
    accepted = decisions.with_columns(accept=pl.lit("yes"))
    assert changes(table, rules=rules, decisions=accepted) == {("Lisbn", "Lisbon")}
