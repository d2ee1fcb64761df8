import polars as pl
from people import doubts, likely, people, spoiled

import lowlift


def reasons(table):
    return doubts(lowlift.scan(table))["reason"].to_list()


def test_a_value_of_another_column_is_listed_among_fixed_categories():
    table = spoiled(people(600), work={7: "France"})
    assert likely(table, "junk", least=0.3) == [(7, "work", None)]


def test_two_columns_that_draw_on_one_set_lend_nothing():
    table = people(600).with_columns(birthplace=pl.col("country").shift(1, fill_value="France"))
    table = spoiled(table, birthplace=dict.fromkeys(range(20), "Spain"), country={7: "Spain"})
    assert not any("belongs in" in reason for reason in reasons(table))


def test_a_state_is_exchanged_back_with_a_city_that_no_other_row_has():
    table = spoiled(people(600).drop("zip"), city={7: "State C"}, state={7: "Lone Pine"})
    assert likely(table, "misplaced", least=0.25) == [
        (7, "city", "Lone Pine"),
        (7, "state", "State C"),
    ]


def test_a_city_may_have_the_name_of_a_state():
    table = spoiled(people(600).drop("zip"), city={7: "State C"})
    assert likely(table, "misplaced", least=0) == likely(table, "junk", least=0.3) == []


def test_a_place_among_other_things_is_listed_though_no_column_has_it():
    table = spoiled(people(600), work={7: "Texas"})
    assert any("name of a place" in reason for reason in reasons(table))


def test_a_rare_place_among_places_is_not_listed():
    table = pl.DataFrame({"from": ["Europe", "Canada", "Far East"] * 100 + ["Texas"]})
    assert not any("name of a place" in reason for reason in reasons(table))
