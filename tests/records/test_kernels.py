"""The kernels of record matching against naive versions."""

import math
from collections import Counter
from itertools import combinations, product

import numpy as np
import polars as pl
import pytest

from lowlift.records import blocking, comparing, grouping
from lowlift.records.pairs import halves, paired
from lowlift.records.weights import Weights, _count_related
from lowlift.steps import Dedupe
from lowlift.table import Table
from lowlift.table.dataset import Dataset
from lowlift.table.draft import Draft


def records_of(**columns):
    draft = Draft.of(Dataset.from_table(Table.from_text(pl.DataFrame(columns))))
    return Dedupe(on=list(columns)).records(draft)


def random_texts(rng, count):
    words = ["".join(rng.choice(list("abcde"), rng.integers(2, 7))) for _ in range(12)]
    return [" ".join(rng.choice(words, rng.integers(1, 4))) for _ in range(count)]


def edits(one, other):
    table = {}
    for i in range(len(one) + 1):
        for j in range(len(other) + 1):
            if not (i and j):
                table[i, j] = i + j
                continue
            ways = [table[i - 1, j] + 1, table[i, j - 1] + 1]
            ways.append(table[i - 1, j - 1] + (one[i - 1] != other[j - 1]))
            if i > 1 and j > 1 and one[i - 2 : i] == other[j - 2 : j][::-1]:
                ways.append(table[i - 2, j - 2] + 1)
            table[i, j] = min(ways)
    return table[len(one), len(other)]


def trigrams(text):
    padded = f" {text} "
    return {padded[at : at + 3] for at in range(len(text)) if text[at] != " "}


def naive_level(one, other, texts):
    if one == other:
        return 8
    holders = Counter(trigram for text in texts for trigram in trigrams(text))

    def weight(some):
        return sum(math.log((len(texts) + 1) / holders[trigram]) ** 2 for trigram in some)

    shorter, longer = sorted([weight(trigrams(one)), weight(trigrams(other))])
    shared = weight(trigrams(one) & trigrams(other)) / (shorter**0.75 * longer**0.25)
    longest, count = max(len(one), len(other)), edits(one, other)
    typed = 1 - count / longest if 3 * count <= longest + 1 else 0
    return 1 + sum(max(typed, shared) >= least for least in (0.2, 0.35, 0.5, 0.62, 0.74, 0.86))


@pytest.mark.parametrize("seed", range(3))
def test_levels(seed):
    records = records_of(name=random_texts(np.random.default_rng(seed), 40))
    texts, held = records.texts.to_list(), records.texts.gather(records.values[:, 0])
    pairs = list(combinations(range(40), 2))
    levels = comparing.compare(records, comparing.Values.of(records), paired(*np.array(pairs).T))
    assert levels[:, 0].tolist() == [naive_level(held[a], held[b], texts) for a, b in pairs]


@pytest.mark.parametrize(
    ("one", "other", "levels"),
    [
        (("Zoë", "Lee", "100.5"), ("ZOE", "", "100.50"), ["EQUAL", "MISSING", "EQUAL"]),
        (("Ann", "Lee", "100.5"), ("Lee", "Ann", "101.5"), ["MOVED", "MOVED", "NEAR"]),
        (
            ("phone kx4323b", "x", "1.5"),
            ("phone kx4324b", "y", "9.5"),
            ["PARTLY", "DIFFERENT", "DIFFERENT"],
        ),
    ],
)
def test_what_a_domain_adds_to_a_comparison(one, other, levels):
    others = [(f"n{'abcdefghijkl'[at]}", f"s{'abcdefghijkl'[at]}", f"{at}0.25") for at in range(12)]
    records = records_of(**dict(zip("abc", zip(one, other, *others, strict=True), strict=True)))
    ranks = np.argsort(records.rows)
    found = comparing.compare(records, comparing.Values.of(records), paired(ranks[:1], ranks[1:2]))
    assert found[0].tolist() == [getattr(comparing, name) for name in levels]


def test_a_small_table_pairs_all_records_that_share_a_word():
    rng = np.random.default_rng(0)
    records = records_of(a=random_texts(rng, 20), b=random_texts(rng, 20))
    texts = [records.texts.gather(line).to_list() for line in records.values]
    keys = [
        {key for text in own for key in (*text.split(), text.replace(" ", ""))} for own in texts
    ]
    expected = [(a, b) for a, b in combinations(range(20), 2) if keys[a] & keys[b]]
    assert list(zip(*halves(blocking.candidate_pairs(records)), strict=True)) == expected


def test_a_common_value_gives_few_pairs():
    records = records_of(a=["smith"] * 5000, b=[f"x{at}" for at in range(5000)])
    assert len(blocking.candidate_pairs(records)) <= blocking.WINDOWS[1] * 5000


def naive_groups(count, scores, sources):
    groups = [{one} for one in range(count)]
    for (a, b), score in sorted(scores.items(), key=lambda item: -item[1]):
        one, other = (next(group for group in groups if end in group) for end in (a, b))
        between = [s for (x, y), s in scores.items() if {x, y} & one and {x, y} & other]
        if score <= 0 or one is other or -math.inf in between:
            continue
        mean = np.mean(np.clip(between, -20, 20))
        is_shared = {sources[x] for x in one} & {sources[x] for x in other} - {-1}
        if score == math.inf or (0.35 * min(score, 20) + 0.65 * mean > 0 and not is_shared):
            one |= other
            groups.remove(other)
    return sorted(map(sorted, groups))


@pytest.mark.parametrize("seed", range(20))
def test_groups(seed):
    rng = np.random.default_rng(seed)
    pairs = [pair for pair in combinations(range(14), 2) if rng.random() < 0.4]
    scores = rng.normal(-2, 12, len(pairs))
    scores[rng.choice(len(pairs), 2, replace=False)] = np.inf, -np.inf
    sources = rng.integers(-1, 8 * (seed % 2), 14).astype(np.int32)
    entities = grouping.entities_of(paired(*np.array(pairs).T), scores, sources)
    found = sorted(np.flatnonzero(entities == one).tolist() for one in set(entities))
    assert found == naive_groups(14, dict(zip(pairs, scores, strict=True)), sources)


def test_the_levels_of_fields_are_counted_beside_more_telling_ones():
    rng = np.random.default_rng(0)
    levels = rng.integers(10, size=(100, 4)).astype(np.uint8)
    weights, others = rng.normal(size=(100, 4)).astype(np.float32), rng.random(100)
    order, (expected, counts) = rng.permutation(4), np.zeros((2, 4, 4, 3, 10))
    for pair, (given, field) in product(range(100), combinations(order, 2)):
        own, level = weights[pair], levels[pair, given]
        is_against = (own < -0.5).sum() >= 2 or np.delete(own, given).sum() < own[field]
        if level >= 3 and is_against:
            expected[field, given, 1 + (level >= 6), levels[pair, field]] += others[pair]
    _count_related(levels, weights, weights.sum(axis=1), others, order, counts)
    assert counts == pytest.approx(expected)


def test_weights():
    rng = np.random.default_rng(0)
    matches, others, related = rng.random((3, 10)), rng.random((3, 10)), rng.random((3, 3, 3, 10))
    values, commonness = rng.integers(5, size=(30, 3)).astype(np.int32), rng.random(5) * 3
    ones, twos = rng.integers(30, size=(2, 100))
    levels = rng.integers(10, size=(100, 3)).astype(np.uint8)
    expected = []
    for one, two, own in zip(ones, twos, levels, strict=True):
        score, agreements = -4, [(level >= 3) + (level >= 6) * 1 for level in own]
        for field, level in enumerate(own):
            chance = others[field, level]
            if level in (7, 8):
                chance *= max(commonness[values[one, field]], commonness[values[two, field]])
            if level > 1:
                chance = max(
                    chance, *(related[field, at, agreements[at], level] for at in range(3))
                )
            score += math.log(matches[field, level] / min(chance, 1))
        expected.append(score)
    weights = Weights(-4, matches, others, related, values, commonness)
    assert weights.scores(paired(ones, twos), levels) == pytest.approx(expected, abs=1e-4)
