"""A table is analysed once, and can then be decided about any number of times."""

import polars as pl
import pytest
from people import doubts, spoiled

import lowlift
from lowlift.detectors import catalogue
from lowlift.detectors.candidates import Candidates
from lowlift.findings.rejections import Rejection
from lowlift.scanning.deciding import decide
from lowlift.scanning.guidance import Guidance
from lowlift.scanning.stages import Scored
from lowlift.steps import Layout, ReformatDates, ReformatNumbers, Rename, Trim


@pytest.fixture(scope="module")
def messy(clean):
    table = spoiled(
        clean,
        city={7: clean[8, "city"], 30: clean[30, "city"] + " "},
        work={9: "Prvate"},
        country={11: "FR", 12: "FR", 13: "france"},
        amount={5: "12,50"},
        joined={14: "5 March 2014"},
    )
    return pl.concat([table, table[20]])


@pytest.fixture(scope="module")
def found(messy):
    return lowlift.scan(messy)


def test_a_scan_with_decisions_runs_each_detector_as_often_as_one_without(
    messy, found, monkeypatch
):
    calls = []
    counting = catalogue.Detector(lambda _: calls.append(1) or Candidates.none(), ("junk",))
    monkeypatch.setattr(catalogue, "DETECTORS", [*catalogue.DETECTORS, counting])
    lowlift.scan(messy, decisions=found.findings.with_columns(accept=pl.lit("yes")))
    assert len(calls) == 1


def test_nothing_is_mined_until_something_asks_for_it(messy, found):
    stages = []
    idle = lowlift.scan(messy, evidence=(), progress=lambda stage, *_: stages.append(stage))
    assert not any("Mining" in stage for stage in stages)
    assert (idle.tau, idle.max_size) == (found.tau, found.max_size)
    assert any("Mining" in stage for stage in stages)


def test_deciding_leaves_the_analysis_as_it_was(found):
    analysis = found._detection.analysis
    guidance = Guidance(
        steps=[Rename("work", ("Private",), "Business")],
        rejections=[Rejection("city", kind="group")],
    )
    guided = decide(analysis, guidance).cells
    assert guided.filter(row=9)["suggestion"].to_list() == ["Business"]  # after its respelling
    assert guided.filter(row=7, kind="group").is_empty()
    assert decide(analysis).cells.equals(found._detection.cells)
    assert decide(analysis, guidance).cells.equals(guided)


def test_a_step_also_rewrites_what_other_findings_suggest(found, clean):
    guidance = Guidance(steps=[Rename("city", (clean[7, "city"],), "Newtown")])
    cells = decide(found._detection.analysis, guidance).cells
    assert cells.filter(row=7, kind="group")["suggestion"].to_list() == ["Newtown"]


def test_a_step_also_fits_a_text_as_the_person_saw_it(found):
    guidance = Guidance(steps=[Rename("work", ("Prvate",), "Privateer")])
    cells = decide(found._detection.analysis, guidance).cells
    assert cells.filter("accept", value="Prvate")["suggestion"].to_list() == ["Privateer"]


def test_a_finding_is_a_cell_a_row_or_a_cluster(found):
    scopes = dict(found.findings["kind", "scope"].rows())
    assert (scopes["spelling"], scopes["duplicate"], scopes["name"]) == ("cell", "row", "cluster")
    (cluster,) = (one for one in found.patterns.values() if one.scope == "cluster")
    assert cluster.steps == (Rename("country", ("FR",), "France"),)


def test_a_finding_about_a_row_does_not_compete_with_its_cells(clean):
    table = spoiled(clean, id={20: "oops"})
    findings = doubts(lowlift.scan(pl.concat([table, table[20]]))).filter(row=len(clean))
    assert {"row", "cell"} == set(findings["scope"])


def test_detectors_yield_the_steps_that_are_saved(found):
    assert set(found.rules.lessons) == {
        Trim("city"),
        Rename("country", ("france",), "France"),
        Rename("work", ("Prvate",), "Private"),
        ReformatNumbers("amount", "1234,5", "1234.5"),
        ReformatDates("joined", "%d %B %Y", "%Y-%m-%d"),
    }


def test_codes_yield_a_layout():
    codes = [f"AB-{at:04}" for at in range(200)]
    zips = [f"{at * 37:05}" for at in range(100, 300)]
    table = pl.DataFrame({"code": [*codes, "AB9999"], "zip": [*zips, "4321"]})
    steps = {Layout("code", "AA9999", "AA-9999"), Layout("zip", "9999", "09999")}
    assert set(lowlift.scan(table).rules.lessons) == steps


def test_no_step_is_saved_that_would_touch_a_right_value():
    levels = [f"{' ' * 4 * (at % 3)}part {chr(97 + at % 24) * 4}" for at in range(78)]
    table = pl.DataFrame({"item": [*levels * 3, levels[0] + " "], "open": "yes"})
    found = lowlift.scan(table)
    assert found.findings.filter("accept")["suggestion"].to_list() == [levels[0]]
    assert Trim("item") not in found.rules.lessons


def test_a_stage_refuses_cells_of_the_wrong_types():
    with pytest.raises(TypeError, match="Scored cannot hold"):
        Scored([], Scored.none().cells.cast({"confidence": pl.String}))
