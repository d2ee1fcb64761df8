"""The floors and caps, each on a candidate that has only the features that it reads."""

from collections import defaultdict

import numpy as np
import polars as pl
import pytest
from people import people, spoiled

import lowlift
from lowlift.scoring.bounds import bounded, bounded_alone
from lowlift.scoring.hypotheses import Changes
from lowlift.scoring.measures.past_typos import PastTypos
from training.planting.correct import CorrectTable


def features(**given):
    return defaultdict(
        lambda: np.array([np.nan]), {name: np.array([given[name]]) for name in given}
    )


def after_bounds(confidence, **given):
    measured = features(**{"held_is_missing": 0} | given)
    return bounded(np.array([confidence]), np.array([0]), measured)[0]


@pytest.mark.parametrize(
    "precedent",
    [
        {"held_is_missing": 1},
        {"garbled": 1},
        {"table_typos": np.log(0.01)},
        {"blame": 0.5},
        {"vote_margin": 0.5},
        {"group_backing": np.log(100), "dependency_error_rate": np.log(0.01)},
    ],
)
def test_one_valid_value_for_another_is_sure_only_with_a_precedent(precedent):
    assert after_bounds(0.9) < 0.7
    assert after_bounds(0.9, **precedent) == 0.9


def test_several_rare_combinations_in_one_cell_add_up():
    signs = {"blame": 1, "mixture_cell_share": 1, "itemset_has_range": 0}
    assert after_bounds(0.4, itemsets=1, **signs) == 0.4
    assert after_bounds(0.4, itemsets=6, **signs) > 0.7


def test_two_firm_dependencies_add_up_where_errors_are_scattered():
    firm = {
        "groups_with_held": 0,
        "group_purity": 1,
        "key_broken": 0,
        "dependency_groups": np.log(100),
    }
    firm |= {"group_backing": np.log(50), "dependency_error_rate": np.log(0.01)}
    assert after_bounds(0.6, groups_for=2, dependency_split_groups=0.5, **firm) > 0.7
    assert after_bounds(0.6, groups_for=1, dependency_split_groups=0.5, **firm) == 0.6
    assert after_bounds(0.6, groups_for=2, dependency_split_groups=0.05, **firm) == 0.6


def test_an_order_of_unrelated_numbers_is_less_sure_than_one_of_bounds():
    def of_order(are_bounds):
        order = features(is_order=1, is_date=0, are_bounds=are_bounds)
        return bounded_alone(np.array([0.9]), order, "relation")[0]

    assert of_order(0) < 0.7 < of_order(1)


def test_a_tables_usual_slip_is_evidence():
    table = spoiled(people(300), sex={0: "Mxle", 1: "Fxmalx", 2: "Maqe", 3: "Malx"})
    profiled, at = CorrectTable(table).profiled, table.columns.index("sex")
    respelled = pl.DataFrame({"row": [0, 1], "column": at, "suggestion": ["Male", "Female"]})
    cells = pl.DataFrame({"row": [2, 3], "column": at, "suggestion": "Male"})
    others, change_of = Changes.of(cells, profiled, is_quick=False)
    measured = PastTypos.of(respelled, profiled.dataset).measure(others, np.array([True, True]))
    assert measured["slip_share"][change_of].tolist() == [0, 1]


def test_the_papers_husband_and_wives_are_first_and_only_the_clear_ones_are_changed():
    first = lowlift.scan(lowlift.example(), fix="all").findings.head(4)
    assert all("Wife" in reason or "Husband" in reason for reason in first["reason"])
    assert first["confidence"].min() >= 0.9
    assert first["accept"].sum() == 2
