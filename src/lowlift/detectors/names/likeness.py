"""How alike the rows of two linked names are in the other columns."""

import numpy as np

from lowlift.arrays import Floats, Ints
from lowlift.domains.profiles import Role
from lowlift.evidence.agreement import measure_agreement
from lowlift.evidence.profiled import ProfiledTable
from lowlift.table.pairs import pair_keys
from lowlift.table.sampling import rank_in_run

MOST_WITNESSES = 12
ROWS_COMPARED = 8  # of the rarer name


def measure_likeness(table: ProfiledTable, at: int, codes: Ints, others: Ints) -> dict[str, Floats]:
    """Compare each pair of names on the columns in which rows of one name agree most.

    `cohesion` is how well they agree at best. The other features are the most and the mean of what
    the pair shares, where a column with many values counts for more.
    """
    agreement = table.cached(measure_agreement).measured[at].clip(0)
    order = np.argsort(-agreement, kind="stable").tolist()
    columns = [
        one
        for one in order
        if one != at and table.profiles[one].role not in (Role.KEY, Role.IGNORED)
    ][:MOST_WITNESSES]
    if not columns:
        return {}
    shares = shared_values(table, at, codes, others, columns)
    is_known, shares = ~np.isnan(shares), np.nan_to_num(shares)
    variety = np.log([[len(table.columns[one].counts)] for one in columns])
    unless_unknown = np.where(is_known.any(axis=0), 0, np.nan)
    return {
        "cohesion": np.full(len(codes), agreement[columns[0]]),
        "rows_alike": (shares * variety).max(axis=0) + unless_unknown,
        "rows_agreeing": (shares * variety).sum(axis=0)
        / (is_known * variety).sum(axis=0).clip(1e-9)
        + unless_unknown,
    }


def shared_values(
    table: ProfiledTable, at: int, codes: Ints, others: Ints, columns: list[int]
) -> Floats:
    """For each column and pair, the share of the first name's cells that the second name has too.

    It is NaN where the sample has only blanks for either name.
    """
    items = table.dataset.take(table.sample)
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
