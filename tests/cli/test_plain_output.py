"""What scan and clean print is for someone who does not program."""

import sys

import polars as pl
import pytest
from people import spoiled

from lowlift.phrases import share, shown, shown_apart

WORDS = ["Red", "Old", "Upper", "Lower", "Narrow", "Broad", "Quiet", "Rapid", "Hidden", "Sunken"]
THINGS = ["Harbour", "Meadow", "Forest", "Valley", "Bridge", "Garden", "Tower", "Island"]
NAMES = [f"{one} {thing} {sort}" for one in WORDS for thing in THINGS for sort in ("Inn", "Bakery")]
LONG = "A study of the effects of long winters on the growth of {} in northern lakes, and more"


@pytest.fixture
def printed(command, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")

    def scan(table, *options):
        table.write_csv(path := tmp_path / "table.csv")
        return command("scan", path, *options).out

    return scan


def sized(**columns):
    """A table whose first row, which is row 2 of its file, has an absurd size."""
    sizes = ["9000000", *(str(100 + at * 7 % 90) for at in range(len(NAMES) - 1))]
    return pl.DataFrame({**columns, "size": sizes})


def test_it_opens_with_the_faults_of_each_column_and_their_shares(printed, clean):
    spaces = {row: f"{clean[row, 'city']} " for row in range(60)}
    dirty = spoiled(clean, city=spaces, amount={0: "-81234.50"})
    lines = printed(dirty).splitlines()
    assert lines[0] == "Something looks wrong in 60 of 3,000 rows (2.0%)."
    assert [" ".join(line.split()) for line in lines[3:5]] == [
        "city stray spaces 60 2.0% can fix",
        "amount far from the usual values 1 <0.1% to check",
    ]
    assert any(line.strip().startswith("row 2 (C00000): -81234.50") for line in lines)
    assert max(map(len, lines)) <= 80


def test_roles_and_tau_are_printed_only_on_request(printed, clean):
    plain, verbose = printed(clean[:300]), printed(clean[:300], "--verbose")
    assert plain.startswith("Nothing stands out in the table's 300 rows.")
    assert all(word in verbose and word not in plain for word in ("category", "bins", "tau"))


def test_a_row_with_no_key_is_named_by_its_title_and_not_by_its_sort(printed):
    assert "row 2 (Red Harbour Inn): 9000000" in printed(sized(shop=NAMES))
    assert "row 2: 9000000" in printed(sized(shop=WORDS * 16))


def test_a_person_names_a_row_only_on_the_screen(printed, monkeypatch):
    homes = [f"{at} {name},Springfield" for at, name in enumerate(NAMES)]
    table = sized(surname=NAMES, home=homes)
    assert "row 2: 9000000" in printed(table)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "row 2 (Red Harbour Inn): 9000000" in printed(table)


def test_a_long_text_is_cut_to_the_part_that_differs():
    old, new = shown_apart(LONG.format("algea"), LONG.format("algae"))
    assert "of algea in" in old
    assert "of algae in" in new
    assert "more '" in shown_apart(LONG + " ", LONG)[0]
    assert "al\ufffdae" in shown(LONG.format("al\ufffdae"))
    assert shown_apart("Prvate", "Private") == ("Prvate", "Private")


def test_a_share_is_none_or_all_only_if_it_is():
    shares = [share(part, 10_000) for part in (0, 1, 250, 999, 9_999, 10_000)]
    assert shares == ["0%", "<0.1%", "2.5%", "10%", ">99%", "100%"]
