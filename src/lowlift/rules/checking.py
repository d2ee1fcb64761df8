"""How a table differs from the rules, other than by breaking them: in columns and in values."""

import polars as pl

from lowlift.domains.view import View
from lowlift.errors import LowliftError
from lowlift.rules.model import RuleSet
from lowlift.table.dataset import Dataset

UNSEEN = pl.Schema({"column": pl.String, "value": pl.String, "rows": pl.Int64})


def require_columns(rules: RuleSet, dataset: Dataset, name: str) -> None:
    if lacking := [column for column in rules.needed_columns if column not in dataset.names]:
        raise LowliftError(f"{name} has no column {lacking[0]!r}, which the rules need")


def unseen_values(view: View, rules: RuleSet) -> pl.DataFrame:
    """The values whose category or bin the learned table did not have, commonest first."""
    found, dataset = [pl.DataFrame(schema=UNSEEN)], view.source
    for column, (codes, labels) in view.recodings.items():
        if (name := dataset.names[column]) in rules.values:
            is_new = ~labels.is_in(list(rules.values[name])).to_numpy()[codes]
            value, rows = dataset.values[column].filter(is_new), dataset.counts[column][is_new]
            counted = pl.DataFrame({"value": value, "rows": rows})
            found.append(counted.select(pl.lit(name).alias("column"), "value", "rows"))
    return pl.concat(found).sort("rows", descending=True, maintain_order=True)
