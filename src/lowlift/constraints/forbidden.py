"""Combinations of values that no row should hold.

False alarms are estimated by leaving one row out: a row of the learned table would have broken a
rule if, without that row, one of its itemsets had been rare enough to be a rule.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import product
from typing import Self

import msgspec
import numpy as np
import polars as pl

from lowlift.arrays import Flags, Floats, Ints
from lowlift.constraints.constraint import Constraint, Precedent, Profiles, breaches_of
from lowlift.constraints.holoclean import held_texts
from lowlift.constraints.sql_row import ISO_DAY, SqlRow
from lowlift.constraints.tables import Checked
from lowlift.domains.profiles import MISSING_LABEL, Combination, Profile
from lowlift.domains.sql import among
from lowlift.errors import LowliftError
from lowlift.mining import Itemsets, Search, find_holders
from lowlift.mining.rarities import (
    has_subset_among,
    is_beyond_chance,
    minimal_levels,
    search_with_empty_itemsets,
)
from lowlift.phrases import counted, name_items, roughly
from lowlift.runtime.resources import Resources
from lowlift.sql_text import sql
from lowlift.table.dataset import Dataset

COMBINATION_ALARMS = 0.0006  # the share of correct rows that may hold any learned combination
FEW_ALARMS = 5  # A lift limit estimated from fewer alarms, as in a small table, is halved.
# An itemset expected in this many rows, and seen in none, is a rule whatever the lift limit.
MANY_EXPECTED = 250
HIGHEST_LIFT = Fraction(1, 10)
LARGEST_SIZE = 3
MOST_RULES = 3000
MOST_HOLDERS = 5_000_000
_TRUTHS = {"true t yes y 1": ["true", "1"], "false f no n 0": ["false", "0"]}
_TRUTH_WORDS = " ".join(_TRUTHS).split()


class Forbidden(Constraint, frozen=True, tag="forbidden"):
    """A combination of values that no row should hold.

    Attributes
    ----------
    items : mapping of str to str
        The value of each column. For a number or date it is the label of a bin.
    seen, expected : int and float, or None
        The rows that held it in the learned table, and those that its parts predicted. A rule
        that a person wrote has neither.
    """

    items: Combination
    seen: int | None = None
    expected: float | None = None

    evidence = "combination"

    @property
    def column_names(self) -> tuple[str, ...]:
        return tuple(self.items)

    @property
    def odd_values(self) -> Combination:
        return self.items if self.is_excusable else frozendict()

    def describe(self, profiles: Profiles = frozendict()) -> str:
        if self.seen is None or self.expected is None:
            return f"{name_items(self.items)}: the rules allow none"
        counts = f"{counted(self.seen, 'row')}, where about {roughly(self.expected)} were expected"
        return f"{name_items(self.items)}: the learned table had {counts}"

    def describe_change(self, profiles: Profiles) -> str:
        return f"leave the forbidden {name_items(self.items)}"

    def rows_breaking(self, table: Checked) -> Ints:
        return self.breaches([self], table)["row"].to_numpy()

    @classmethod
    def breaches(cls, constraints: Sequence[Self], table: Checked) -> pl.DataFrame:
        """There may be thousands, so all are looked up in one index of the table."""
        itemsets, at = table.view.itemsets_of([one.items for one in constraints])
        if not len(at):
            return breaches_of([])
        held, rows = find_holders(table.view.dataset, itemsets)
        return pl.DataFrame({"row": rows, "constraint": at[held]})

    def sql(self, row: SqlRow) -> str:
        def has(name: str, label: str) -> str:
            if row.profiles[name].is_binned:
                return sql(t"{row.parsed(name, 'label'):sql} = {label}")
            if label == MISSING_LABEL:
                return row.is_missing(name)
            texts = _as_cast(label, row.values.get(name, ()))
            return among(row.text_to_compare(name, [label]), texts)

        return " AND ".join(has(name, label) for name, label in self.items.items())

    def denials(self, profiles: Profiles, values: Mapping[str, Sequence[str]]) -> list[str]:
        """There is one for each way to spell the missing values."""
        choices = [
            [
                f'EQ(t1.{name},"{text}")'
                for text in held_texts(profiles[name], label, values.get(name, ()))
            ]
            for name, label in self.items.items()
        ]
        return ["t1&" + "&".join(predicates) for predicates in product(*choices)]

    def reading(self, profile: Profile) -> Profile:
        return profile.with_values([self.items[profile.name]])

    def after_reading(self, profiles: Profiles) -> Self:
        for name in self.items:
            if not profiles[name].is_mined:
                raise LowliftError(f'{name!r} is in a combination, so give it the role "category"')
        return msgspec.structs.replace(self, items=as_labels(self.items, profiles))

    @classmethod
    def learn(cls, precedent: Precedent) -> Sequence[Self]:
        if not precedent.mined_size:
            return []
        mined, size = precedent.table.view.dataset, min(precedent.mined_size, LARGEST_SIZE)
        found = _choose_itemsets(mined, size, precedent.trust, precedent.table.resources)
        counts = found.support.tolist(), (found.product / mined.height).round(1).tolist()
        return list(map(cls, mined.named(found.items), *counts, strict=True))


class Impossible(Forbidden, frozen=True):
    """A combination that a person has ruled out. Nothing waives it, and no row is excused."""

    is_excusable = False


def as_labels(items: Combination, profiles: Profiles) -> Combination:
    """Read a combination as a person wrote it. A bin that does not exist would never match."""
    if not items:
        raise LowliftError("a combination is empty")
    return {name: _as_label(text, profiles[name]) for name, text in items.items()}


@lru_cache(maxsize=1 << 12)
def _as_label(text: str, profile: Profile) -> str:
    if text in profile.missing:
        return MISSING_LABEL
    if profile.is_binned and text not in profile.recoding(pl.Series(dtype=pl.String))[1]:
        bins = ", ".join(map(repr, profile.bin_labels()))
        raise LowliftError(f"{profile.name!r} has no bin {text!r}; its bins are {bins}")
    return text


def _as_cast(label: str, known: Sequence[str]) -> list[str]:
    """Return the label, and what it casts to if stored as a boolean, a float or a timestamp."""
    others = [f"{label}.0"] * bool(re.fullmatch(r"-?\d+", label))
    others += [f"{label} 00:00:00"] * bool(ISO_DAY.fullmatch(label))
    is_truth = all(text.lower() in _TRUTH_WORDS for text in known if text)
    for words, casts in _TRUTHS.items():
        others += casts * (label.lower() in words.split() and is_truth)
    return list(dict.fromkeys([label, *(text for text in others if text not in known)]))


def _choose_itemsets(dataset: Dataset, size: int, trust: Floats, resources: Resources) -> Itemsets:
    """Choose the itemsets to forbid: minimal ones whose lift stays low even with one more row."""
    search = search_with_empty_itemsets(dataset, HIGHEST_LIFT, size, resources)
    rare = _rare_itemsets(search)
    lifts = (rare.support + 1) * dataset.height / rare.product
    is_chosen = lifts < _lift_limit(dataset, rare[rare.support > 0], trust)
    is_chosen |= (rare.support == 0) & (lifts <= 1 / MANY_EXPECTED)
    is_chosen &= is_beyond_chance(rare, search)
    chosen = rare[is_chosen].sorted_by(lifts[is_chosen])
    pairs = chosen.items[chosen.sizes == 2]
    return chosen[(chosen.sizes == 2) | ~has_subset_among(chosen.items, pairs)][:MOST_RULES]


def _rare_itemsets(search: Search) -> Itemsets:
    """Mine the itemsets that, with one row fewer, would be in no row or too rare for chance.

    Those with a subset that no row holds are left out.
    """

    def is_rare(level: Itemsets) -> Flags:
        without_one = replace(level, support=(level.support - 1).clip(0))
        return (level.support == 1) | is_beyond_chance(without_one, search)

    return Itemsets.concatenate(list(minimal_levels(search, is_rare, most_support=0)))


def _lift_limit(dataset: Dataset, seen: Itemsets, trust: Floats) -> float:
    """Return the lift below which itemsets can be forbidden without too many false alarms.

    Each row is taken as new, and raises an alarm at the lowest lift of its `seen` itemsets.
    """
    if not len(seen):
        return float(HIGHEST_LIFT)
    seen = seen.sorted_by(seen.lift(dataset.height))
    lifts = np.append(seen.lift(dataset.height), float(HIGHEST_LIFT))
    listed = int(np.searchsorted(seen.support.cumsum(), MOST_HOLDERS)) + 1
    held, rows = find_holders(dataset, seen.items[:listed])
    lowest = np.full(dataset.height, lifts[min(listed, len(seen))])
    np.minimum.at(lowest, rows, lifts[held])
    order = np.argsort(lowest, kind="stable")
    alarms = trust[order].cumsum()
    # A count of alarms may well be two standard deviations under its mean.
    bounds = alarms + 2 * np.sqrt(alarms)
    allowed = int(np.searchsorted(bounds, COMBINATION_ALARMS * dataset.height))
    limit = float(lowest[order[min(allowed, len(order) - 1)]])
    return limit if allowed >= FEW_ALARMS or limit == float(HIGHEST_LIFT) else limit / 2
