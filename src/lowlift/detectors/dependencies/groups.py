"""Proposing the group's usual value for each cell that violates a functional dependency."""

from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Flags, Ints
from lowlift.detectors.candidates import Candidates
from lowlift.detectors.dissent import group_candidates
from lowlift.evidence.arithmetic import threshold_for
from lowlift.evidence.dependencies import Dependency, find_dependencies
from lowlift.evidence.profiled import ProfiledTable
from lowlift.table.dataset import Block
from lowlift.table.pairs import pair_keys

# One dependency may propose ALWAYS_ALLOWED cells, plus a share of the rows up to MOST_MORE.
ALWAYS_ALLOWED, MOST_SHARE, MOST_MORE = 2000, 0.1, 100_000
TIGHT_AGREEMENT = 0.93
MINORITY, SMALL_MINORITY, FEW_ROWS = 0.25, 0.01, 3
DETERMINED_SHARE = 0.75  # of a group's known values, for a blank to be filled


class _Wanted(NamedTuple):
    """Which of a dependency's violations are to be proposed."""

    usual_codes: Codes  # for each group, its usual value, or -1 if nothing in it is wanted
    pairs: Ints  # the `pair_keys` of each group and dependent code that is wanted
    is_filled: Flags  # for each group, whether its missing cells are wanted
    is_missing: Flags  # for each code of the dependent


def find_group_dissent(table: ProfiledTable) -> Candidates:
    def propose(dependency: Dependency) -> Candidates:
        columns = [dependency.determinant, dependency.dependent]
        return table.cached_for(columns, _dissent, lambda: _dissent(table, dependency))

    dependencies = table.cached(find_dependencies)
    return Candidates.concatenate(table.resources.map("Reading groups", propose, dependencies))


def _dissent(table: ProfiledTable, dependency: Dependency) -> Candidates:
    dataset = table.dataset
    groups, counts, backing = dependency.groups, dependency.counts, dependency.usual_counts
    has_usual = dependency.usual_items >= 0
    # If the dependency is loose, only a value that its group almost never has is suspect.
    minority = MINORITY if dependency.agreement >= TIGHT_AGREEMENT else SMALL_MINORITY
    is_suspect = dependency.is_dissent & has_usual[groups]
    is_suspect &= counts <= np.maximum(minority * dependency.sizes[groups], FEW_ROWS)
    blanks = dependency.blanks * (has_usual & (backing >= DETERMINED_SHARE * dependency.sizes))
    # Past the limit, the values with the least against them are left out.
    odds = backing[groups] / counts * is_suspect
    sizes = counts * is_suspect
    blank_odds = backing / blanks.clip(1) * (blanks > 0)
    most = ALWAYS_ALLOWED + min(int(MOST_SHARE * dataset.height), MOST_MORE)
    least = max(threshold_for(np.append(odds, blank_odds), most, np.append(sizes, blanks)), 0)
    is_filled = blank_odds > least
    has_suspect = is_filled.copy()
    has_suspect[groups[odds > least]] = True
    if not has_suspect.any():
        return Candidates.none()
    first = dataset.offsets[dependency.dependent]
    usual_codes = np.where(has_suspect, dependency.usual_items - first, -1).astype(np.int32)
    is_missing = table.columns[dependency.dependent].is_missing
    wanted = _Wanted(usual_codes, dependency.keys[odds > least] - first, is_filled, is_missing)
    columns = dependency.determinant, dependency.dependent
    rows, own = np.concatenate(dataset.blocks.map(_dissenting_rows, *columns, wanted), axis=1)
    return group_candidates(dataset, dependency, rows, own, dependency.usual_items[own])


def _dissenting_rows(block: Block, determinant: int, dependent: int, wanted: _Wanted) -> Ints:
    """Return the wanted rows, and their groups. Other dissent stays in the shard."""
    groups, codes = block.codes[determinant], block.codes[dependent]
    expected = wanted.usual_codes[groups]
    rows = np.flatnonzero((expected != codes) & (expected >= 0))
    groups, codes = groups[rows], codes[rows]
    is_wanted = np.isin(pair_keys(groups, codes), wanted.pairs)
    is_wanted |= wanted.is_filled[groups] & wanted.is_missing[codes]
    return np.stack([rows + block.start, groups])[:, is_wanted]
