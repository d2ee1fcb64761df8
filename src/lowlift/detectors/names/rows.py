"""Evidence from the other columns on whether two linked names mean the same thing.

A name's code is -1 if only other columns of the pool hold it.
"""

import re

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.evidence.agreement import measure_agreement
from lowlift.evidence.dependencies import Dependency, find_dependencies
from lowlift.evidence.pools import find_pools
from lowlift.evidence.profiled import ProfiledTable
from lowlift.table.pairs import count_pairs, firsts_of, pair_keys, seconds_of
from lowlift.table.sampling import rank_in_run

FIRM_AGREEMENT, LOOSE_AGREEMENT = 0.9, 0.3
MANY_LINKS = 50
ONE_EACH = 0.5  # distinct identifiers for each name, at least
FEWEST_IDENTIFIERS = 10
OWN_NAMES = 0.3  # distinct names for each individual, at least; with fewer they are categories
FEWEST_TRAITS = 3
ROWS_COMPARED = 8  # of the rarer name
CONTESTS_COMPARED = 50
SELF_MEETINGS = 0.002  # as a share of the rows
_IDENTIFIER = re.compile(r"(?=.*\d)\S{4,40}")


def dependents_of(table: ProfiledTable, at: int) -> list[Dependency]:
    """The columns that follow from the name, such as a city's country."""
    return table.cached(_firm_by_determinant).get(at, [])


def _firm_by_determinant(table: ProfiledTable) -> dict[int, list[Dependency]]:
    firm: dict[int, list[Dependency]] = {}
    for one in table.cached(find_dependencies):
        if one.agreement >= FIRM_AGREEMENT:
            firm.setdefault(one.determinant, []).append(one)
    return firm


def identifiers(table: ProfiledTable, at: int) -> Ints | None:
    """Return each name's identifier, as an item or -1, or None if the table has none for the names.

    Identifiers are codes in a column that the name determines, with about one code for each name.
    """
    for dependency in dependents_of(table, at):
        column, usual = table.columns[dependency.dependent], dependency.usual_items
        distinct = len(np.unique(usual[usual >= 0]))
        is_one_each = distinct >= max(ONE_EACH * np.sum(usual >= 0), FEWEST_IDENTIFIERS)
        if is_one_each and _holds_identifiers(column):
            return usual.astype(np.int64)
    return None


def _holds_identifiers(column: ProfiledColumn) -> bool:
    if column.profile.is_quantity or column.profile.domain.is_date:
        return False
    return all(map(_IDENTIFIER.fullmatch, column.sample[::20]))


def name_other_individuals(table: ProfiledTable, at: int, codes: Ints, others: Ints) -> Flags:
    """Whether each pair of names belongs to other individuals, as a shelter's Flash and The Flash.

    An individual has an identifier, with its name in the next column, and several traits. Two are
    not one entered twice if their identifiers and a third of their traits differ.
    """
    firm = [one for one in table.cached(find_dependencies) if one.agreement >= FIRM_AGREEMENT]
    for naming in firm:
        owner = naming.determinant
        if naming.dependent != at or abs(owner - at) > 1:
            continue
        traits = [one.dependent for one in firm if one.determinant == owner and one is not naming]
        is_own_name = len(naming.shared_items) >= OWN_NAMES * np.sum(naming.usual_counts > 1)
        if (
            is_own_name
            and len(traits) >= FEWEST_TRAITS
            and _holds_identifiers(table.columns[owner])
        ):
            shares = _shared_values(table, at, codes, others, [owner, *traits])
            known = np.sum(~np.isnan(shares[1:]), axis=0)
            return (shares[0] == 0) & (3 * np.sum(shares[1:] == 0, axis=0) >= known.clip(1))
    return np.zeros(len(codes), np.bool_)


def _sampled_items(table: ProfiledTable) -> Codes:
    return table.dataset.take(table.sample)


def _shared_values(
    table: ProfiledTable, at: int, codes: Ints, others: Ints, columns: list[int]
) -> Floats:
    """For each column and pair, the share of the first name's cells that the second name has too.

    It is NaN where the sample has only blanks for either name.
    """
    items = table.cached(_sampled_items)
    names = items[:, at] - table.dataset.offsets[at]
    rows = np.flatnonzero(np.isin(names, np.append(codes, others)))
    rows = rows[np.argsort(names[rows], kind="stable")]
    items, names = items[rows], names[rows]
    starts, ends = (np.searchsorted(names, codes, side) for side in ("left", "right"))
    links = np.repeat(np.arange(len(codes)), (ends - starts).clip(max=ROWS_COMPARED))
    compared = starts[links] + rank_in_run(links)
    shares = np.full((len(columns), len(codes)), np.nan)
    for share, cells in zip(shares, items[:, columns].T, strict=True):
        is_filled = ~table.missing[cells]
        is_known = is_filled[compared] & np.isin(others, names[is_filled])[links]
        known = links[is_known]
        is_shared = np.isin(
            pair_keys(others[known], cells[compared[is_known]]), pair_keys(names, cells)
        )
        counts = np.bincount(known, minlength=len(codes))
        np.divide(np.bincount(known, is_shared, len(codes)), counts, out=share, where=counts > 0)
    return shares


def opposed_columns(table: ProfiledTable, at: int) -> list[int]:
    """The columns of the pool that hardly ever have this one's name, as an away team never has."""

    def is_opposed(other: int) -> bool:
        keys, counts = _pairs(table, (at, other))
        texts = table.columns[at].texts.gather(firsts_of(keys))
        is_same = texts == table.columns[other].texts.gather(seconds_of(keys))
        is_same = is_same.to_numpy() & ~table.columns[at].is_missing[firsts_of(keys)]
        return bool(counts[is_same].sum() <= SELF_MEETINGS * table.columns[at].known_rows)

    return [other for other in table.cached(find_pools)[at] if other != at and is_opposed(other)]


def share_a_row(table: ProfiledTable, columns: tuple[int, int], codes: Ints, others: Ints) -> Flags:
    """Whether some row has each code in the first column, and its partner in the second."""
    is_held = (codes >= 0) & (others >= 0)
    return is_held & np.isin(pair_keys(codes.clip(0), others.clip(0)), _pairs(table, columns)[0])


def _pairs(table: ProfiledTable, columns: tuple[int, int]) -> tuple[Ints, Ints]:
    return table.cached_for([*columns], count_pairs, lambda: count_pairs(table.dataset, *columns))


def measure_dependents(
    table: ProfiledTable, at: int, codes: Ints, others: Ints
) -> dict[str, Floats]:
    """Compare each pair of names on the columns that the name determines.

    The features are the surprisal of the rarest value that they share, and how many values differ.
    """
    dataset, dependencies = table.dataset, dependents_of(table, at)
    if not dependencies:
        return {}
    items = np.array([one.usual_items[codes] for one in dependencies])
    other_items = np.array([one.usual_items[others] for one in dependencies])
    is_known = (items >= 0) & (other_items >= 0) & (others >= 0)
    surprise = -np.log(dataset.supports[items] / dataset.height)
    return {
        "dependents_shared": (surprise * (is_known & (items == other_items))).max(axis=0),
        "dependents_differing": (is_known & (items != other_items)).sum(axis=0).astype(np.float64),
    }


def are_chance_neighbours(table: ProfiledTable, at: int, codes: Ints, others: Ints) -> Flags:
    """Whether two names are alike only because the column has so many, as a country's towns are.

    Rows with one name tend to share some category, such as the state. If linked names share it far
    less often, most links are chance, and only those that do share it are kept.
    """
    is_category = [profile.role is Role.CATEGORY for profile in table.profiles]
    agreement = table.cached(measure_agreement).beyond_chance(at) * is_category
    witness = int(agreement.argmax())
    if len(codes) < MANY_LINKS or agreement[witness] < LOOSE_AGREEMENT:
        return np.zeros(len(codes), np.bool_)
    keys, _ = count_pairs(table.dataset, at, witness)
    held = pl.DataFrame({"code": firsts_of(keys), "category": seconds_of(keys)})
    links = pl.DataFrame({"code": codes, "other": others}).with_row_index("link")
    shared = links.join(held, on="code").join(
        held.rename({"code": "other"}), on=["other", "category"]
    )
    has_shared = np.isin(np.arange(len(codes)), shared["link"])
    return ~has_shared & (others >= 0) & (has_shared.mean() < agreement[witness] / 2)


def are_side_by_side(table: ProfiledTable, at: int, codes: Ints, others: Ints) -> Flags:
    """Whether each pair of names occurs together in *contests*, and so names two things.

    A contest is a set of rows that agree in the other descriptive columns and have each name once,
    like the candidates in one election.
    """
    dependents = {one.dependent for one in dependents_of(table, at)}
    shared = [
        place
        for place, profile in enumerate(table.profiles)
        if place not in (at, *dependents)
        and profile.role not in (Role.KEY, Role.IGNORED)
        and (profile.role is not Role.NUMBER or table.columns[place].holds_years)
    ]
    items, weights = table.cached(_sampled_items), np.zeros(len(table.columns), np.int64)
    weights[shared] = np.random.default_rng(0).integers(1 << 40, size=len(shared))
    names, keys = items[:, at] - table.dataset.offsets[at], items @ weights
    if np.count_nonzero(np.diff(np.sort(keys))) > 0.7 * len(items):
        return np.zeros(len(codes), np.bool_)
    entries = np.sort(pair_keys(names, np.unique(keys, return_inverse=True)[1]))
    entries = entries[rank_in_run(entries) == 0]
    if len(entries) < 0.98 * len(items):
        return np.zeros(len(codes), np.bool_)
    starts, ends = (np.searchsorted(entries, pair_keys(codes + step, 0)) for step in (0, 1))
    counts = (ends - starts).clip(max=CONTESTS_COMPARED)
    links = np.repeat(np.arange(len(codes)), counts)
    wanted = pair_keys(others[links], seconds_of(entries[starts[links] + rank_in_run(links)]))
    is_met = entries[np.searchsorted(entries, wanted).clip(max=len(entries) - 1)] == wanted
    # Two rows can meet by chance, so most of the rarer name's rows must.
    return 2 * np.bincount(links[is_met], minlength=len(codes)) > counts.clip(2)
