"""The method by brute force. It imports nothing from the product.

A table is a list of tuples, and an itemset is a frozenset of (column position, value) pairs.
"""

import math
import random
from collections import Counter
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, product


def random_table(seed, most_rows=70, most_columns=5):
    """Rows around a few prototypes, so that some combinations are rare."""
    rng = random.Random(seed)
    height = rng.choice([rng.randint(4, 20), rng.randint(20, most_rows), 63, 64, 65])
    sizes = [rng.randint(2, 4) for _ in range(rng.randint(2, most_columns))]
    prototypes = [[rng.randrange(size) for size in sizes] for _ in range(rng.randint(2, 5))]
    noise = rng.choice([0.05, 0.15, 0.4])
    return [
        tuple(
            f"v{rng.randrange(size) if rng.random() < noise else value}"
            for size, value in zip(sizes, rng.choice(prototypes), strict=True)
        )
        for _ in range(height)
    ]


def supports(rows):
    support = Counter()
    for row, repeats in Counter(map(tuple, rows)).items():
        for itemset in itemsets_in(row):
            support[itemset] += repeats
    return support


@lru_cache(4096)
def itemsets_in(row):
    sizes = range(1, len(row) + 1)
    return [frozenset(items) for size in sizes for items in combinations(enumerate(row), size)]


def splits(itemset):
    """In this order, the parts are each other's rest from both ends."""
    sizes = range(1, len(itemset))
    parts = [frozenset(part) for size in sizes for part in combinations(itemset, size)]
    return zip(parts, reversed(parts), strict=True)


def lifts(rows):
    support = supports(rows)
    return {
        itemset: Fraction(
            len(rows) * seen, min(support[x] * support[y] for x, y in splits(itemset))
        )
        for itemset, seen in support.items()
        if len(itemset) > 1
    }


def forbidden(rows, tau):
    tau = Fraction(tau)
    return {itemset for itemset, lift in lifts(rows).items() if lift <= tau}


def holds(row, itemset):
    return all(row[column] == value for column, value in itemset)


def domains(rows):
    return [sorted(set(column)) for column in zip(*rows, strict=True)]


def almost_forbidden(rows, tau, block):
    """Each itemset that the block could make forbidden, with its lowest lift, split by split."""
    support = supports([row for at, row in enumerate(rows) if at not in block])
    found = {}
    for choice in product(*([None, *values] for values in domains(rows))):
        itemset = frozenset(item for item in enumerate(choice) if item[1] is not None)
        if len(itemset) < 2:
            continue
        added = int(support[itemset] == 0)
        spare = len(block) - added
        most = min(
            max(
                (support[x] + added + share) * (support[y] + added + spare - share)
                for share in range(spare + 1)
            )
            for x, y in splits(itemset)
        )
        lift = Fraction(len(rows) * (support[itemset] + added), most)
        if lift <= Fraction(tau):
            found[itemset] = lift
    return found


def similarity(rows, one, other, name="lin", weights=None):
    weights = weights or [1] * len(one)
    above = below = 0
    for column, weight in enumerate(weights):
        values = [row[column] for row in rows]
        p, q = (values.count(own[column]) / len(rows) for own in (one, other))
        is_match = one[column] == other[column]
        if name == "lin":
            above += weight * 2 * math.log(p if is_match else p + q)
            below += weight * (math.log(p) + math.log(q))
        else:
            mismatch = 0 if name == "overlap" else 1 / (1 + math.log(p) * math.log(q))
            above += weight * (1 if is_match else mismatch)
            below += weight
    return above / below if below else 1


def safe_repairs(rows, at, tau, known):
    """Each safe new version of one row, from one clean donor's values in its dirty columns."""
    columns = sorted({c for itemset in known if holds(rows[at], itemset) for c, _ in itemset})
    donors = [row for row in rows if not any(holds(row, itemset) for itemset in known)]
    versions = {
        tuple(donor[c] if c in chosen else value for c, value in enumerate(rows[at]))
        for donor in donors
        for size in range(1, len(columns) + 1)
        for chosen in combinations(columns, size)
    }
    return {
        version
        for version in versions
        if not any(holds(version, itemset) for itemset in known)
        and forbidden([*rows[:at], version, *rows[at + 1 :]], tau) <= known
    }
