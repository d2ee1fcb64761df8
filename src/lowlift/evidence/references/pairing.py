"""Pairing a table's columns with those of references, by what they hold.

A column is paired with the one that has most of its values. Pairs whose cells are mostly together
in a row of the reference form one constraint, and so a combination is tested too.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.constraints.reference import Link, OpenReference, Reference, keys_of, title_of
from lowlift.constraints.tables import Checked
from lowlift.constraints.valid_rows import is_unique, looked_up, spellings_of
from lowlift.domains.profiles import Role
from lowlift.errors import LowliftError
from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.references.overlap import Overlap, beyond_chance, overlap, with_decoys
from lowlift.files.addresses import Address
from lowlift.phrases import some_values
from lowlift.table import Column, Table

MOST_VALUES_COMPARED = 2_000
LEAST_AGREEMENT = 0.8  # beyond chance, for two pairs to form a combination
LEAST_LINKED = 0.9  # the share of a reference's rows that a link must reach


@dataclass(frozen=True, eq=False)
class Given:
    """A table that the user gave as a reference."""

    file: str
    table: Table


@dataclass(frozen=True, eq=False)
class _Listing:
    """A column of a reference."""

    given: Given
    column: Column

    @cached_property
    def spellings(self) -> pl.DataFrame:
        return spellings_of(self.column)

    @cached_property
    def is_unique(self) -> bool:
        return is_unique(self.column)

    @property
    def full_name(self) -> str:
        return f"{Address.parse(self.given.file).name}.{self.column.name}"

    def keys(self) -> pl.Series:
        return self.spellings["key"].gather(self.column.codes)


class _Pair(NamedTuple):
    name: str  # of the table's column
    listing: _Listing
    is_conclusive: bool = True
    by: tuple[_Listing, _Listing] | None = None  # the shared column, if it is in a linked table

    def keys(self) -> pl.Series:
        """Its key for each row of the main reference."""
        if self.by is None:
            return self.listing.keys()
        column = looked_up(self.by[0].column, self.by[1].column, self.listing.column)
        return _Listing(self.listing.given, column).keys()


def pair_columns(
    table: ProfiledTable, references: Sequence[Given], stated: Mapping[str, str]
) -> list[OpenReference]:
    """`stated` gives a reference's column for some of the table's, or "" to leave one unpaired."""
    listings = [_Listing(one, column) for one in references for column in one.table.columns]
    pairing = _Pairing(table, listings, stated)
    groups: list[list[_Pair]] = []
    for pair in pairing.pairs():
        joinings = (
            (pairing.agreement(group[0], way), group, way)
            for group in groups
            for way in pairing.ways_into(group, pair)
        )
        agreement, group, way = max(joinings, key=lambda one: one[0], default=(0, None, pair))
        is_stated = group is not None and way.by is None and {group[0].name, way.name} <= {*stated}
        if group is not None and (agreement >= LEAST_AGREEMENT or is_stated):
            group.append(way)
        elif pair.is_conclusive:
            groups.append([pair])
    used = {pair.listing.given for group in groups for pair in group}
    if unused := [one for one in references if one not in used]:
        raise LowliftError(
            f"no column of the table holds values of {title_of(unused[0].file)}, which has "
            f"{some_values(unused[0].table.names, 6)}; to name the columns, give `pair`"
        )
    return [_as_reference(group) for group in groups]


@dataclass(frozen=True)
class _Pairing:
    table: ProfiledTable
    listings: list[_Listing]
    stated: Mapping[str, str]
    _keys: dict[str, pl.Series] = field(default_factory=dict)

    def pairs(self) -> list[_Pair]:
        """Those with most values first, since a city tells its state, and not the reverse."""
        for name in self.stated:
            self.table.dataset.position(name)
        found = [
            pair
            for one in self.table.profiles
            if one.name not in self.table.settings.ignore and (pair := self._pair(one.name))
        ]
        return sorted(
            found, key=lambda one: (not one.is_conclusive, -len(one.listing.column.values))
        )

    def _pair(self, name: str) -> _Pair | None:
        if name in self.stated:
            return _Pair(name, self._named(self.stated[name])) if self.stated[name] else None
        column = self.table.columns[self.table.dataset.position(name)]
        if column.profile.role is Role.IGNORED or column.profile.domain.is_date:
            return None
        values = pl.DataFrame(
            {"key": self._keys_of(name), "text": column.texts, "rows": column.counts}
        )
        values = values.drop_nulls().group_by("key").agg(pl.min("text"), pl.sum("rows"))
        if values.is_empty():
            return None
        values = with_decoys(values.bottom_k(MOST_VALUES_COMPARED, by=pl.col("key").hash()))

        def merit(one: _Listing) -> tuple[Overlap, bool, bool]:
            is_namesake = one.column.name.lower() == name.lower()
            return overlap(values, one.spellings, is_namesake), is_namesake, one.is_unique

        merits = {one: merit(one) for one in self.listings}
        best = max(merits, key=merits.__getitem__)
        is_conclusive, share = merits[best][0]
        return _Pair(name, best, is_conclusive) if share else None

    def _named(self, name: str) -> _Listing:
        found = [one for one in self.listings if name in (one.column.name, one.full_name)]
        if len(found) > 1:
            choices = " or ".join(one.full_name for one in found)
            raise LowliftError(f"several references have a column {name!r}; write {choices}")
        if not found:
            names = some_values([one.column.name for one in self.listings], 12)
            raise LowliftError(f"no reference has a column {name!r}; they have {names}")
        return found[0]

    def _keys_of(self, name: str) -> pl.Series:
        if name not in self._keys:
            profiles = {one.name: one for one in self.table.profiles}
            checked = Checked(self.table.dataset, profiles, self.table.resources)
            self._keys[name] = keys_of(checked, name)
        return self._keys[name]

    def _sample(self, name: str) -> pl.Series:
        """A column's keys in the table's sample of rows."""
        at = (dataset := self.table.dataset).position(name)
        return self._keys_of(name)[
            dataset.column_items(self.table.sample, at) - dataset.offsets[at]
        ]

    def ways_into(self, group: list[_Pair], pair: _Pair) -> Iterator[_Pair]:
        """How a pair could join a group: directly, or through each column that could link them."""
        main, own = group[0].listing.given, pair.listing.given
        if any(one.listing is pair.listing for one in group):
            return
        if own is main:
            yield pair
            return
        sides = ([one for one in self.listings if one.given is given] for given in (main, own))
        for key, other in product(*sides):
            if other.is_unique and _reaches(key, other):
                yield pair._replace(by=(key, other))

    def agreement(self, first: _Pair, second: _Pair) -> float:
        """How often the two cells of a row are together in the reference, beyond chance."""
        valid = pl.DataFrame({"0": first.keys(), "1": second.keys()})
        held = pl.DataFrame({"0": self._sample(first.name), "1": self._sample(second.name)})
        for side in valid.columns:
            held = held.join(valid, on=side, how="semi")
        if held.is_empty():
            return 0.0
        held = held.sort(pl.all())
        shuffled = held.with_columns(
            pl.col("1").gather(np.random.default_rng(0).permutation(len(held)))
        )
        share, chance = (
            len(one.join(valid, on=valid.columns, how="semi")) / len(held)
            for one in (held, shuffled)
        )
        return beyond_chance(share, chance)


def _reaches(key: _Listing, other: _Listing) -> bool:
    is_there = key.spellings["text"].is_in(other.spellings["text"].implode()).to_numpy()
    return bool(key.column.counts[is_there].sum() >= LEAST_LINKED * len(key.column.codes))


def _as_reference(group: list[_Pair]) -> OpenReference:
    pairs: dict[tuple[_Listing, _Listing] | None, dict[str, str]] = {}
    for one in group:
        pairs.setdefault(one.by, {})[one.name] = one.listing.column.name
    main, shared = group[0].listing.given, [by for by in pairs if by]
    links = (
        Link(other.given.file, (key.column.name, other.column.name), pairs[key, other])
        for key, other in shared
    )
    reference = Reference(main.file, pairs[None], tuple(links))
    return reference.holding([main.table, *(other.given.table for _, other in shared)])
