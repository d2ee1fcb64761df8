"""Each example of docs/extending.md works, given its one line in a list."""

import json
import sqlite3
from contextlib import closing

import polars as pl
import pytest
from manual import blocks

import lowlift
from lowlift.constraints import CONSTRAINTS
from lowlift.detectors import catalogue
from lowlift.domains import DOMAINS
from lowlift.steps import FIXES

DOMAIN, STEP, CONSTRAINT, DETECTOR, DETECTORS_LINE = blocks("docs/extending.md", "python")


@pytest.fixture
def add():
    added = []

    def add(source, line, catalogue_list):
        exec(source, names := {"Detector": catalogue.Detector})
        catalogue_list.insert(0, eval(line, names))
        added.append(catalogue_list)

    yield add
    for one in added:
        del one[0]


def test_a_domain(add, tmp_path):
    add(DOMAIN, "Colours", DOMAINS)
    table = pl.DataFrame({"paint": ["#1E90FF", "#FFD700"] * 40 + ["#ffd700", "#FFD70F"]})
    done = lowlift.clean(table)
    assert done.changes["value", "suggestion"].rows() == [("#ffd700", "#FFD700")]
    done.scan.rules.write(tmp_path / "rules.json")
    assert (
        lowlift.scan(table[:2], rules=tmp_path / "rules.json").columns[0].domain.kind == "colours"
    )


def test_a_step(add, tmp_path):
    add(STEP, "TurnName", FIXES)
    table = pl.DataFrame({"id": ["A1", "A2", "A3"], "pen": ["Lee, Ann", "Bo, Jo", "Ito, Ken"]})
    examples = pl.DataFrame({"row": [0, 1], "id": ["A1", "A2"], "pen": ["Ann Lee", "Jo Bo"]})
    done = lowlift.clean(table, examples=examples)
    assert done.table["pen"][2] == "Ken Ito"
    done.scan.rules.write(tmp_path / "rules.json")
    assert lowlift.clean(table, rules=tmp_path / "rules.json").table.equals(done.table)


def test_a_constraint(add, tmp_path):
    add(CONSTRAINT, "Longest", CONSTRAINTS)
    table, path = pl.DataFrame({"city": ["Oslo", "Rome", "Lisbon"]}), tmp_path / "rules.json"
    lowlift.scan(table).rules.write(path)
    longest = {"rule": "longest", "column": "city", "characters": 5}
    path.write_text(json.dumps(json.loads(path.read_text()) | {"constraints": [longest]}))
    assert lowlift.check(table, rules=path).violations["row"].to_list() == [2]
    assert lowlift.scan(table, rules=path).findings["row"].to_list() == [2]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("create table towns as select 'Oslo' as city union select 'Lisbon'")
        query = lowlift.export(path, to="sql", table="towns")
        (found,) = database.execute(query).fetchall()
    assert "Lisbon" in found


def test_a_detector(add):
    add(DETECTOR, DETECTORS_LINE, catalogue.DETECTORS)
    table = pl.DataFrame({"city": ["Oslo", "Rome"] * 30 + ['"Oslo"', '"Bern"'], "other": "x"})
    done = lowlift.clean(table)
    assert done.changes["suggestion", "reason"].rows()[0][0] == "Oslo"
    assert "stray quotes" in done.changes["reason"].item()
    assert done.review["value", "suggestion"].rows() == [('"Bern"', "Bern")]
