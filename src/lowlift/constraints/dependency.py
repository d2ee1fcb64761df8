"""Functional dependencies: one column fixes another, as a zip code fixes its city."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Flags, Ints
from lowlift.constraints.constraint import Constraint, Precedent, Profiles
from lowlift.constraints.holoclean import is_safe_name
from lowlift.constraints.sql_row import SqlRow
from lowlift.constraints.tables import Checked
from lowlift.domains.missing import is_missing
from lowlift.domains.sql import session_text
from lowlift.phrases import shown
from lowlift.table.dataset import Block
from lowlift.table.pairs import count_pairs, firsts_of, pair_keys, seconds_of

# A value breaks a dependency if at most 1 in this many of its group's rows have it. A more even
# split is as likely to be two things that share a name.
MINORITY = 4
DEPENDENCY_ALARMS = 0.0002  # the share of correct rows that may break any learned dependency


class Dependency(Constraint, frozen=True, tag="dependency"):
    """The rows with one value of the `determinant`, a *group*, agree in the `dependent`."""

    determinant: str
    dependent: str

    evidence = "group"

    @property
    def column_names(self) -> tuple[str, str]:
        return self.determinant, self.dependent

    def describe(self, profiles: Profiles) -> str:
        determinant, dependent = map(shown, self.column_names)
        return f"{dependent} differs from other rows with the same {determinant}"

    def rows_breaking(self, table: Checked, one_in: int = MINORITY) -> Ints:
        """The rows whose value at most 1 in `one_in` of their group have, not counting blanks."""
        dataset = table.dataset
        first, second = map(dataset.position, self.column_names)
        keys, counts = count_pairs(dataset, first, second)
        groups, codes = firsts_of(keys), seconds_of(keys)
        is_split = np.bincount(groups)[groups] > 1
        if not is_split.any():
            return np.empty(0, np.int64)
        groups, codes, counts = groups[is_split], codes[is_split], counts[is_split]
        votes = counts * _is_known(table, self.determinant, groups)
        votes *= _is_known(table, self.dependent, codes)
        is_outvoted = (votes > 0) & (one_in * votes <= np.bincount(groups, votes)[groups])
        pairs = pair_keys(groups[is_outvoted], codes[is_outvoted])
        is_suspect = np.bincount(groups[is_outvoted], minlength=len(dataset.counts[first])) > 0
        return np.concatenate(
            dataset.blocks.map(_rows_with_pairs, first, second, is_suspect, pairs)
        )

    def sql(self, row: SqlRow) -> str:
        group, value = map(session_text, self.column_names)
        are_known = " AND ".join(f"NOT {row.is_missing(name)}" for name in self.column_names)
        votes = (
            f"SELECT {group} AS group_text, {value} AS value_text, count(*) AS own, "
            f"sum(count(*)) OVER (PARTITION BY {group}) AS total FROM {row.source} "
            f"WHERE {are_known} GROUP BY 1, 2"
        )
        is_minority = f"{MINORITY} * own <= total"
        outvoted = f"SELECT group_text, value_text FROM ({votes}) AS votes WHERE {is_minority}"
        return f"({group}, {value}) IN (\n    {outvoted}\n  )"

    def denials(self, profiles: Profiles, values: Mapping[str, Sequence[str]]) -> list[str]:
        first, second = self.column_names
        denial = f"t1&t2&EQ(t1.{first},t2.{first})&IQ(t1.{second},t2.{second})"
        return [denial] if is_safe_name(first) and is_safe_name(second) else []

    @classmethod
    def learn(cls, precedent: Precedent) -> Sequence[Self]:
        """Choose the least violated first, while few trusted rows break any."""
        trust = precedent.trust
        broken = {one: one.rows_breaking(precedent.table, 2) for one in cls.guess(precedent)}
        alarms, chosen = np.empty(0, np.int64), set()
        for one in sorted(broken, key=lambda one: float(trust[broken[one]].sum())):
            more = np.union1d(alarms, broken[one])
            if trust[more].sum() <= DEPENDENCY_ALARMS * len(trust):
                alarms = more
                chosen.add(one)
        return [one for one in broken if one in chosen]


def _is_known(table: Checked, name: str, codes: Ints | Codes) -> Flags:
    return ~is_missing(table.values(name).gather(codes), table.profiles[name].missing)


def _rows_with_pairs(block: Block, first: int, second: int, is_suspect: Flags, pairs: Ints) -> Ints:
    rows = np.flatnonzero(is_suspect[block.codes[first]])
    keys = pair_keys(block.codes[first][rows], block.codes[second][rows])
    return rows[pl.Series(keys).is_in(pl.Series(pairs).implode()).to_numpy()] + block.start
