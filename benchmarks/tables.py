"""Seeded, realistic tables of any size, with planted errors.

usage: python benchmarks/tables.py ROWS OUT.csv [--columns N] [--seed N]
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

CUSTOMERS = 100_000
ERROR_SHARE = 0.003  # of rows, in equal parts contradictions, typos and wrong group values
SYLLABLES = ["ba", "dor", "fen", "gil", "ka", "lun", "mo", "nes", "pra", "ril", "sot", "tu", "vex"]


class Generated(NamedTuple):
    """`errors` has the row, column, kind and true value of each planted error."""

    table: pl.DataFrame
    errors: pl.DataFrame


def generate(height: int, width: int = 12, seed: int = 0) -> Generated:
    """Orders: an ID, a customer with a city, and skewed columns that depend on each other."""
    rng = np.random.default_rng(seed)
    customer = rng.integers(min(CUSTOMERS, max(height // 5, 1)), size=height)
    product = _skewed(rng, 60, height)
    channel = _skewed(rng, 4, height)
    payment = np.where(channel == 0, 1 + _skewed(rng, 3, height), _skewed(rng, 2, height) * 4)
    columns = {
        "order": pl.select(
            pl.format("N{}", pl.Series(rng.permutation(height) + 10**7))
        ).to_series(),
        "customer": _words(rng, CUSTOMERS).gather(customer),
        "city": _words(rng, 800).gather(_skewed(rng, 800, CUSTOMERS)[customer]),
        "product": _words(rng, 60).gather(product),
        "department": _words(rng, 6).gather(product % 6),
        "channel": _words(rng, 4).gather(channel),
        "payment": _words(rng, 5).gather(payment),
        "delivery": _words(rng, 3).gather(np.where(channel == 0, 0, 1 + (payment == 4))),
        "status": _words(rng, 7).gather(_leaning(rng, channel, 7)),
        "quantity": pl.Series(1 + _leaning(rng, product, 9)),
        "amount": pl.Series(np.exp(rng.normal(3 + product % 3 / 2, 1)).round(2)),
        "day": pl.Series(rng.integers(18_000, 20_000, height).astype("datetime64[D]")),
    }
    parent = product
    for at in range(len(columns), width):
        columns[f"extra{at}"], parent = _extra_column(rng, at, columns, parent)
    return _plant_errors(rng, pl.DataFrame(columns))


def sales(height: int, seed: int = 0) -> pl.DataFrame:
    """Correct sales, with long tails, refunds, sums and dates in order."""
    rng = np.random.default_rng(seed)
    product = _skewed(rng, 80, height)
    price = np.exp(rng.normal(3, 1.3, 80)).round(2)[product]
    quantity = rng.zipf(2.2, height).clip(max=400)
    is_refund = rng.random(height) < 0.02
    net = (np.where(is_refund, -1, 1) * quantity * price).round(2)
    tax = (net * rng.choice([0.07, 0.19], height)).round(2)
    ordered = np.datetime64("2021-01-01") + rng.integers(900, size=height).astype("m8[D]")
    columns = {
        "order": [f"SO-{at:06}" for at in range(height)],
        "customer": _words(rng, 900).gather(_skewed(rng, 900, height)),
        "product": _words(rng, 80).gather(product),
        "type": np.where(is_refund, "refund", "sale"),
        "ordered": ordered,
        "shipped": ordered + (rng.geometric(0.3, height) - 1).astype("m8[D]"),
        "quantity": np.where(is_refund, -quantity, quantity),
        "price": [f"{one:.2f}" for one in price],
        "net": [f"{one:.2f}" for one in net],
        "tax": [f"{one:.2f}" for one in tax],
        "gross": [f"{one:.2f}" for one in net + tax],
    }
    return pl.DataFrame(columns).cast(pl.String)


def _skewed(rng: np.random.Generator, values: int, height: int) -> np.ndarray:
    weights = 1 / np.arange(2, values + 2)
    return rng.choice(values, height, p=weights / weights.sum()).astype(np.int32)


def _leaning(rng: np.random.Generator, parent: np.ndarray, values: int) -> np.ndarray:
    own = _skewed(rng, values, len(parent))
    return np.where(rng.random(len(parent)) < 0.4, parent % values, own)


def _words(rng: np.random.Generator, count: int) -> pl.Series:
    numbers = rng.choice(len(SYLLABLES) ** 6, count, replace=False)
    digits = [numbers // len(SYLLABLES) ** at % len(SYLLABLES) for at in range(6)]
    parts = [pl.Series(str(at), SYLLABLES).gather(digit) for at, digit in enumerate(digits)]
    return pl.select(
        pl.concat_str(parts[: 6 if count > 1000 else 5]).str.to_titlecase()
    ).to_series()


def _extra_column(
    rng: np.random.Generator, at: int, columns: dict[str, pl.Series], parent: np.ndarray
) -> tuple[pl.Series, np.ndarray]:
    """Mostly categories that lean on the one before; some copies, constants and serial numbers."""
    if at % 10 == 3:
        return list(columns.values())[-1], parent
    if at % 10 == 5:
        return pl.repeat("same", len(parent), eager=True), parent
    if at % 10 == 7:
        return pl.Series(rng.permutation(len(parent))), parent
    values = int(rng.integers(2, 15))
    codes = _leaning(rng, parent, values)
    return _words(rng, values).gather(codes), codes


def _plant_errors(rng: np.random.Generator, table: pl.DataFrame) -> Generated:
    rows = rng.choice(len(table), int(len(table) * ERROR_SHARE), replace=False)
    kinds = {"delivery": "contradiction", "status": "typo", "city": "group"}
    errors = []
    for (column, kind), own in zip(kinds.items(), np.array_split(rows, len(kinds)), strict=True):
        truth = table[column].gather(own)
        wrong = table[column].gather(rng.integers(len(table), size=len(own)))
        if kind == "typo":
            cuts = zip(truth, rng.integers(1, 8, len(own)), strict=True)
            wrong = pl.Series([text[:at] + text[at + 1 :] for text, at in cuts], dtype=pl.String)
        table = table.with_columns(
            table[column].clone().scatter(np.sort(own), wrong.gather(np.argsort(own)))
        )
        planted = pl.DataFrame({"row": own, "truth": truth}).filter(truth != wrong)
        errors.append(planted.with_columns(column=pl.lit(column), kind=pl.lit(kind)))
    return Generated(table, pl.concat(errors))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int)
    parser.add_argument("output", type=Path)
    parser.add_argument("--columns", type=int, default=12)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    generate(given.rows, given.columns, given.seed).table.write_csv(given.output)
