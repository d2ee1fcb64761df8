import json
import random
from fractions import Fraction
from itertools import product
from math import prod
from pathlib import Path

import naive
import numpy as np
import polars as pl
import pytest
from tables import frame, plain

import lowlift
from lowlift.mining import count_itemsets, find_holders, index, pair_table, search
from lowlift.mining.splits import is_low
from lowlift.table import Table
from lowlift.table.dataset import Dataset

SHARED = Path(__file__).parents[3] / "shared" / "data" / "mining"
TAUS = ["0.1", "0.25", "0.36", "0.5", "0.75", "0.99"]


@pytest.mark.parametrize("seed", range(120))
def test_mining_equals_the_oracle(seed):
    rows, tau = naive.random_table(seed, most_columns=7), TAUS[seed % len(TAUS)]
    found, lifts = lowlift.mine(frame(rows), tau), naive.lifts(rows)
    assert sorted(map(sorted, map(plain, found))) == sorted(map(sorted, naive.forbidden(rows, tau)))
    assert [one.lift for one in found] == sorted(one.lift for one in found)
    for one in found:
        assert one.lift == pytest.approx(float(lifts[plain(one)]))
        assert one.rows == [at for at, row in enumerate(rows) if naive.holds(row, plain(one))]
        assert one.support == len(one.rows) == pytest.approx(one.lift * one.expected)


@pytest.mark.parametrize("seed", range(40))
def test_a_tie_on_tau_is_forbidden_and_just_below_it_is_not(seed):
    rows = naive.random_table(seed)
    low = sorted({lift for lift in naive.lifts(rows).values() if lift < 1}) or [Fraction(1, 2)]
    tie = random.Random(seed).choice(low)
    for tau in (tie, tie - Fraction(1, 10**30)):
        assert set(map(plain, lowlift.mine(frame(rows), tau))) == naive.forbidden(rows, tau)


@pytest.mark.parametrize("seed", range(12))
def test_pairs_that_are_looked_up_in_a_table_equal_the_oracle(seed, monkeypatch):
    monkeypatch.setattr(pair_table, "FEWEST_ROWS", 0)
    monkeypatch.setattr(pair_table, "CANDIDATES_A_PASS", 0)
    rows, tau = naive.random_table(seed, most_columns=7), TAUS[seed % len(TAUS)]
    found = lowlift.mine(frame(rows), tau)
    assert set(map(plain, found)) == naive.forbidden(rows, tau)
    assert [one.support for one in found] == [len(one.rows) for one in found]


def test_a_float_counts_as_the_decimal_that_was_typed():
    rows = [("a", "x")] + [("a", "y")] * 4 + [("b", "x")] * 4
    assert [one.items for one in lowlift.mine(frame(rows), 0.36)] == [{"c0": "a", "c1": "x"}]


def test_the_comparison_does_not_overflow():
    height, support = 2_000_000_000, np.array([10**8, 10**8 + 1])
    low = is_low(support, np.array([10**18, 10**18]), height, Fraction("0.2000000000000000001"))
    assert low.tolist() == [True, False]


@pytest.mark.parametrize("seed", range(8))
def test_no_pruning_switch_changes_the_result(seed):
    rows, tau = naive.random_table(seed, most_columns=7), TAUS[seed % 4 + 1]
    expected, visited = naive.forbidden(rows, tau), {}
    for switches in product([False, True], repeat=5):
        found = lowlift.mine(frame(rows), tau, pruning=lowlift.Pruning(*switches))
        assert set(map(plain, found)) == expected
        visited[switches] = found.visited
    assert visited[tuple(lowlift.Pruning())] == min(visited.values())


@pytest.mark.parametrize("rule", ["min_support", "support_diff", "lift_denominator", "split_bound"])
def test_each_rule_prunes_by_itself(rule):
    table, none = pl.read_csv(lowlift.example(), n_rows=3000), lowlift.Pruning(*[False] * 5)
    alone = lowlift.mine(table, 0.05, max_size=4, pruning=none._replace(**{rule: True}))
    assert alone.visited < lowlift.mine(table, 0.05, max_size=4, pruning=none).visited


@pytest.mark.parametrize("seed", range(6))
def test_counts_on_long_tables_with_rare_items_and_projection(seed, monkeypatch):
    monkeypatch.setattr(index, "SLICE_ROWS", [1 << 18, 4096, 1000][seed % 3])
    monkeypatch.setattr(search, "CANDIDATES_A_TASK", [1 << 16, 300][seed % 2])
    rng, height = np.random.default_rng(seed), 6000 + seed
    kind = rng.integers(4, size=height)
    columns = [
        np.where(rng.random(height) < 0.7, kind, rng.integers(n, size=height))
        for n in (2, 3, 4, 5, 5, 60)
    ]
    rows = [tuple(map(str, row)) for row in zip(*columns, strict=True)]
    found, support = lowlift.mine(frame(rows), "0.4", threads=seed % 3 + 1), naive.supports(rows)
    assert set(map(plain, found)) == naive.forbidden(rows, "0.4")
    assert all(one.support == support[plain(one)] == len(one.rows) for one in found)


@pytest.mark.parametrize("seed", range(10))
def test_any_itemsets_can_be_counted_and_found(seed):
    rng = np.random.default_rng(seed)
    dataset = Dataset.from_table(Table.from_text(frame(naive.random_table(seed, 900, 6))))
    rows = dataset.take(np.arange(dataset.height))
    itemsets = np.unique(rows[:30], axis=0)
    itemsets[np.arange(rows.shape[1]) > rng.integers(rows.shape[1], size=(len(itemsets), 1))] = -1
    itemsets = np.unique(itemsets, axis=0)
    held = ((rows == itemsets[:, None]) | (itemsets[:, None] < 0)).all(axis=2)
    assert count_itemsets(dataset, itemsets).tolist() == held.sum(axis=1).tolist()
    assert np.array_equal(find_holders(dataset, itemsets), np.nonzero(held))


@pytest.mark.parametrize("is_sorted", [False, True])
@pytest.mark.parametrize("first_values", [4, 6])
def test_counts_by_projections_of_projections(first_values, is_sorted):
    """Sorted rows fill whole words. A first column of rarer values has lists, not bitsets."""
    shape = (first_values, 4, 4, 4, 4, 4)
    cases = np.random.default_rng(0).integers(prod(shape), size=100_001)
    columns = np.unravel_index(np.sort(cases) if is_sorted else cases, shape)
    dataset = Dataset.from_table(Table.from_text(pl.DataFrame(list(columns)).cast(pl.String)))
    itemsets = np.indices(shape, np.int32).reshape(len(shape), -1).T + dataset.offsets[:-1]
    assert np.array_equal(count_itemsets(dataset, itemsets), np.bincount(cases, None, prod(shape)))


@pytest.mark.parametrize("size", [2, 3])
def test_max_size(size):
    rows = naive.random_table(3, most_columns=7)
    expected = {itemset for itemset in naive.forbidden(rows, "0.9") if len(itemset) <= size}
    assert set(map(plain, lowlift.mine(frame(rows), 0.9, max_size=size))) == expected


@pytest.mark.parametrize("seed", range(50))
def test_almost_forbidden_covers_whatever_the_block_can_make_forbidden(seed):
    rng, rows = random.Random(seed), naive.random_table(seed, 40, 4)
    tau, block = rng.choice(TAUS), rng.sample(range(len(rows)), rng.randint(1, 4))
    found = {plain(one): one.lift for one in lowlift.almost_forbidden(frame(rows), tau, block)}
    expected = naive.almost_forbidden(rows, tau, block)
    assert found == pytest.approx({itemset: float(lift) for itemset, lift in expected.items()})
    for _ in range(15):
        changed = list(rows)
        for at in block:
            changed[at] = tuple(map(rng.choice, naive.domains(rows)))
        lifts = naive.lifts(changed)
        assert all(found[one] <= lifts[one] + 1e-12 for one in naive.forbidden(changed, tau))


def test_an_empty_block_gives_the_forbidden_itemsets():
    table = frame(naive.random_table(1))
    assert list(lowlift.almost_forbidden(table, 0.8, [])) == list(lowlift.mine(table, 0.8))


@pytest.mark.parametrize("measure", ["lift", "independence", "confidence"])
@pytest.mark.parametrize("seed", range(8))
def test_the_least_likely_under_each_measure(seed, measure):
    rows = naive.random_table(seed)
    support, lifts, height = naive.supports(rows), naive.lifts(rows), len(rows)
    scores = {
        "lift": lifts.get,
        "independence": lambda one: (
            support[one] / height / prod(support[frozenset([item])] / height for item in one)
        ),
        "confidence": lambda one: max(
            support[one] / support[part] for part, _ in naive.splits(one)
        ),
    }[measure]
    found = lowlift.mine(frame(rows), top=7, measure=measure)
    expected = sorted(float(scores(one)) for one in lifts if len(one) <= 3)[:7]
    assert [one.score for one in found] == pytest.approx(expected)
    assert [float(scores(plain(one))) for one in found] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(8))
def test_a_sweep_equals_one_run_for_each_tau(seed):
    rows = naive.random_table(seed)
    for tau, line in zip(TAUS, lowlift.sweep(frame(rows), TAUS).iter_rows(named=True), strict=True):
        itemsets, support = naive.forbidden(rows, tau), naive.supports(rows)
        assert line["itemsets"] == len(itemsets)
        assert line["dirty_rows"] == sum(
            any(naive.holds(row, one) for one in itemsets) for row in rows
        )
        assert all(support[one] <= line["support_bound"] for one in itemsets)
        rate = float(tau)
        assert line["support_bound"] == int(
            len(rows) * (2 / rate - 2 * (1 / rate**2 - 1 / rate) ** 0.5 - 1) + 1e-9
        )


def test_the_memory_limit_names_a_size_that_fits():
    with pytest.raises(lowlift.MemoryLimitError, match=r"`max_size=(\d)` would fit") as refusal:
        lowlift.mine(lowlift.example(), 0.1, memory_limit="3MB")
    size = int(str(refusal.value).split("=")[-1][0])
    assert len(lowlift.mine(lowlift.example(), 0.1, max_size=size, memory_limit="3MB"))


def test_the_memory_limit_names_a_tau_when_the_bitsets_do_not_fit():
    with pytest.raises(lowlift.MemoryLimitError, match="would fit at `tau="):
        lowlift.mine(lowlift.example(), 0.1, memory_limit="200kB")


def test_adult_gives_the_five_itemsets_of_the_paper():
    found = lowlift.mine(lowlift.example(), tau=0.01)
    assert [one.support for one in found] == [1, 3, 23, 1, 2]
    assert (found[0].items, found[0].rows) == ({"relationship": "Husband", "sex": "Female"}, [7111])
    assert len(found.dirty_rows) == 29
    assert found.to_frame()["values"][1].to_list() == ["Wife", "Male"]


@pytest.mark.parametrize("case", sorted(path.stem for path in SHARED.glob("expected/*.jsonl")))
def test_the_public_tables_where_they_are_at_hand(case):
    name, tau = case.rsplit("_", 1)
    path = SHARED / "expected" / f"{case}.jsonl"
    found = lowlift.mine(SHARED / f"{name}.csv.gz", tau)
    expected = list(map(json.loads, path.read_text().splitlines()))
    assert len(found) == len(expected)
    assert {frozenset(one.items.items()): (one.support, round(one.lift, 6)) for one in found} == {
        frozenset(one["items"].items()): (one["support"], one["lift"]) for one in expected
    }
