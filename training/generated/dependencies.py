"""Correct tables whose columns depend on each other, with histories, exceptions and rules."""

import numpy as np
import polars as pl

from training.generated.vocabulary import Random, distinct_values, skewed, valid_neighbour

Columns = dict[str, np.ndarray]


def generate(rng: Random) -> pl.DataFrame:
    makers = [records, population, survey, reports, catalogue]
    return as_frame(makers[rng.choice(5, p=[0.48, 0.22, 0.05, 0.12, 0.13])](rng))


def as_frame(columns: Columns) -> pl.DataFrame:
    return pl.DataFrame({name: list(map(str, cells)) for name, cells in columns.items()})


def records(rng: Random) -> Columns:
    """Rows about entities over time, with attributes that depend on the entity or on each other."""
    height = int(np.exp(rng.uniform(np.log(400), np.log(9000))))
    count = max(int(height / np.exp(rng.uniform(np.log(3), np.log(60)))), 8)
    if rng.random() < 0.5:  # a panel
        entity, step = np.divmod(np.arange(height), -(-height // count))
        day = 30 * step
    else:
        entity = skewed(rng, count, height)
        day = rng.integers(900, size=height)
        step = day
    columns = {
        "entity": distinct_values(
            rng, count, rng.choice(["code", "code", "phrase", "word", "digits"])
        )[entity]
    }
    if has_time := rng.random() < 0.85:
        is_dated = step is day or rng.random() < 0.7
        columns["time"] = np.datetime64("2019-01-01") + day if is_dated else 1990 + step
    for at in range(rng.integers(0, 4)):
        values = int(rng.integers(2, 12 if rng.random() < 0.75 else 400))
        columns[f"free{at}"] = distinct_values(rng, values)[skewed(rng, values, height)]
    columns["measure"] = rng.normal(70, 15, height).round(rng.integers(3))
    parent = np.arange(count)
    attributes = int(rng.integers(1, 9))
    own_share = rng.choice([0.1, 0.2, 0.7])
    for at in range(attributes):
        parent = parent if rng.random() < 0.4 else np.arange(count)
        values = max(int(np.exp(rng.uniform(np.log(2), np.log(parent.max() + 2)))), 2)
        is_own = rng.random() < own_share
        parent = np.arange(count) if is_own else skewed(rng, values, parent.max() + 1)[parent]
        is_amount = rng.random() < 0.25
        pool = distinct_values(
            rng, parent.max() + 1, rng.choice(["amount", "round"]) if is_amount else None
        )
        cells = columns[f"attribute{at}"] = pool[parent[entity]]
        if rng.random() < 0.9 / attributes + 0.1:
            ways = [_explained, _explained, _homonyms, _habits] + [
                _changes,
                _changes,
                _last_states,
            ] * has_time
            ways += [_fallbacks] * 4 * (attributes == 1)
            ways[rng.integers(len(ways))](rng, columns, cells, entity, day, is_amount)
    return columns


def ledger(rng: Random) -> Columns:
    """Many entities with a few rows each, and one attribute that nothing else speaks for."""
    height = int(np.exp(rng.uniform(np.log(1000), np.log(20_000))))
    count = int(height / np.exp(rng.uniform(np.log(3), np.log(30))))
    entity = rng.integers(count, size=height) if rng.random() < 0.6 else skewed(rng, count, height)
    day = rng.integers(900, size=height)
    values = int(np.exp(rng.uniform(np.log(4), np.log(count / 2))))
    cells = distinct_values(rng, values)[skewed(rng, values, count)[entity]]
    names = distinct_values(rng, count, rng.choice(["code", "phrase", "invented"]))
    if rng.random() < 0.25:  # as with counties, many of which share a name
        is_shared = rng.random(count) < rng.uniform(0.1, 0.4)
        names[is_shared] = rng.choice(names[is_shared], is_shared.sum())
    columns = {
        "holder": names[entity],
        "time": np.datetime64("2019-01-01") + day,
        "free": distinct_values(rng, 5)[skewed(rng, 5, height)],
        "attribute": cells,
    }
    if rng.random() < 0.4:
        way = [_changes, _last_states, _explained, _fallbacks][rng.integers(4)]
        way(rng, columns, cells, entity, day, False)
    return columns


def register(rng: Random) -> Columns:
    """A join: each row repeats all that is known of its entity, and of the place where that is."""
    height = int(np.exp(rng.uniform(np.log(500), np.log(4000))))
    count = int(height / np.exp(rng.uniform(np.log(2), np.log(14))))
    entity = rng.integers(count, size=height) if rng.random() < 0.6 else skewed(rng, count, height)
    places = max(int(count / rng.uniform(1, 4)), 5)
    place = rng.integers(places, size=count)[entity]
    regions = int(rng.integers(4, 50))
    columns = {"region": distinct_values(rng, regions)[skewed(rng, regions, places)[place]]}
    for owner, size in ((entity, count), (place, places)):
        for _ in range(rng.integers(1, 5)):
            kind = rng.choice(["code", "digits", "serial", "phrase", "invented", "word"])
            is_shared = kind in ("word", "invented") and rng.random() < 0.6  # as first names are
            values = skewed(rng, size, size) if is_shared else np.arange(size)
            cells = columns[f"attribute{len(columns)}"] = distinct_values(rng, size, kind)[
                values[owner]
            ]
            if rng.random() < 0.15:
                _habits(rng, columns, cells, owner, owner, False)
    for at in range(rng.integers(0, 3)):
        columns[f"free{at}"] = distinct_values(rng, 12)[skewed(rng, 12, height)]
    return {name: columns[name] for name in rng.permutation(list(columns))}


def _other_values(rng: Random, cells: np.ndarray, rows: np.ndarray, is_amount: bool) -> np.ndarray:
    """New values for some rows. Equal old values get equal new ones."""
    olds, at = np.unique(cells[rows], return_inverse=True)
    if is_amount:
        factor = rng.choice([-1, 0, 0.5, 1.02, 1.05, 1.1])
        return np.array([f"{float(old) * factor:.{2 * ('.' in old)}f}" for old in olds], object)[at]
    if rng.random() < 0.35:
        return distinct_values(rng, 1, "word")[0 * at]
    return rng.choice(cells, len(olds))[at]


def _share(rng: Random) -> float:
    return float(np.exp(rng.uniform(np.log(0.01), np.log(0.4))))


def _changes(
    rng: Random, _: Columns, cells: np.ndarray, entity: np.ndarray, day: np.ndarray, is_amount: bool
) -> None:
    """Some entities move, or get a raise, and keep the new value from then on."""
    starts = np.quantile(day, rng.uniform(0.3, 1, entity.max() + 1 if rng.random() < 0.6 else 1))
    starts = np.where(rng.random(entity.max() + 1) < _share(rng), starts, np.inf)
    rows = np.flatnonzero(day >= starts[entity])
    moved = rng.choice(cells, entity.max() + 1)[entity[rows]]
    cells[rows] = _other_values(rng, cells, rows, True) if is_amount else moved


def _last_states(
    rng: Random, _: Columns, cells: np.ndarray, entity: np.ndarray, day: np.ndarray, is_amount: bool
) -> None:
    """The last record of some entities closes them."""
    last = np.zeros(entity.max() + 1)
    np.maximum.at(last, entity, day)
    rows = np.flatnonzero((day == last[entity]) & (rng.random(len(last)) < _share(rng))[entity])
    cells[rows] = _other_values(rng, cells, rows, is_amount)


def _explained(
    rng: Random, columns: Columns, cells: np.ndarray, _: np.ndarray, __: np.ndarray, is_amount: bool
) -> None:
    """Rows of a rare type, such as refunds, have another value or none."""
    values = int(rng.integers(1, 6))
    types = distinct_values(rng, values + 1, "word")
    is_special = rng.random(len(cells)) < _share(rng) / 3
    columns[f"type{len(columns)}"] = types[
        np.where(is_special, values, skewed(rng, values, len(cells)))
    ]
    rows = np.flatnonzero(is_special & (rng.random(len(cells)) < rng.choice([1, 1, 0.7, 0.4])))
    cells[rows] = "" if rng.random() < 0.25 else _other_values(rng, cells, rows, is_amount)


def _homonyms(
    rng: Random, columns: Columns, _: np.ndarray, entity: np.ndarray, __: np.ndarray, ___: bool
) -> None:
    """A few entities, with few rows, share the name of another."""
    names = columns["entity"]
    for one in np.argsort(np.bincount(entity))[: rng.integers(1, 8)]:
        names[entity == one] = rng.choice(names)


def _habits(
    rng: Random, _: Columns, cells: np.ndarray, entity: np.ndarray, __: np.ndarray, ___: bool
) -> None:
    """Some entities often stray from their usual value."""
    rows = np.flatnonzero(rng.random(len(cells)) < rng.beta(0.4, 2.5, entity.max() + 1)[entity])
    cells[rows] = rng.choice(cells, (entity.max() + 1, 2))[
        entity[rows], rng.integers(2, size=len(rows))
    ]


def _fallbacks(
    rng: Random, _: Columns, cells: np.ndarray, __: np.ndarray, ___: np.ndarray, ____: bool
) -> None:
    """Any entity now and then has one and the same other value, such as the head office."""
    cells[rng.random(len(cells)) < _share(rng) / 10] = rng.choice(cells)


def population(rng: Random) -> Columns:
    """Categories that each lean on one or two others, with combinations that cannot occur."""
    height = int(np.exp(rng.uniform(np.log(500), np.log(30_000))))
    width = int(rng.integers(6, 13 if height > 10_000 else 22))
    strictness = rng.uniform(0.1, 0.7)
    evenness = np.exp(rng.uniform(np.log(0.3), np.log(3)))
    leakiness = rng.choice([0, 0.3, 0.5, 0.8])
    codes: list[np.ndarray] = []
    for at in range(width):
        values = int(np.exp(rng.uniform(np.log(2), np.log(16))))
        context = np.zeros(height, int)
        for parent in rng.permutation(at)[: rng.integers(1, 3)]:
            context = context * (codes[parent].max() + 1) + codes[parent]
        chances = rng.gamma(evenness, size=(context.max() + 1, values)) / np.arange(1, values + 1)
        if rng.random() < 0.6:
            is_barred = rng.random(chances.shape) > rng.uniform(0, 0.5)
            is_barred &= rng.random((len(chances), 1)) < strictness
            is_barred[np.arange(len(chances)), chances.argmax(axis=1)] = False
            # Beside the rules that nothing breaks, real tables have many that a few true rows do.
            leaks = np.exp(rng.uniform(np.log(0.002), np.log(0.2), chances.shape))
            is_leaky = rng.random(chances.shape) < leakiness
            # But they seldom have one that is about most of their rows.
            is_leaky &= np.bincount(context)[:, None] < 0.15 * height
            chances *= np.where(is_barred, leaks * is_leaky, 1)
        bounds = chances.cumsum(axis=1) / chances.sum(axis=1, keepdims=True)
        codes.append((bounds[context] < rng.random(height)[:, None]).sum(axis=1))
    kind = rng.choice(["word", "word", "phrase", "letters"])
    return {
        f"c{at}": distinct_values(rng, own.max() + 1, kind)[own] for at, own in enumerate(codes)
    }


def survey(rng: Random) -> Columns:
    """Answers that go together, with questions and whole pages skipped."""
    height = int(rng.integers(400, 4000))
    answers = distinct_values(rng, int(rng.integers(2, 6)), "word")
    mood = rng.normal(size=height)
    noise = rng.uniform(0.2, 1.5)
    skipping = np.where(rng.random(height) < rng.uniform(0, 0.3), 0.97, rng.uniform(0.002, 0.1))
    columns = {"id": np.arange(height)}
    for at in range(rng.integers(5, 20)):
        score = mood + noise * rng.normal(size=height)
        cuts = np.sort(rng.normal(size=len(answers) - 1))
        columns[f"q{at}"] = np.where(
            rng.random(height) < skipping, "", answers[np.searchsorted(cuts, score)]
        )
    return columns


def reports(rng: Random) -> Columns:
    """Each source's row on each thing. They agree, or some truly have values of their own."""
    things = int(rng.integers(40, 250))
    sources = int(rng.integers(5, 35))
    thing, source = np.nonzero(rng.random((things, sources)) < rng.uniform(0.6, 1.2))
    columns = {
        "thing": distinct_values(rng, things, "code")[thing],
        "source": distinct_values(rng, sources, "word")[source],
    }
    differing = rng.beta(0.5, 3, sources) * (rng.random() < 0.3)
    for at in range(rng.integers(2, 6)):
        pool = distinct_values(
            rng,
            3 * things,
            "amount" if differing.any() else rng.choice(["amount", "code", "digits"]),
        )
        is_own = rng.random(len(thing)) < differing[source]
        name = f"offer{at}" if differing.any() else f"fact{at}"
        columns[name] = pool[np.where(is_own, rng.integers(len(pool), size=len(thing)), thing)]
    return columns


def catalogue(rng: Random) -> Columns:
    """Categories with a long tail, in which rare true values lie close to common ones."""
    height = int(rng.integers(500, 6000))
    columns = {"id": np.arange(height), "amount": np.exp(rng.normal(4, 1, height)).round(2)}
    for at in range(rng.integers(1, 5)):
        values = int(np.exp(rng.uniform(np.log(3), np.log(80))))
        pool = distinct_values(
            rng, values, rng.choice(["word", "word", "phrase", "code", "letters"])
        )
        cells = columns[f"label{at}"] = pool[skewed(rng, values, height)]
        for common in rng.choice(cells, rng.integers(0, 10)):
            cells[rng.integers(height, size=rng.geometric(0.3))] = valid_neighbour(rng, common)
    return columns
