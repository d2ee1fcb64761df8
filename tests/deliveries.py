"""A month of payments, and the ways in which its delivery may go wrong."""

import json

import numpy as np
import polars as pl


def payments(month, rows=400):
    """Amounts have a heavy tail, and drift upwards by half each month."""
    random = np.random.default_rng(month)
    return pl.DataFrame(
        {
            "id": [f"P{month}-{at:04}" for at in range(rows)],
            "account": random.choice(["rent", "fees", "grants"], rows),
            "amount": [f"{one:.2f}" for one in 1.5**month * random.lognormal(6, 1, rows)],
            "day": [f"2024-{month:02}-{day:02}" for day in random.integers(1, 29, rows)],
            "order": random.choice(["", "open", "closed"], rows, p=[0.2, 0.4, 0.4]),
        }
    )


def spoilt(table):
    """Each wrong delivery, under the rule that it breaks."""
    amount = pl.col("amount")
    return {
        "required": table.with_columns(amount=pl.lit("")),
        "domain": table.with_columns(amount="£" + amount),
        "unique": pl.concat([table, table]),
        "level": table.with_columns((amount.cast(pl.Float64) * 1000).round(2).cast(pl.String)),
        "blanks": table.with_columns(order=pl.lit("")),
    }


def stated(folder, *constraints, **fields):
    """A rules file with no more than a person would write."""
    (path := folder / "stated.json").write_text(json.dumps({"constraints": constraints, **fields}))
    return path
