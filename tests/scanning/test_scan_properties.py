import math
import random

import naive
import numpy as np
import polars as pl
import pytest
from people import doubts
from tables import frame

import lowlift
from lowlift.evidence.combinations.mixture import _POWERS, _STEPS, FEW_COMPONENTS, Mixture, _assign

ODD_VALUES = [
    ["", "?", "N/A", "NA", " "],
    ["1", "2", "3", "-1", "9999", "1e400", "nan", "inf", "0.5", "1,5", "1.234,5", "\uff11\uff12"],
    [
        "2020-01-02",
        "1900-01-01",
        "9999-12-31",
        "0001-01-01",
        "3/4/21",
        "2020-13-45",
        "2020-01-02T03:04:05Z",
    ],
    [
        "Private",
        "private",
        "Prvate",
        " Private",
        "İstanbul",
        "straße",
        "STRASSE",
        "😀",
        "a\nb",
        "=1+1",
        "x" * 900,
    ],
    ["007", "08", "12345", "18-21", "<18", "(205) 868-2000", "5 mW", "other text"],
]


def odd_table(seed):
    rng = random.Random(seed)
    height, columns = rng.choice([1, 2, 3, 8, 40, 300, 1500]), {}
    group = [rng.randrange(rng.choice([3, 30])) for _ in range(height)]
    for at in range(rng.randint(1, 6)):
        usual = rng.choice(
            [
                *ODD_VALUES,
                [f"{rng.uniform(-9, 1e4):.{at}f}" for _ in range(200)],
                [f"w{n}" for n in range(40)],
            ]
        )
        usual = rng.sample(usual, rng.randint(1, len(usual)))
        noise, is_dependent = rng.choice([0, 0.004, 0.05, 0.5]), rng.random() < 0.7
        columns[f"c{at}"] = [
            rng.choice(rng.choice([usual, *ODD_VALUES]))
            if rng.random() < noise
            else usual[own % len(usual)]
            if is_dependent
            else rng.choice(usual)
            for own in group
        ]
    return pl.DataFrame(columns)


@pytest.mark.parametrize("seed", range(60))
def test_any_table_is_cleaned_in_just_the_logged_cells_and_can_be_restored(seed, tmp_path):
    table = odd_table(seed)
    result = lowlift.clean(table, fix="all")
    cleaned, findings = result.table.fill_null(""), doubts(result.scan)
    differing = {
        (row, table.columns[at])
        for row, at in np.argwhere(table.to_numpy() != cleaned.to_numpy()).tolist()
    }
    assert differing == set(result.changes.select("row", "column").rows())
    is_respelling = pl.col("effect").eq_missing("respell")
    assert not findings.select("row", "column", is_respelling).is_duplicated().any()
    assert findings["confidence"].is_between(0, 1).all()
    assert lowlift.apply(cleaned, result.changes, undo=True).table.fill_null("").equals(table)
    result.scan.report(tmp_path / "report.html")
    result.scan.save_rules(tmp_path / "rules.json")
    assert set(lowlift.check(table, tmp_path / "rules.json").rows) <= set(range(len(table)))


@pytest.mark.parametrize("seed", range(60))
def test_by_default_nothing_is_filled_or_erased_and_order_and_repetition_do_not_matter(seed):
    table = odd_table(seed)
    result = lowlift.clean(table)
    for value, suggestion in result.changes["value", "suggestion"].rows():
        assert (value.strip() in ODD_VALUES[0]) == (suggestion.strip() in ODD_VALUES[0])
        assert value.strip()
        assert suggestion.strip()
    assert lowlift.clean(result.table).changes.is_empty()
    order = np.random.default_rng(seed).permutation(len(table))
    assert lowlift.clean(table[order]).table.equals(result.table[order])


@pytest.mark.parametrize("seed", range(10))
def test_no_changed_cell_is_part_of_a_forbidden_itemset(seed):
    rng = random.Random(seed)
    rows = [
        tuple(
            f"value {kind % size if rng.random() > 0.004 else rng.randrange(size)}"
            for size in (2, 3, 4, 6)
        )
        for kind in rng.choices(range(12), k=4000)
    ]
    result = lowlift.clean(frame(rows), min_confidence=0.2, fix="all")
    cleaned = result.table.rows()
    assert len(result.changes)
    for itemset in naive.forbidden(cleaned, str(result.scan.tau)):
        for row, column in result.changes.select("row", "column").rows():
            is_part = naive.holds(cleaned[row], itemset) and int(column[1:]) in dict(itemset)
            assert not is_part or len(itemset) > result.scan.max_size


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("components", [FEW_COMPONENTS, 2 * FEW_COMPONENTS])
def test_rows_are_shared_among_components_by_their_chances(seed, components):
    rng = np.random.default_rng(seed)
    rows = (rng.integers(3, size=(20, 5)) + np.arange(0, 15, 3)).astype(np.int32)
    logs = [rng.integers(-_STEPS, 0, size, np.int32) for size in (components, (15, components))]
    weights, chances = (np.exp(one / _STEPS) for one in logs)
    sums, sizes = np.zeros((15, components), np.float32), np.zeros(components, np.float32)
    repeats, expected = rng.integers(1, 4, 20), np.zeros((15, components))
    _assign(rows, repeats, *logs, _POWERS, logs[0].copy(), sizes.copy(), sums, sizes)
    for row in rows.repeat(repeats, axis=0):
        joint = [
            weight * math.prod(chances[item, kind] for item in row)
            for kind, weight in enumerate(weights)
        ]
        expected[row] += [one / sum(joint) for one in joint]
    assert sums == pytest.approx(expected, rel=1e-5)
    assert sizes == pytest.approx(expected[:3].sum(axis=0), rel=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_the_gain_of_a_new_item_is_the_ratio_of_the_rows_chances(seed):
    rng = np.random.default_rng(seed)
    rows = (rng.integers(3, size=(20, 4)) + np.arange(0, 12, 3)).astype(np.int32)
    weights, chances = rng.uniform(0.2, 1, 5), rng.uniform(0.01, 1, (12, 5))
    new = rng.integers(3, size=20).astype(np.int32)

    def chance(row):
        return sum(weights[at] * math.prod(chances[item, at] for item in row) for at in range(5))

    expected = [chance([item, *row[1:]]) / chance(row) for row, item in zip(rows, new, strict=True)]
    gains = Mixture(np.log(weights), np.log(chances)).log_gain(rows, np.arange(20), rows[:, 0], new)
    assert np.exp(gains) == pytest.approx(expected)
