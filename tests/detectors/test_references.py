"""Reference tables: pairing, suggestions, and the rules that name them."""

import json
import shutil

import polars as pl
import pytest
from databases import TABLE, Sqlite, databases
from people import doubts

import lowlift
from lowlift import LowliftError
from lowlift.constraints import Reference

STATES = pl.DataFrame(
    [(11, "NV", "Nordvale"), (12, "SM", "Südmark"), (13, "OL", "Ostland")],
    ["number", "code", "name"],
    orient="row",
)
TOWNS = pl.DataFrame(
    {
        "name": [
            *("Bärenbrück", "Altenkirchen", "Saint Gallus", "Marlow", "Neustadt", "Grünewalde"),
            *("Falkenhagen", "Rosenthal", "Neustadt", "Marlowe", "Weißenborn", "Lindenau"),
        ],
        "state": [11, 12, 13] * 4,
        "capital": ["yes", "no"] * 6,
    }
)
USED = [
    ("barenbruck", "NV"),
    ("altenkirchen", "SM"),
    ("saint gallus", "OL"),
    ("marlow", "NV"),
    ("neustadt", "SM"),
    ("falkenhagen", "NV"),
    ("lindenau", "OL"),
]


def shops(*odd):
    """The odd rows come first. Each is a zip code, a city and a state."""
    usual = [(f"Z{at % 28:02}", *USED[at % 7]) for at in range(140)]
    return pl.DataFrame([*odd, *usual], ["zip", "city", "region"], orient="row")


def found_in(table, reference=(TOWNS, STATES), **options):
    options.setdefault("evidence", "reference")
    findings = doubts(lowlift.scan(table, reference=reference, **options))
    return findings.sort("row", "column")["row", "column", "suggestion", "confidence"].rows()


def pairs_of(table, reference, **options):
    rules = lowlift.scan(table, reference=reference, evidence=(), **options).rules
    return [one.describe_pairs() for one in rules.limits if isinstance(one, Reference)]


@pytest.fixture
def files(tmp_path):
    (tmp_path / "lists").mkdir()
    TOWNS.write_csv(towns := tmp_path / "lists" / "towns.csv")
    STATES.write_csv(states := tmp_path / "lists" / "states.csv")
    shops(("Z90", "atlantis", "NV"), ("Z91", "lindenau", "NV")).write_csv(tmp_path / "shops.csv")
    return tmp_path / "shops.csv", towns, states


def test_each_clue_gives_its_suggestion_in_the_style_of_the_table():
    cases = {
        ("Z90", "grunewalte", "OL"): ("city", "grunewalde", 0.9),
        ("Z91", "grunewalte", "NV"): ("city", None, 0.6),
        ("Z92", "rosenthal / sm", "SM"): ("city", "rosenthal", 0.9),
        ("Z93", "rosenthal heights", "SM"): ("city", "rosenthal", 0.3),
        ("Z94", "st gallus", "OL"): ("city", "saint gallus", 0.6),
        ("Z95", "sg", "OL"): ("city", "saint gallus", 0.3),
        ("Z01", "ann@example.org", "SM"): ("city", "altenkirchen", 0.6),
        ("Z06", "lindenau", "NV"): ("region", "OL", 0.9),
        ("Z96", "neustadt", "NV"): ("city", None, 0.6),
        ("Z87", "grÃ¼newalde", "OL"): ("city", "grunewalde", 0.9),
        ("Z86", "grunewalte", ""): ("city", "grunewalde", 0.3),
        ("Z97", "old quarter", "NV"): ("city", None, 0.6),
    }
    valid = [("Z98", "BÄREN-BRÜCK", "nv"), ("Z99", "", "NV"), ("Z89", "marlow", "n/a")]
    expected = [(row, *finding) for row, finding in enumerate(cases.values())]
    assert found_in(shops(*cases, *valid, *[("Z88", "lindenau", "OL")] * 9)) == expected


def test_a_value_is_replaced_only_on_request():
    table = shops(("Z90", "grunewalte", "OL"))
    options = {"reference": TOWNS, "evidence": "reference"}
    assert lowlift.clean(table, **options).changes.is_empty()
    assert lowlift.clean(table, fix="replace", **options).table["city"][0] == "grunewalde"


def test_cells_that_repeat_each_other_change_together():
    names = dict(STATES["code", "name"].rows())
    table = shops(("Z06", "lindenau", "NV")).with_columns(land=pl.col("region").replace(names))
    assert found_in(table) == [(0, "land", "Ostland", 0.9), (0, "region", "OL", 0.9)]


def test_a_lone_clue_is_a_hint_if_the_reference_lacks_much():
    unknown = [(f"Z8{at}", f"{letter * 5}by", "NV") for at, letter in enumerate("bcdfg")]
    odd = ("Z90", "lindenau", "NV")
    assert found_in(shops(odd))[0] == (0, "region", "OL", 0.6)
    assert found_in(shops(odd, *unknown))[0] == (0, "region", "OL", 0.3)


def test_a_new_code_is_no_sure_slip_but_a_lost_zero_is():
    codes = pl.DataFrame({"code": [f"{at * 137:05}" for at in range(10, 40)]})
    codes = codes.with_columns(town=pl.format("Town {}", pl.int_range(30)))
    table = pl.concat([codes] * 2)
    table[0, "code"], table[1, "code"] = "1370", "01508"
    assert found_in(table, codes) == [(0, "code", "01370", 0.9), (1, "code", "01507", 0.6)]


def test_a_valid_value_is_never_respelled():
    table = shops(("Z01", "altenkirchn", "SM"))
    assert len(lowlift.clean(table).changes) == 1
    listed = table["city",].unique()
    assert lowlift.scan(table, reference=listed, evidence="spelling").findings.is_empty()
    assert lowlift.clean(table, reference=listed).changes.is_empty()
    spaced = shops(("Z01", "altenkirchen ", "SM"))
    assert lowlift.clean(spaced, reference=listed).table["city"][0] == "altenkirchen"


def test_no_inferred_change_leaves_the_reference():
    table = shops(("Z06", "lindenau", "NV"))
    moved = (
        table["city", "region"]
        .unique()
        .filter(~((pl.col("city") == "lindenau") & (pl.col("region") == "OL")))
    )
    options = {"fix": "all", "evidence": "group", "min_confidence": 0.5}
    assert len(lowlift.clean(table, **options).changes) == 1
    pair = {"city": "city", "region": "region"}
    assert lowlift.clean(table, reference=moved, pair=pair, **options).changes.is_empty()


@pytest.mark.parametrize(
    ("own", "listed"),
    [
        (["yes", "no"], ["yes", "no"]),
        (range(1, 13), range(40)),
        (range(1990, 2020), range(1000, 3000)),
        (range(100, 900, 100), range(100, 2000, 100)),
        ([0.5, 1.25, 2.75], [0.5, 1.25, 2.75]),
        (["AB", "CD", "EA", "BB", "DC"], [a + b for a in "ABCDE" for b in "ABCDE"]),
    ],
)
def test_a_chance_overlap_is_no_pair(own, listed):
    table, reference = pl.DataFrame({"own": list(own) * 3}), pl.DataFrame({"listed": listed})
    with pytest.raises(LowliftError, match=r"no column of the table holds .* give `pair`"):
        lowlift.scan(table, reference=reference)


def test_serial_numbers_are_paired_by_name_and_content():
    orders = pl.DataFrame({"customer": [*range(1, 20)] * 3 + [77]})
    assert found_in(orders, pl.DataFrame({"customer": range(1, 30)})) == [
        (57, "customer", None, 0.6)
    ]


def test_two_short_codes_are_paired_only_beside_another_pair():
    table = shops().filter(pl.col("region") != "OL")
    assert "region with code" in pairs_of(table, [TOWNS, STATES])[0]
    with pytest.raises(LowliftError, match="no column"):
        pairs_of(table, STATES)


def test_two_columns_with_one_partner_are_tested_apart():
    trips = shops().with_columns(to=pl.col("city").shift(1), to_region=pl.col("region").shift(1))
    assert [one.count(" with ") for one in pairs_of(trips, [TOWNS, STATES])] == [2, 2]
    assert found_in(trips) == []


def test_the_user_overrides_the_pairs(files, command, refused):
    table, towns, states = files
    both = ("scan", table, "--reference", towns, "--reference", states)
    linked = "paired city with name of towns; region with code of states, linked by state (--pair)"
    assert any(linked in line for line in command(*both).notices)
    assert pairs_of(table, [towns, states], pair={"city": "", "zip": "towns.name"}) == [
        "zip with name of towns",
        "region with code of states",
    ]
    assert "write towns.name or states.name" in refused(*both, "--pair", "city=name")
    assert "no reference has a column 'nme'" in refused(*both, "--pair", "city=nme")
    assert "the nearest is 'city'" in refused(*both, "--pair", "cty=code")
    assert "COLUMN=OTHER" in refused(*both, "--pair", "city")
    assert "--pair needs a --reference" in refused("scan", table, "--pair", "city=name")


def test_rules_name_the_reference_from_their_own_folder(files, tmp_path, refused):
    table, towns, states = files
    found = lowlift.scan(table, reference=[towns, states], evidence="reference")
    found.save_rules(tmp_path / "rules.json")
    assert "Rosenthal" not in (tmp_path / "rules.json").read_text()
    (moved := tmp_path / "moved").mkdir()
    for name in ("lists", "rules.json"):
        shutil.move(tmp_path / name, moved)
    rules, towns = moved / "rules.json", moved / "lists" / "towns.csv"
    assert lowlift.check(table, rules).rows == [2, 3]
    again = lowlift.scan(table, rules=rules, evidence="reference")
    assert again.findings.equals(found.findings)
    assert again.rules.reference_files == [towns, towns.with_name("states.csv")]
    for arguments in (
        ("check", table, "--rules", rules, "-o"),
        ("clean", table, "--rules", rules, "--overwrite", "-o"),
        ("scan", table, "--reference", towns, "--overwrite", "--save-rules"),
        ("export", rules, "--to", "sql", "-o"),
    ):
        assert "is an input" in refused(*arguments, towns)
    TOWNS.rename({"name": "title"}).write_csv(towns)
    assert "towns has no column 'name'" in refused("check", table, "--rules", rules)
    towns.unlink()
    assert "a reference cannot be used" in refused("scan", table, "--rules", rules)


def test_a_saved_reference_is_the_users_own_until_another_is_given(files, tmp_path):
    table, towns, states = files
    rules = tmp_path / "rules.toml"
    lowlift.scan(table, reference=[towns, states], evidence=()).save_rules(rules)
    with pytest.raises(LowliftError, match="rules of your own"):
        lowlift.scan(table, evidence=()).save_rules(rules)
    assert pairs_of(table, towns, rules=rules) == ["city with name of towns"]


def test_a_dataframe_cannot_be_named(tmp_path):
    found = lowlift.scan(table := shops(("Z90", "atlantis", "NV")), reference=TOWNS, evidence=())
    assert lowlift.check(table, found.rules).rows == [0]
    with pytest.raises(LowliftError, match="cannot name a reference that is a dataframe"):
        found.save_rules(tmp_path / "rules.json")


def test_a_table_of_a_database_is_a_reference(tmp_path):
    (database := Sqlite()).load("towns", TOWNS)
    table = shops(("Z90", "atlantis", "NV"))
    lowlift.scan(table, reference=f"{database.url}#towns", evidence=()).save_rules(
        path := tmp_path / "r.json"
    )
    assert '"sqlite:///../' in path.read_text()
    assert lowlift.check(table, path).rows == [0]


@pytest.mark.parametrize("url", ["ann:se#cret@host/shop", "ann@host/shop?password=secret"])
def test_no_password_is_stored(url):
    reference = Reference(f"postgresql://{url}#towns", {"city": "name"})
    assert reference.for_writing({}).file == "postgresql://ann@host/shop#towns"


def test_sql_gives_the_rows_that_check_gives(files, tmp_path):
    _, towns, states = files
    cities = ["BÄREN-BRÜCK", " weissenborn", "o'neil", "...", "", "Saint\u00a0Gallus", None]
    table = shops(*(("Z90", city, state) for city in cities for state in ("nv", "SM", "", "XX")))
    rules = lowlift.scan(shops(), reference=[towns, states], evidence=()).rules
    rules.write(path := tmp_path / "rules.json")
    document = json.loads(path.read_text())
    document["constraints"] = [one for one in document["constraints"] if one["rule"] == "reference"]
    path.write_text(json.dumps(document))
    rows, query = lowlift.check(table, path).rows, lowlift.export(path, "sql", table=TABLE)
    assert len(rows) == 17
    for database in databases():
        numbered = table.with_row_index().cast({"index": pl.Int64})
        for name, held in {TABLE: numbered, "towns": TOWNS, "states": STATES}.items():
            database.load(name, held)
        assert sorted(row[0] for row in database.rows(query)) == rows
