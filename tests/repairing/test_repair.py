import itertools
import random

import naive
import numpy as np
import polars as pl
import pytest
from tables import frame

import lowlift
from lowlift.repairing import donors as donors_module
from lowlift.repairing import exact
from lowlift.repairing.donors import DonorIndex
from lowlift.repairing.similarity import measure_for
from lowlift.table import Table
from lowlift.table.dataset import Dataset


def check_guarantee(rows, tau, result):
    known, repaired = naive.forbidden(rows, tau), result.table.rows()
    remaining = naive.forbidden(repaired, tau)
    assert remaining <= known
    changed = set()
    for at, (old, new) in enumerate(zip(rows, repaired, strict=True)):
        columns = {column for one in known if naive.holds(old, one) for column, _ in one}
        cells = {column for column in range(len(old)) if old[column] != new[column]}
        assert cells <= columns
        assert (at in result.unrepaired) == (bool(columns) and not cells)
        assert at in result.unrepaired or not any(naive.holds(new, one) for one in known)
        changed |= {(at, f"c{column}", old[column], new[column]) for column in cells}
    assert set(result.changes.select("row", "column", "value", "suggestion").rows()) == changed
    for column, value, donor in result.changes.select("column", "suggestion", "donor_row").rows():
        assert rows[donor][int(column[1:])] == value
        assert not any(naive.holds(rows[donor], one) for one in known)


@pytest.mark.parametrize("seed", range(200))
def test_the_guarantee_under_the_exact_test(seed):
    rows, tau = naive.random_table(seed), ["0.15", "0.3", "0.5", "0.75", "0.95"][seed % 5]
    check_guarantee(rows, tau, lowlift.repair(frame(rows), tau))


@pytest.mark.parametrize("seed", range(90))
def test_the_guarantee_under_the_papers_test(seed):
    rows, tau = naive.random_table(seed), ["0.15", "0.3", "0.5", "0.75"][seed % 4]
    size = [None, 1, "all"][seed % 3]
    check_guarantee(rows, tau, lowlift.repair(frame(rows), tau, safety="paper", block_size=size))


def lone_dirty_rows():
    for seed in range(400):
        rows = naive.random_table(seed)
        known = naive.forbidden(rows, "0.25")
        dirty = [at for at, row in enumerate(rows) if any(naive.holds(row, one) for one in known)]
        if len(dirty) == 1:
            yield rows, dirty[0], known


def test_a_row_takes_the_fewest_cells_from_the_nearest_donor():
    tried = 0
    for rows, at, known in lone_dirty_rows():
        old, new = rows[at], lowlift.repair(frame(rows), "0.25").table.row(at)

        def rank(version, rows=rows, old=old, at=at):
            cells = {item for item in enumerate(version) if item not in enumerate(old)}
            donors = [row for row in rows[:at] + rows[at + 1 :] if naive.holds(row, cells)]
            return len(cells), -round(max(naive.similarity(rows, old, row) for row in donors), 9)

        safe = naive.safe_repairs(rows, at, "0.25", known)
        assert rank(new) == min(map(rank, safe)) if safe else new == old
        tried += bool(safe)
    assert tried > 20


@pytest.mark.parametrize("name", ["lin", "overlap", "occurrence"])
@pytest.mark.parametrize("seed", range(6))
def test_the_donor_search_is_exact(seed, name, monkeypatch):
    rng = random.Random(seed)
    rows = [
        (*(str(int(rng.expovariate(rate))) for rate in (0.6, 0.6, 0.02, 0.01)), "same", str(at))
        for at in range(400)
    ]
    monkeypatch.setattr(donors_module, "MANY_VALUES", 20)
    weights = [rng.choice([0, 0.5, 1, 3]) if seed % 2 else 1 for _ in range(6)]
    dataset = Dataset.from_table(Table.from_text(frame(rows)))
    measure = measure_for(dataset, name, dict(zip(dataset.names, weights, strict=True)))
    dirty, is_open = np.array([0]), np.arange(6)[None] == seed % 4
    (donors,) = DonorIndex(dataset, dirty, measure).nearest(dataset.take(dirty), is_open, 5)
    distinct = {row[:5]: row for row in rows[1:] if row[seed % 4] != rows[0][seed % 4]}
    scores = [naive.similarity(rows, rows[0], row, name, weights) for row in distinct.values()]
    assert 1 - donors.distances == pytest.approx(sorted(scores, reverse=True)[:5])
    found = [naive.similarity(rows, rows[0], rows[row], name, weights) for row in donors.rows]
    assert 1 - donors.distances == pytest.approx(found)


def test_the_user_chooses_among_safe_candidates_or_leaves_the_row():
    asked = {}

    def choose(number, row, candidates):
        asked[number] = candidates
        ranks = [(len(one.changes), -one.similarity) for one in candidates]
        assert ranks == sorted(ranks)
        if row["relationship"] == "Wife":
            return None
        return next(one for one in candidates if "sex" not in one.changes)

    result = lowlift.repair(lowlift.example(), 0.002, choose=choose)
    assert result.unrepaired == [577, 27143, 38224]
    assert result.changes.select("row", "column").rows() == [(7111, "relationship")]
    assert {"sex": "Male"} in [one.changes for one in asked[7111]]


@pytest.mark.parametrize("seed", range(30))
def test_the_guarantee_holds_whatever_the_user_chooses(seed):
    rng, rows = random.Random(seed), naive.random_table(seed)
    result = lowlift.repair(
        frame(rows), "0.5", choose=lambda _, __, safe: rng.choice([*safe, None])
    )
    check_guarantee(rows, "0.5", result)


@pytest.mark.parametrize(("tau", "dirty"), [(0.01, 29), (0.05, 253), (0.1, 830)])
def test_adult_is_repaired_whole(tau, dirty):
    result = lowlift.repair(lowlift.example(), tau)
    assert (result.unrepaired, result.changes["row"].n_unique()) == ([], dirty)
    assert len(result.changes) <= 1.01 * dirty
    assert not lowlift.mine(result.table, tau)


def test_the_result_does_not_depend_on_threads():
    one, many = (lowlift.repair(lowlift.example(), 0.1, threads=n).changes for n in (1, 5))
    assert one.equals(many)


def test_cell_text_is_never_altered():
    rows = [("007", "1.10", "NA")] * 30 + [("7", "1.1", " na")] * 30 + [("007", "1.10", " na")]
    assert lowlift.repair(frame(rows), 0.1).table.rows() == [*rows[:60], rows[0]]


def test_a_table_with_no_clean_row_is_left_alone():
    rows = [("a", "x"), ("b", "y")]
    assert lowlift.repair(frame(rows), 0.9).table.equals(frame(rows))
    assert lowlift.repair(pl.DataFrame({"only": ["a", "b"]}), 0.9).changes.is_empty()


def in_blocks(seed):
    """Every mix of a few values, many times over, as in a table of kinds of mushroom."""
    rng, rows = random.Random(seed), []
    for _ in range(rng.randint(6, 12)):
        choices = [rng.sample("abc", rng.choice([1, 1, 2])) for _ in range(4)]
        rows += list(itertools.product(*choices)) * rng.choice([2, 4, 12, 20])
    return rows


@pytest.mark.parametrize("seed", [24, 49, 62])
def test_a_block_of_rows_takes_one_change_where_no_row_can_move_alone(seed, monkeypatch):
    monkeypatch.setattr(exact, "move_together", lambda *_, **__: None)
    rows = in_blocks(seed)
    result = lowlift.repair(frame(rows), "0.3")
    check_guarantee(rows, "0.3", result)
    assert result.unrepaired == []
