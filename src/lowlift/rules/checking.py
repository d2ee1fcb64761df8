"""Finding, without mining, the rows that break rules, and the values that the rules never saw."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Flags, Ints
from lowlift.domains.missing import is_missing
from lowlift.domains.profiles import Combination, Profile, Role
from lowlift.domains.view import View
from lowlift.errors import LowliftError
from lowlift.mining import Holders, find_holders
from lowlift.rules.model import RuleSet
from lowlift.table.dataset import Block, Dataset
from lowlift.table.pairs import count_pairs, firsts_of, pair_keys, seconds_of

# A value breaks a dependency if at most 1 in this many of its group's rows have it. A more even
# split is as likely to be two things that share a name.
MINORITY = 4
UNSEEN = pl.Schema({"column": pl.String, "value": pl.String, "rows": pl.Int64})


def require_columns(rules: RuleSet, dataset: Dataset, name: str) -> None:
    if lacking := [column for column in rules.needed_columns if column not in dataset.names]:
        raise LowliftError(f"{name} has no column {lacking[0]!r}, which the rules need")


def view_by(rules: RuleSet, dataset: Dataset) -> View:
    """Return a view of the table with its values mapped to the rules' categories and bins."""
    unknown = Profile("", Role.IGNORED, "the rules do not have it")
    profiles = [rules.columns.get(name, replace(unknown, name=name)) for name in dataset.names]
    return View.of(dataset, profiles)


def holders_of(view: View, combinations: Sequence[Combination]) -> Holders:
    """Pairs of a combination's index and a row that holds it."""
    itemsets, at = view.itemsets_of(combinations)
    if not len(at):
        return Holders(at, at)
    held, rows = find_holders(view.dataset, itemsets)
    return Holders(at[held], rows)


def outvoted_rows(view: View, determinant: int, dependent: int, one_in: int = MINORITY) -> Ints:
    """Return the rows that break the functional dependency of `dependent` on `determinant`.

    Rows are grouped by the determinant. A row is outvoted if at most 1 in `one_in` of its group
    have its dependent value. Rows in which either value is missing do not count.
    """
    dataset = view.source
    keys, counts = count_pairs(dataset, determinant, dependent)
    groups, codes = firsts_of(keys), seconds_of(keys)
    is_split = np.bincount(groups)[groups] > 1
    if not is_split.any():
        return np.empty(0, np.int64)
    groups, codes, counts = groups[is_split], codes[is_split], counts[is_split]
    votes = counts * (_is_known(view, determinant, groups) & _is_known(view, dependent, codes))
    is_outvoted = (votes > 0) & (one_in * votes <= np.bincount(groups, votes)[groups])
    pairs = pair_keys(groups[is_outvoted], codes[is_outvoted])
    is_suspect = np.bincount(groups[is_outvoted], minlength=len(dataset.counts[determinant])) > 0
    found = dataset.blocks.map(_rows_with_pairs, determinant, dependent, is_suspect, pairs)
    return np.concatenate(found)


def _is_known(view: View, column: int, codes: Ints | Codes) -> Flags:
    texts = view.source.values[column].gather(codes)
    return ~is_missing(texts, view.profiles[column].missing)


def _rows_with_pairs(block: Block, first: int, second: int, is_suspect: Flags, pairs: Ints) -> Ints:
    rows = np.flatnonzero(is_suspect[block.codes[first]])
    keys = pair_keys(block.codes[first][rows], block.codes[second][rows])
    return rows[pl.Series(keys).is_in(pl.Series(pairs).implode()).to_numpy()] + block.start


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
