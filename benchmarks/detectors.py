"""How the search for names and for relations grows, and how quiet a nearly clean table is."""

from functools import partial

import numpy as np
import polars as pl
import wordfreq
from measuring import markdown, median_time
from tables import sales

import lowlift


def names(count: int) -> pl.DataFrame:
    """Names of two or three words in two rows each, and one in fifty also abbreviated."""
    rng = np.random.default_rng(0)
    words = [word.title() for word in wordfreq.top_n_list("en", 20_000)[500:] if word.isalpha()]
    picks = rng.integers(len(words), size=(count, 3)).tolist()
    full = [" ".join(words[at] for at in own[: 2 + own[0] % 2]) for own in picks]
    short = [" ".join(word[:4] for word in name.split()) for name in full[::50]]
    return pl.DataFrame({"name": [*full, *full, *short], "other": "same"})


def numbers(width: int, height: int = 10_000) -> pl.DataFrame:
    """Amounts, of which each tenth is the sum of two others."""
    values = np.exp(np.random.default_rng(0).normal(4, 1, (width, height))).round(2)
    values[9::10] = (values[0::10] + values[4::10]).round(2)
    return pl.DataFrame({f"amount{at}": own for at, own in enumerate(values)})


def growth(kind: str, sizes: dict[str, pl.DataFrame]) -> list[list[object]]:
    """The time beyond that of a scan with no evidence at all."""
    rows: list[list[object]] = []
    for size, table in sizes.items():
        seconds = [
            median_time(partial(lowlift.scan, table, evidence=one), 2) for one in ([], [kind])
        ]
        rows.append([kind, size, seconds[0], seconds[1] - seconds[0]])
    return rows


if __name__ == "__main__":
    lowlift.scan(names(3000))
    rows = growth("name", {f"{count:,} names": names(count) for count in (30_000, 300_000)})
    rows += growth("relation", {f"{width} columns": numbers(width) for width in (20, 200)})
    print(markdown(["Evidence", "Size", "Scan without it s", "Added s"], rows))
    listed = lowlift.scan(sales(10_000)).findings.filter(pl.col("confidence") >= 0.5)
    print(f"Of 10,000 correct sales, {listed['row'].n_unique()} are listed at 0.5 or more.")
