from collections import Counter

import numpy as np
import pytest

from lowlift.evidence.contexts.counting import Rows, Tally, count_groups, find_dissent

CONTEXTS = np.array([[1, 1], [2, 2], [1, 2], [3, 1]], np.int32)
UNUSED = 0, 500  # values, with which there are far more possible cases than rows


def random_rows(seed, unused=0):
    rng = np.random.default_rng(seed)
    codes = rng.integers([[3], [4], [2], [5]], size=(4, 120)).astype(np.int32)
    codes[0] = np.where(rng.random(120) < 0.85, codes[1] % 3, codes[0])
    return Rows(codes, np.array([3, 4 + unused, 2, 5]))


def others_in_group(rows, row, context):
    table = rows.codes.T.tolist()
    return Counter(
        other[0]
        for at, other in enumerate(table)
        if at != row and all(other[column] == table[row][column] for column in context)
    )


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("unused", UNUSED)
def test_the_groups_of_any_rows_are_counted(seed, unused):
    rows, asked = random_rows(seed, unused), random_rows(seed + 5).codes[:, :20].copy()
    suggested, found = (asked[0] + 1) % 3, np.zeros((3, len(CONTEXTS), 20), np.int32)
    count_groups(rows, 0, CONTEXTS, asked, suggested, tally := Tally.fitting(rows), found)
    for at, row in enumerate(asked.T):
        for place, context in enumerate(CONTEXTS):
            group = Counter(one[0] for one in rows.codes.T if (one[context] == row[context]).all())
            expected = [group.total(), group[row[0]], group[suggested[at]]]
            assert found[:, place, at].tolist() == expected
    assert not any(map(np.any, (tally.counts, tally.sizes)))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("unused", UNUSED)
@pytest.mark.parametrize("least", [0.0, 2.0])
def test_each_cell_gets_the_context_that_most_contradicts_it(seed, unused, least):
    rows = random_rows(seed, unused)
    tally = Tally.fitting(rows)
    values, shares = rows.codes[0], np.bincount(rows.codes[0]) / 120
    fitted, odds, best = np.zeros(4), np.zeros((120, 2)), np.zeros((120, 2, 4), np.int32)
    find_dissent(rows, 0, CONTEXTS, shares, least, tally, fitted, odds, best)
    expected, chance = np.zeros((120, 2)), sum(shares**2)
    for context, concentration in zip(CONTEXTS, fitted, strict=True):
        groups = [others_in_group(rows, row, context) for row in range(120)]
        agreeing = [group[values[row]] / group.total() for row, group in enumerate(groups) if group]
        agreement = (sum(agreeing) + chance) / (len(agreeing) + 1)
        assert concentration == pytest.approx(
            min((1 - agreement) / max(agreement - chance, 1e-9), 1000)
        )
        for row, group in enumerate(groups):
            for usual, backing in group.items():
                if usual != values[row] and backing >= 3 and backing > 0.6 * group.total():
                    chances = [
                        group[one] + concentration * shares[one] for one in (usual, values[row])
                    ]
                    place = row, int(context[0] != context[1])
                    expected[place] = max(
                        expected[place], chances[0] / chances[1] * shares[values[row]]
                    )
    expected[expected <= least] = 0
    assert expected.any()
    assert odds == pytest.approx(expected)
    assert not any(map(np.any, (tally.counts, tally.sizes, tally.majorities)))


def test_the_odds_are_the_same_to_the_last_bit_in_any_order_of_the_rows():
    def odds_of(rows):
        odds, best = np.zeros((120, 2)), np.zeros((120, 2, 4), np.int32)
        shares = np.bincount(rows.codes[0]) / 120
        find_dissent(rows, 0, CONTEXTS, shares, 0.0, Tally.fitting(rows), np.zeros(4), odds, best)
        return odds

    rows = random_rows(0, UNUSED[1])
    for seed in range(10):
        order = np.random.default_rng(seed).permutation(120)
        shuffled = rows._replace(codes=rows.codes[:, order].copy())
        assert odds_of(shuffled).tolist() == odds_of(rows)[order].tolist()
