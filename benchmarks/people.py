"""Invented people, some of whom have a second record with errors in it."""

import numpy as np
import polars as pl
from faker.providers.person import de_DE, en_US, es_ES

PROVIDERS = de_DE.Provider, en_US.Provider, es_ES.Provider


def people(count: int, seed: int = 0) -> pl.DataFrame:
    rng = np.random.default_rng(seed)

    def pick(texts: list[str]) -> pl.Series:
        """Some of the texts are far commoner than others."""
        shuffled = pl.Series(texts).sort().shuffle(0)
        return shuffled.gather((len(texts) * rng.random(count) ** 2).astype(int))

    def numbers(low: int, high: int) -> pl.Series:
        return pl.Series(rng.integers(low, high, count)).cast(pl.String)

    given = list({name for one in PROVIDERS for name in one.first_names if " " not in name})
    family = list({name for one in PROVIDERS for name in one.last_names})
    first, last = pick(given), pick(family)
    columns = {
        "first_name": first,
        "last_name": last,
        "born": np.datetime64("1940-01-01") + rng.integers(24_000, size=count).astype("m8[D]"),
        "street": numbers(1, 300) + " " + pick(family) + pick([" Road", " Lane", " Street"]),
        "city": pick(sorted(family)[::8]) + "ton",
        "email": (first + "." + last + numbers(1, 999)).str.to_lowercase()
        + pick(["@example.com", "@example.org", "@example.net"]),
    }
    return pl.DataFrame(columns).cast(pl.String)


def with_copies(
    table: pl.DataFrame, share: float, seed: int = 0
) -> tuple[pl.DataFrame, np.ndarray]:
    """Add copies with typos, blanks and changed values. Also return each row's true entity."""
    rng = np.random.default_rng(seed)
    originals = rng.integers(len(table), size=round(share * len(table)))
    copies = {}
    for column in table:
        own, luck = column.gather(originals), pl.Series(rng.random(len(originals)))
        mistyped = own.str.replace(r"^(...)(\w)(\w)", "$1$3$2")
        if column.name == "born":
            mistyped = own.str.replace(r"\d$", "1")
        other = column.gather(rng.integers(len(table), size=len(originals)))
        spoilt = own.zip_with(luck > 0.15, mistyped).zip_with(luck < 0.97, other)
        copies[column.name] = spoilt.set((luck > 0.87) & (luck < 0.97), "")
    order = rng.permutation(len(table) + len(originals))
    entities = np.concatenate([np.arange(len(table)), originals])
    return pl.concat([table, pl.DataFrame(copies)])[order], entities[order]


def pair_scores(truth: np.ndarray, found: np.ndarray) -> tuple[float, float, float]:
    """The precision, recall and F1 of the pairs of rows that are grouped."""

    def pairs(*labels: np.ndarray) -> int:
        sizes = np.unique(np.stack(labels), axis=1, return_counts=True)[1]
        return int((sizes * (sizes - 1) // 2).sum())

    right, claimed, true = pairs(truth, found), pairs(found), pairs(truth)
    return right / max(claimed, 1), right / max(true, 1), 2 * right / max(claimed + true, 1)
