"""The same dissent is an error where it is scattered, and a true exception where a cue shows it."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from people import spoiled

import lowlift

CUSTOMERS, VISITS = 250, 12
CITIES = ["Bern", "Cork", "Graz", "Lyon", "Oslo", "Porto", "Riga", "Turin"]


@pytest.fixture(scope="module")
def visits():
    rng = np.random.default_rng(0)
    customer, visit = np.divmod(np.arange(CUSTOMERS * VISITS), VISITS)
    return pl.DataFrame(
        {
            "customer": [f"C{one:03}" for one in customer],
            "day": [
                str(date(2020, 1, 1) + timedelta(int(one))) for one in 30 * visit + customer % 9
            ],
            "city": np.array(CITIES)[customer % 8],
            "type": rng.choice(["sale", "order"], len(customer)),
        }
    )


def changed(table):
    return sorted(lowlift.clean(table, fix="all").changes["row"])


def elsewhere(table, rows):
    return {row: CITIES[(CITIES.index(table[row, "city"]) + 1 + row % 7) % 8] for row in rows}


SCATTERED = [customer * VISITS + 2 + customer % 8 for customer in range(5, CUSTOMERS, 13)]
LAST = [customer * VISITS + VISITS - 1 for customer in range(5, CUSTOMERS, 13)]


def test_scattered_dissent_is_repaired(visits):
    assert changed(spoiled(visits, city=elsewhere(visits, SCATTERED))) == SCATTERED


def test_dissent_in_the_latest_rows_is_left(visits):
    assert changed(spoiled(visits, city=elsewhere(visits, LAST))) == []


def test_dissent_that_another_cell_explains_is_left(visits):
    gifts = dict.fromkeys(SCATTERED, "gift")
    assert changed(spoiled(visits, city=elsewhere(visits, SCATTERED), type=gifts)) == []
