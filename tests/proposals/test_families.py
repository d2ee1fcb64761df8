"""Each family of proposals, beside a look-alike for which nothing may be proposed."""

from itertools import combinations
from operator import mul

import numpy as np
import polars as pl
import pytest

from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.settings import Settings
from lowlift.proposals import bench
from lowlift.proposals.catalogue import MOST_PROPOSALS, propose
from lowlift.runtime.resources import Resources
from lowlift.steps import DropDuplicates, SetMissing
from lowlift.steps.recipe import Recipe, finish
from lowlift.table import Table
from lowlift.table.dataset import Dataset
from lowlift.table.draft import Draft

ROWS = range(60)
CITIES = [
    "Boston",
    "Austin",
    "Denver",
    "Miami",
    "Reno",
    "Dallas",
    "Salem",
    "Tampa",
    "Omaha",
    "Waco",
]
STATES = ["MA", "TX", "CO", "FL", "NV", "TX", "OR", "FL", "NE", "TX"]
GIVEN = ["John", "Mary", "Peter", "Susan", "David", "Laura", "James", "Anna", "Mark", "Ruth"]
FAMILY = ["Smith", "Jones", "Brown", "Miller", "Davis", "Wilson"]
PEOPLE = [f"{given} {family}" for family in FAMILY for given in GIVEN]
AMOUNTS = [f"{100 + row * 37 % 61}.5" for row in ROWS]


def profiled(columns, **settings):
    frame = pl.DataFrame(columns, strict=False).cast(pl.String)
    dataset = Dataset.from_table(Table.from_text(frame))
    return ProfiledTable.of(dataset, Settings(**settings), Resources(1, None, None))


def proposed(columns, **settings):
    return propose(bench.Bench(profiled(columns, **settings)))


def cycled(values):
    return [values[row % len(values)] for row in ROWS]


@pytest.mark.parametrize(
    ("name", "cells", "words"),
    [
        ("Unnamed: 0", list(ROWS), "only numbers the rows"),
        ("notes", [""] * 60, "which is empty"),
        ("city", [*CITIES * 5, *["NULL"] * 10], "marker NULL in city: 10 cells"),
        ("city", [*CITIES * 5, *["-1"] * 10], "placeholder -1 in city: 10 cells"),
        ("ram", cycled(["8GB", "4GB", "16GB"]), "60 cells, such as 8GB -> 8 and 4GB -> 4"),
        ("age", cycled(["25", "thirty", "41", "52"]), "15 cells, such as thirty -> 30"),
        ("day", [f"3/{row % 28 + 1}/2023" for row in ROWS], "3/1/2023 -> 2023-03-01"),
        ("at", cycled([", ".join(one) for one in zip(CITIES, STATES, strict=True)]), "city, state"),
        ("name", PEOPLE, "into first_name, last_name: 60 cells"),
        ("pay", [f"${row + 50}K-${row + 90}K (est.)" for row in ROWS], "-> 50000 | 90000"),
        ("screen", [f"HD {row + 900}x600" for row in ROWS], "screen_width, screen_height"),
        ("at", [f"4{row % 9}.1234, -7.{row}001" for row in ROWS], "latitude, longitude"),
        ("city", [*cycled(CITIES)[:57], *["Boston, MA"] * 3], "Boston, MA -> Boston"),
        ("city", [*cycled(CITIES)[:57], *["???Reno"] * 3], "???Reno -> Reno"),
        ("firm", [f"{one} and Sons\n3.5" for one in PEOPLE], "a line below"),
        ("by", [*map(str.upper, PEOPLE[:25]), *PEOPLE[25:]], "in title case: 25 cells"),
        ("by", [f"Writtenby:{one}" for one in CITIES] * 6, "Writtenby:Boston -> Boston"),
        ("page", [f"{one} - Wikipedia" for one in CITIES] * 6, "- Wikipedia after each"),
        ("stars", [f"{row % 5}.5 out of 5 stars{row} ratings" for row in ROWS], "-> 1.5 | 1"),
        ("part", [f"Season {row // 9} Episode {row % 9}" for row in ROWS], "part_episode"),
        ("time", [f"{row % 9 + 1} hrs and {row} mins" for row in ROWS], "0 mins -> 60"),
        ("sold", cycled(["10,000+", "500+", "1,000+"]), "without the +: 60 cells"),
        ("gross", cycled(["$1,200[4]", "$950", "$2,000[a][b]", "$75"]), "$1,200[4] -> 1200"),
        ("price", cycled(["0", "0", "$4.99", "0", "$1.50"]), "$4.99 -> 4.99"),
        ("count", [*range(57), *["ERROR"] * 3], "word ERROR in count: 3 cells"),
        ("issued", [*range(1800, 1857), "1879 [1878]", "[1880?]", "1881, 82"], "[1878] -> 1879"),
        ("at", [f"{row} Elm St, {CITIES[row % 10]}" for row in ROWS], "into street, city"),
        ("unit\nprice ", cycled(CITIES), "line breaks from the columns' names"),
    ],
)
def test_a_column_gets_its_step(name, cells, words):
    (only,) = proposed({name: cells, "amount": AMOUNTS})
    assert words in only.reason


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("customer_id", list(ROWS)),
        ("year", [1950 + row for row in ROWS]),
        ("language", cycled(["eng", "fra", "nan", "deu"])),
        ("change", [row - 30 for row in ROWS][::-1]),
        ("seat", cycled(["12A", "14C", "3B"])),
        ("day", [f"2023-03-{row % 28 + 1:02}" for row in ROWS]),
        ("ages", cycled([f"{low}-{low + 9}" for low in range(10, 90, 10)])),
        ("score", [f"{row % 5}-{row % 7}" for row in ROWS]),
        ("colours", cycled([f"red, {one}" for one in ("blue", "green", "pink")])),
        ("countries", [*cycled(["France", "Spain", "Peru"])[:57], *["France, Spain"] * 3]),
        ("firm", cycled(["IBM", "NASA", "BBC", *PEOPLE[:12]])),
        ("term", [f"GO:00{row}" for row in ROWS]),
        ("ages", [f"{row} to {row + 4} years" for row in range(0, 300, 5)]),
        ("cell", [f"{row}[{row % 7}]" for row in ROWS]),
        ("rooms", cycled(["1", "2", "3", "4", "5+"])),
        ("fee", [*range(57), *["Free"] * 3]),
        ("grade", [*cycled(range(1, 9))[:57], *["KG"] * 3]),
        ("season", [*range(1900, 1950), *(f"19{row}/{row + 1}" for row in range(50, 60))]),
        ("decade", [f"1{row + 30}0s" for row in ROWS]),
        ("at", [f"{row} Elm St, Flat {row}" for row in ROWS]),
        ("title", [*PEOPLE[:57], *["Madame de ***"] * 3]),
    ],
)
def test_a_look_alike_gets_none(name, cells):
    assert not proposed({name: cells, "amount": AMOUNTS})


def members():
    emails = [f"{one.replace(' ', '.')}@example.org" for one in PEOPLE]
    return pl.DataFrame({"email": emails, "by": PEOPLE, "amount": AMOUNTS, "fee": AMOUNTS[::-1]})


def test_copies_are_found_apart_from_a_counter():
    table = pl.concat([members(), members()[:1]]).with_row_index()
    assert "apart from index: 1 row" in proposed(table)[0].reason


def test_copies_are_found_apart_from_a_unique_id():
    table = members().with_columns(tax=pl.col("fee") + "1", due=pl.col("fee") + "2").drop("email")
    table = pl.concat([table, table[:1]]).with_columns(
        pl.col("by").alias("to"), pl.col("amount").alias("paid") + "3"
    )
    ids = pl.Series("sale_id", [f"S{row * 7919 % 9973:04}" for row in range(61)])
    assert proposed(table.insert_column(0, ids))[0].steps[0].ignore == ("sale_id",)
    assert not proposed({"sale_id": ids[:60], "city": cycled(CITIES), "size": cycled("SML")})


def test_a_word_among_numbers_is_emptied_elsewhere_unless_it_is_usual_there():
    sizes = [*(f"{row + 1}.5M" for row in range(44)), "14k", "Misplaced", *["Varies"] * 14]
    columns = {"size": sizes, "city": [*cycled(CITIES)[:57], *["Varies"] * 3]}
    words, numbers = proposed(columns | {"plan": cycled(["Varies", "Fixed"])})
    assert words.steps == (SetMissing(("size", "city"), "Varies"),)
    assert "45 cells, such as 1.5M -> 1500000" in numbers.reason


@pytest.mark.parametrize("gap", ["", "ERROR"])
def test_a_product_gives_missing_and_wrong_cells(gap):
    counts, prices = [row % 7 + 2 for row in range(200)], [row % 11 + 3 for row in range(200)]
    right = {
        "count": counts,
        "unit price": prices,
        "total": list(map(mul, counts, prices, strict=True)),
    }
    right = {name: list(map(str, cells)) for name, cells in right.items()}
    columns = {name: list(cells) for name, cells in right.items()}
    columns["total"][:3], columns["count"][3] = [gap, gap, "1"], gap
    table = profiled(columns | {"buyer": [f"B{row}x" for row in range(200)]})
    steps = [step for one in propose(bench.Bench(table)) for step in one.steps]
    draft = finish(Draft.of(table.dataset), Recipe(steps)).draft
    assert {name: draft.cells(name).text().to_list() for name in right} == right


@pytest.mark.parametrize(
    ("cells", "pattern"),
    [
        ([f"${row + 50}K-${row + 90}K (est.)" for row in ROWS], r"(\S+)-(\S+)"),
        ([f"HD {row + 900}x600" for row in ROWS], r"([\d.,]+)x([\d.,]+)"),
        ([f"${row + 50}K-${row + 90}K(est.)" for row in ROWS], r"(\$\d+K)-(\$\d+K)"),
    ],
)
def test_patterns_are_short(cells, pattern):
    assert proposed({"text": cells, "amount": AMOUNTS})[0].steps[0].pattern == pattern


def test_a_column_of_one_value_goes_unless_it_names_the_delivery():
    alike = {"kind": "book", "month": "2024-03", "shop_id": "7", "source": "shop"}
    columns = {name: [value] * 60 for name, value in alike.items()}
    (only,) = proposed(columns | {"city": cycled(CITIES), "amount": AMOUNTS})
    assert only.steps[0].columns == ("kind", "source")


def test_names_that_would_become_equal_stay():
    assert not proposed({"city": cycled(CITIES), "city ": AMOUNTS})


def test_repeats_that_chance_explains_stay():
    assert not proposed({"sex": cycled(["f", "m"]), "city": cycled(CITIES[:3])})


def lives(height):
    """Each row's age and days follow from its two dates."""
    random = np.random.default_rng(0)
    births, days = random.integers(0, 300, height), random.integers(9000, 9300, height)
    first = np.datetime64("1950-01-01")
    return pl.DataFrame(
        {
            "birth": first + births,
            "death": first + births + days,
            "days": days,
            "weeks": days // 7,
            "sex": random.choice(["f", "m"], height),
            "married": random.choice(["yes", "no"], height),
        }
    )


def dropped_repeats(table):
    return [one for one in proposed(table) if isinstance(one.steps[0], DropDuplicates)]


def test_chance_repeats_stay_where_columns_follow_from_others():
    table = lives(4000)
    assert table.is_duplicated().sum() > 20
    assert not dropped_repeats(table)


def test_copies_go_where_columns_follow_from_others():
    table = lives(500).unique(maintain_order=True)
    retyped = table[:9].with_columns(pl.col("married").replace({"yes": "no", "no": "yes"}))
    assert dropped_repeats(pl.concat([table, table[:9], retyped]))


def test_copies_go_where_near_misses_are_planned():
    table = lives(300)
    kinds = table["sex", "married"].unique(maintain_order=True)
    table = table.drop(kinds.columns).unique(maintain_order=True).join(kinds, how="cross")
    assert dropped_repeats(pl.concat([table, table[:9]]))


def test_a_repeated_address_counts_only_in_rows_that_are_alike():
    again = members()[:1].with_columns(fee=pl.lit("99.5"))
    (only,) = proposed(pl.concat([members(), again]))
    assert only.steps[0].by == ("email",)
    other = again.with_columns(by=pl.lit("Ida Moss"), amount=pl.lit("98.5"))
    assert not proposed(pl.concat([members(), other]))


def test_empty_and_stray_rows():
    columns = {"city": [*cycled(CITIES), "", "city"], "amount": [*AMOUNTS, "", "amount"]}
    found = [(one.steps[0].action, one.row) for one in proposed(columns)]
    assert found == [("drop stray", 61), ("drop empty", 60)]


def test_fills():
    heads = [CITIES[row // 6] * (row % 6 == 0) for row in ROWS]
    assert "from above: 50 cells" in proposed({"city": heads, "amount": AMOUNTS})[0].reason
    firms = {"firm": [f"F{row % 20}x" for row in ROWS], "amount": AMOUNTS}
    assert (
        "same firm: 2 cells" in proposed(firms | {"city": [*cycled(CITIES)[:58], "", ""]})[0].reason
    )
    assert not proposed(firms | {"city": [*cycled(CITIES[:7])[:58], "", ""]})


def test_a_placeholder_of_one_column_is_spared_in_another():
    changes = [*(row - 30 for row in ROWS[:59]), -9999]
    table = profiled({"city": [*cycled(CITIES)[:59], "-1"], "change": changes})
    (only,) = propose(bench.Bench(table))
    assert "2 cells" in only.reason
    assert "-1" in finish(Draft.of(table.dataset), Recipe(only.steps)).draft.cells("change").text()


def test_protected_and_ignored_columns_stay():
    columns = {"index": list(ROWS), "ram": cycled(["8GB", "4GB", "16GB"]), "amount": AMOUNTS}
    assert not proposed(columns, protect=["ram"], ignore=["index"])


def test_people_are_not_quoted():
    (only,) = proposed({"name": PEOPLE, "amount": AMOUNTS})
    assert "John" not in only.reason + only.value


def test_any_subset_can_be_made():
    table = pl.concat([members(), members()[:1]]).with_row_index()
    table = profiled(
        table.with_columns(ram=pl.Series([*cycled(["8GB", "4GB", "2GB", "?"]), "8GB"]))
    )
    proposals = propose(bench.Bench(table))
    assert len(proposals) == 4
    for some in (*combinations(proposals, 2), proposals):
        done = finish(Draft.of(table.dataset), Recipe([one for own in some for one in own.steps]))
        assert not any(one.is_idle for one in done.done)


def test_a_wide_table_gets_a_dozen():
    columns = {f"size {at}": [f"{row + at}x600" for row in ROWS] for at in range(1, 15)}
    found = proposed(columns | {"index": list(ROWS)})
    assert len(found) == MOST_PROPOSALS
    assert found[-1].steps[0].action == "drop columns"


def test_a_sample_gives_rough_counts_but_misses_no_marker(monkeypatch):
    monkeypatch.setattr(bench, "TRIED_ROWS", 10)
    columns = {"ram": cycled(["8GB", "4GB", "16GB"]), "amount": [*AMOUNTS[:59], "NULL"]}
    marker, unit = proposed(columns)
    assert (marker.row, "1 cell," in marker.reason) == (59, True)
    assert "about 60 cells" in unit.reason
