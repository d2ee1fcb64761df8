"""A taught or saved step changes what it can read in one way, and lists the rest."""

from datetime import date, timedelta

import polars as pl
import pytest

import lowlift
from lowlift.rules import Rules
from lowlift.steps import DropEnd, Keep, ReformatDates, ReformatNumbers

DAY_FIRST = ReformatDates("cell", "%d/%m/%Y", "%Y-%m-%d")
DECIMAL_COMMA = ReformatNumbers("cell", "1234,5", "1234.5")
ISO_DAYS = [str(date(2024, 1, 1) + timedelta(3 * at)) for at in range(60)]


def table_of(texts):
    return pl.DataFrame({"id": [f"R{at:03}" for at in range(len(texts))], "cell": texts})


def with_steps(texts, *steps):
    return lowlift.clean(table_of(texts), rules=Rules({}, lessons=steps))


def with_examples(texts, corrections):
    examples = pl.DataFrame({"row": corrections.keys(), "cell": corrections.values()})
    return lowlift.clean(table_of(texts), examples=examples)


def cells(result):
    return result.table["cell"].to_list()


def listed(result):
    return dict(result.review["value", "suggestion"].rows())


def test_a_saved_decimal_comma_does_not_divide_next_months_thousands():
    earlier = [f"{at * 41.37:.2f}" for at in range(5, 65)] + ["12,50", "99,95", "7,25"]
    rules = lowlift.scan(table_of(earlier)).rules
    assert DECIMAL_COMMA in rules.lessons
    texts = ["1,250", "2,400.50", "12,000", "845.10", "1,999.00"]
    result = lowlift.clean(table_of(texts), rules=rules)
    assert cells(result) == ["1,250", "2400.50", "12,000", "845.10", "1999.00"]
    assert listed(result) == {"1,250": "1250", "12,000": "12000"}


@pytest.mark.parametrize("others", [[], ["12,50", "845.10"]])
def test_a_number_that_reads_in_two_ways_is_listed_unless_the_file_settles_it(others):
    result = with_steps(["1,250", *others], DECIMAL_COMMA)
    assert cells(result)[0] == "1,250"
    assert "1,250" in listed(result)


def test_a_decimal_comma_that_the_file_shows_holds_for_all_its_numbers():
    assert cells(with_steps(["1,250", "12,50"], DECIMAL_COMMA)) == ["1.250", "12.50"]


def test_thousands_are_not_joined_in_a_file_with_decimal_commas():
    step = ReformatNumbers("cell", "1,234.5", "1234.5")
    assert cells(with_steps(["1,250", "3,400"], step)) == ["1250", "3400"]
    assert cells(with_steps(["1,250", "3,4", "12,75"], step)) == ["1,250", "3,4", "12,75"]


def test_examples_show_that_a_full_stop_divides_thousands():
    result = with_examples(["1.251", "12.405", "980", "3.100"], {0: "1251"})
    assert cells(result) == ["1251", "12405", "980", "3100"]


def test_a_taught_decimal_mark_keeps_the_columns_grouping():
    grouped = [f"{at * 411.37:,.2f}" for at in range(5, 45)]
    result = with_examples(["12,50", "7,25", *grouped], {0: "12.50"})
    assert cells(result) == ["12.50", "7.25", *grouped]


@pytest.mark.parametrize(
    ("step", "olds", "news"),
    [
        (
            ReformatNumbers("cell", "1.234,5", "1,234.5"),
            ["1.250", "1,250", "3,750", "2.400,5"],
            ["1,250", "1.250", "3.750", "2,400.5"],
        ),
        (
            ReformatDates("cell", "%d/%m/%Y", "%m/%d/%Y"),
            ["03/04/2024", "04/03/2024", "05/06/2024", "25/04/2024"],
            ["04/03/2024", "03/04/2024", "06/05/2024", "04/25/2024"],
        ),
        (DropEnd("cell", "\n9"), ["Studio\n54\n3", "Acme\n4"], ["Studio\n54", "Acme"]),
    ],
)
def test_no_cell_is_converted_twice(step, olds, news):
    result = with_steps(olds, step)
    assert (cells(result), listed(result)) == (news, {})


@pytest.mark.parametrize("other", ["03/25/2024", "03-25-2024", "3/25/24 10:30"])
def test_a_day_first_step_lists_dates_in_a_file_that_is_month_first(other):
    result = with_steps(["03/04/2024", other, *ISO_DAYS], DAY_FIRST)
    assert cells(result)[0] == "03/04/2024"
    assert listed(result)["03/04/2024"] == "2024-03-04"


@pytest.mark.parametrize("others", [[], ["25/03/2024"], ["25/03/2024", "03-25-2024"]])
def test_a_day_first_step_holds_where_nothing_contradicts_it(others):
    assert cells(with_steps(["03/04/2024", *others], DAY_FIRST))[0] == "2024-04-03"


def test_dates_that_are_already_in_the_new_order_are_not_listed():
    step = ReformatDates("cell", "%d/%m/%Y", "%m/%d/%Y")
    result = with_steps(["03/04/2024", "03/25/2024", "03/26/2024", "27/03/2024"], step)
    assert cells(result) == ["03/04/2024", "03/25/2024", "03/26/2024", "03/27/2024"]
    assert listed(result) == {}


def test_a_date_that_two_steps_read_differently_is_listed():
    result = with_steps(["03/04/2024"], DAY_FIRST, ReformatDates("cell", "%m/%d/%Y", "%Y-%m-%d"))
    assert (cells(result), list(listed(result))) == (["03/04/2024"], ["03/04/2024"])


@pytest.mark.parametrize(
    ("years", "shown"),
    [(range(1950, 2009), 2005), (range(1950, 2009), 1955), (range(1931, 1966), 1955)],
)
def test_short_years_get_the_most_compact_span_around_the_example(years, shown, tmp_path):
    olds = [f"25/03/{year % 100:02}" for year in years]
    result = with_examples(olds, {years.index(shown): f"{shown}-03-25"})
    assert cells(result) == [f"{year}-03-25" for year in years]
    result.scan.save_rules(rules := tmp_path / "rules.json")
    assert cells(lowlift.clean(table_of(olds), rules=rules)) == cells(result)


def test_short_years_get_the_century_of_the_columns_other_dates():
    step = ReformatDates("cell", "%d/%m/%y", "%Y-%m-%d")
    assert cells(with_steps(["25/03/12", "1908-01-02", "1921-05-06"], step))[0] == "1912-03-25"


@pytest.mark.parametrize("ahead", [3, 28])
def test_a_short_year_that_would_lie_far_in_the_future_is_listed(ahead):
    now = date.today().year
    years = range(now - 26, now - 14)
    olds = [f"25/03/{year % 100:02}" for year in (*years, now + ahead)]
    result = with_examples(olds, {4: f"{years[4]}-03-25"})
    assert cells(result) == [*(f"{year}-03-25" for year in years), olds[-1]]
    assert list(listed(result)) == olds[-1:]


def test_an_example_does_not_settle_short_years_that_span_over_a_century():
    olds = [f"25-Mar-{year % 100:02}" for year in range(1901, 2019)]
    result = with_examples([*olds, "1905", "Reported 1902"], {116: "2017-03-25", 117: "2018-03-25"})
    assert cells(result)[:16] == olds[:16]
    assert set(olds[:16]) <= set(listed(result))


def test_one_early_date_does_not_pull_recent_short_years_back():
    step = ReformatDates("cell", "%d/%m/%y", "%Y-%m-%d", (2006,))
    texts = pl.Series(["25/03/07", "25/03/64", "1897-11-30"])
    assert step.rewritten(texts).to_list() == [None, "1964-03-25", None]


def test_a_leap_day_is_not_moved_to_a_century_that_lacks_it():
    step = ReformatDates("cell", "%d/%m/%y", "%Y-%m-%d", (1901,))
    assert step.rewritten(pl.Series(["29/02/00", "28/02/00"])).to_list() == [None, "1900-02-28"]


@pytest.mark.parametrize(
    ("unit", "old", "new"),
    [
        ("$", "-$250.25", "-250.25"),
        ("$", "$-20.55", "-20.55"),
        ("$", "($75.15)", "-75.15"),
        ("$", "-$1,250.25", "-1,250.25"),
        ("mg", "\N{MINUS SIGN}5 mg", "-5"),
        ("oz", "12 OZ.", "12"),
        ("dec9", "12 Dec 1", "12"),
        ("inv-", "INV-123", "123"),
    ],
)
def test_a_kept_number_keeps_its_sign(unit, old, new):
    assert cells(with_steps([old], Keep("cell", "number", (unit,)))) == [new]


@pytest.mark.parametrize(
    ("old", "suggestion"),
    [
        ("5 mg/kg", "5"),
        ("20 mg not given", "20"),
        ("(5 mg)", "5"),
        ("US $30.15", "30.15"),
        ("5 mg x 3", None),
        ("5-10 mg", None),
        ("1 500 mg", None),
        ("<$5.25", None),
        ("$1.5 M", None),
        ("\N{EN DASH} 5 mg", None),
    ],
)
def test_only_the_whole_unit_that_was_shown_is_dropped(old, suggestion):
    result = with_steps(["818 mg", old], Keep("cell", "number", ("$", "mg")))
    assert (cells(result), listed(result)) == (["818", old], {old: suggestion})


def test_one_example_drops_a_currency_and_the_grouping():
    result = with_examples(["$1,250.50", "-$12,400.25", "$7.25"], {0: "1250.50"})
    assert cells(result) == ["1250.50", "-12400.25", "7.25"]


@pytest.mark.parametrize("rows", [30, 8])
def test_one_example_between_two_real_values_corrects_only_its_row(rows):
    olds = ["Hypotension"] * rows + ["Hypertension", "Asthma"] * 30
    assert cells(with_examples(olds, {0: "Hypertension"})) == ["Hypertension", *olds[1:]]


@pytest.mark.parametrize("usual", [["25", "40", "35"], ["25", "30", "35"]])
def test_a_number_word_is_learned_from_examples_that_agree(usual):
    result = with_examples(["thirty"] * 30 + usual * 30, dict.fromkeys(range(4), "30"))
    assert cells(result) == ["30"] * 30 + usual * 30


def test_a_word_that_got_a_common_number_twice_may_stand_for_any():
    olds = ["ask"] * 30 + ["1", "2"] * 40
    assert cells(with_examples(olds, {0: "1", 1: "1"})) == ["1", "1", *olds[2:]]


def test_an_ending_is_dropped_by_its_outline(tmp_path):
    names = ["Healthfirst", "Analysis Group", "Century 21", "Novartis", "Web 2.0"]
    olds = [f"{name}\n3.{at}" for at, name in enumerate(names[:-1])] + names[-1:]
    result = with_examples(olds, dict(enumerate(names[:2])))
    assert cells(result) == names
    result.scan.save_rules(rules := tmp_path / "rules.json")
    assert cells(lowlift.clean(table_of(olds), rules=rules)) == names


def test_an_ending_that_may_be_part_of_a_number_is_listed():
    result = with_steps(["Acme 12", "Call 555 1234", "1 500"], DropEnd("cell", " 9"))
    assert cells(result) == ["Acme", "Call 555 1234", "1 500"]
    assert list(listed(result)) == ["Call 555 1234"]
