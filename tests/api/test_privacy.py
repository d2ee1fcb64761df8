import os
import sqlite3
import stat

import numpy as np
import polars as pl
import pytest
from faker import Faker
from pages import embedded

import lowlift
from lowlift.files.permissions import Readers

GIVEN = ["Anna", "Jonas", "Chloe", "Pedro", "Mei", "Olga", "Ahmed", "Grace", "Lars", "Priya"]
FAMILY = ["Moreau", "Okafor", "Novak", "Silva", "Berg"]


@pytest.fixture(scope="module")
def patients():
    """Fifty people, under headings that give nothing away."""
    random = np.random.default_rng(0)
    names = [f"{given} {family}" for given in GIVEN for family in FAMILY]
    numbers = random.integers(10**8, 9 * 10**8, len(names)).astype(str).tolist()
    days = np.datetime64("1950-01-01") + random.choice(9000, len(names), False).astype("m8[D]")
    return pl.DataFrame(
        {
            "a": numbers,
            "b": names,
            "c": [f"{name.lower().replace(' ', '.')}@example.org" for name in names],
            "d": [f"{one[:3]}-{one[3:5]}-{one[5:]}" for one in numbers],
            "e": days.astype(str),
            "f": [f"+49 171 {one[:7]}" for one in numbers],
            "g": [f"{one[:3]} Mill Road" for one in numbers],
            "diagnosis": random.choice(["Asthma", "Gout", "Migraine"], len(names)),
        }
    )


@pytest.fixture(scope="module")
def visits(patients):
    table = patients[np.random.default_rng(1).integers(len(patients), size=1500)]
    table[0, "b"] = table[0, "b"].upper()
    return table


def leaked(table, text):
    return [name for name in "abcdefg" if any(value in text for value in set(table[name]))]


def test_rules_hold_no_value_that_identifies_a_person(visits, tmp_path):
    lowlift.scan(visits).save_rules(path := tmp_path / "rules.json")
    assert leaked(visits, path.read_text()) == []
    assert "Asthma" in path.read_text()
    assert lowlift.check(visits[1:], path).passed


@pytest.mark.parametrize("name", "abcdfg")
def test_each_sort_of_value_is_known_by_itself(visits, name):
    rules = lowlift.scan(visits.select(name, "diagnosis")).rules
    assert list(rules.values) == ["diagnosis"]


def test_card_numbers_of_several_lengths_are_not_saved():
    fake = Faker()
    fake.seed_instance(0)
    table = pl.DataFrame({"x": [fake.credit_card_number() for _ in range(30)] * 4, "open": "yes"})
    assert not lowlift.scan(table).rules.columns["x"].is_mined


@pytest.mark.parametrize("heading", ["dob", "Date of Birth", "birthDate", "born"])
def test_a_birth_date_is_known_by_its_heading(patients, heading):
    rules = lowlift.scan(patients.select("diagnosis", pl.col("e").alias(heading))).rules
    assert rules.columns[heading].edges == ()


def test_personal_values_are_saved_when_asked_for(visits):
    assert "Anna Berg" in lowlift.scan(visits, bins={"b": 0}).rules.values["b"]


def test_other_proper_names_are_saved():
    cities = ["Paris", "New York", "Florence", "Oslo", "San Diego", "Lima", "Austin", "Cape Town"]
    cities += ["Kyoto", "Bern"]
    table = pl.DataFrame({"city": cities * 30, "month": ["April", "May", "June"] * 100})
    assert list(lowlift.scan(table).rules.values) == ["city", "month"]


def test_a_rejection_singles_out_its_row_by_impersonal_cells(visits, tmp_path):
    table = visits.with_columns(ward=pl.col("diagnosis") + " ward", bed=pl.int_range(1500) % 7)
    table[5, "ward"] = next(one for one in table["ward"] if one != table[5, "ward"])
    table = table.select("c", "ward", "diagnosis", "bed").with_columns(
        c=pl.format("p{}@example.org", pl.int_range(1500))
    )
    table = pl.concat([table, table[:2].with_columns(c=pl.col("c") + ".uk", ward=pl.lit("#REF!"))])
    findings = lowlift.scan(table).findings.filter(row=1500, column="ward")
    assert len(findings)
    found = lowlift.scan(table, decisions=findings.with_columns(accept=pl.lit("no")))
    found.save_rules(path := tmp_path / "rules.json")
    assert '"where"' in path.read_text()
    assert "example.org" not in path.read_text()


def test_a_report_for_sending_on_names_no_person(patients, tmp_path):
    table = pl.concat([patients, patients[:1]])
    table[3, "diagnosis"] += " "
    found = lowlift.scan(table.rename({"e": "born"}))
    assert found.key is None
    assert {"duplicate", "spelling"} <= set(found.findings["kind"])
    found.report(page := tmp_path / "page.html")
    assert leaked(table, embedded(page)) == []


def test_a_report_shows_only_the_suspect_cells_of_people(visits, tmp_path):
    table = visits.clone()
    table[9, "diagnosis"] = "Gout" if table[9, "diagnosis"] == "Asthma" else "Asthma"
    found = lowlift.scan(table)
    assert {(0, "b"), (9, "diagnosis")} <= set(found.findings.select("row", "column").rows())
    found.report(page := tmp_path / "page.html")
    assert leaked(table.filter(pl.col("a") != table[0, "a"]), embedded(page)) == []


def test_long_serial_numbers_are_still_the_key(patients):
    assert lowlift.scan(patients.with_columns(a=pl.int_range(50) * 7 + 500_000_000)).key == "a"


def test_a_personal_primary_key_stays_out_of_the_report(patients, tmp_path):
    rows = patients.select("a", "diagnosis").rows()
    rows[3] = rows[3][0], "Gout "
    with sqlite3.connect(tmp_path / "a.db") as database:
        database.execute("CREATE TABLE t (a TEXT PRIMARY KEY, diagnosis)")
        database.executemany("INSERT INTO t VALUES (?, ?)", rows)
    database.close()
    found, page = lowlift.scan(f"sqlite:///{tmp_path}/a.db", table="t"), tmp_path / "page.html"
    found.report(page)
    assert leaked(patients, embedded(page)) == []
    found.report(page, show=["a"])
    assert leaked(patients, embedded(page)) == ["a"]


def modes(folder):
    return {stat.S_IMODE(path.stat().st_mode) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def out(tmp_path):
    before = os.umask(0o022)
    (folder := tmp_path / "out").mkdir()
    yield folder
    os.umask(before)


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o644])
def test_outputs_are_as_private_as_the_input(command, dirty_file, out, mode):
    dirty_file.chmod(mode)
    (out / "clean.csv").touch()
    rules = out / "rules.json"
    for arguments in [
        ["clean", "-o", out / "clean.csv", "--changes", out / "log.csv", "--save-rules", rules],
        ["scan", "-o", out / "findings.xlsx", "--report", out / "page.html"],
        ["sample", "-o", out / "examples.csv"],
        ["check", "--rules", rules, "-o", out / "violations.csv"],
        ["apply", out / "log.csv", "-o", out / "applied.parquet"],
    ]:
        assert command(arguments[0], dirty_file, *arguments[1:]).status < 2
    command("export", rules, "--to", "sql", "-o", out / "query.sql")
    lowlift.scan(dirty_file).rules.write(out / "again.json")
    assert (len(list(out.iterdir())), modes(out)) == (10, {mode})


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_one_private_part_makes_the_new_folder_private(dirty, tmp_path, out):
    (parts := tmp_path / "parts").mkdir()
    for name, mode in [("a", 0o644), ("b", 0o600)]:
        dirty.write_parquet(parts / name)
        (parts / name).chmod(mode)
    lowlift.clean(parts).write(out / "new")
    assert modes(out) == {0o600}


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_another_group_gains_nothing(out):
    (path := out / "file").touch()
    Readers(frozenset([path.stat().st_gid + 1])).restrict(path)
    assert modes(out) == {0o600}
