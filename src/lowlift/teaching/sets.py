"""Groups that have each value of a column once, as each country has each year.

If such a group lacks one value and has one blank, the blank is that value. If the groups also keep
one order, a row's place in its group gives its value. This is used only where an answer shows it.
"""

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Flags, Ints
from lowlift.detectors.candidates import Candidates
from lowlift.domains.profiles import Role
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.cells import CELL
from lowlift.findings.patterns import Pattern
from lowlift.findings.topics import TAUGHT
from lowlift.phrases import shown
from lowlift.scoring.verdicts import Verdict
from lowlift.table.dataset import Dataset

LARGEST_SET, FEWEST_GROUPS = 100, 10
COMPLETE_SHARE, ORDERED_SHARE = 0.6, 0.95  # of all groups, and of the complete ones
IN_PLACE_SHARE = 0.6  # of a group's rows, for its order to be the usual one


def columns_to_complete(table: ProfiledTable, answers: pl.DataFrame) -> list[int]:
    changes = answers.filter(pl.col("value") != pl.col("truth"))
    columns = changes["column"].unique().sort()
    return [at for at in columns if table.profiles[at].role is Role.CATEGORY]


def complete_sets(
    table: ProfiledTable, cleaned: Dataset, at: int, answers: pl.DataFrame
) -> Candidates:
    """Propose the values of column `at` that would give each group its full set.

    `cleaned` has the confident changes applied, so that typos do not split the groups. Nothing is
    proposed unless an answer confirms one of the proposals, and none contradicts one.
    """
    is_blank = cleaned.values[at].is_in(list(table.profiles[at].missing)).to_numpy()
    counts = cleaned.counts[at] * ~is_blank
    members = np.flatnonzero(counts > counts.max() / 2)
    key = _key_of_sets(cleaned, at, len(members))
    if key is None:
        return Candidates.none()
    rows, _ = cleaned.rows_with(
        np.flatnonzero(cleaned.counts[key] == len(members)).astype(np.int32) + cleaned.offsets[key]
    )
    # These matrices have a line for each group, with its rows in the table's order.
    rows = rows[np.lexsort((rows, cleaned.column_items(rows, key)))].reshape(-1, len(members))
    held = cleaned.column_items(rows.ravel(), at).reshape(rows.shape) - cleaned.offsets[at]
    meant = _completed(held, members, is_blank[held])
    names = cleaned.names[key], cleaned.names[at]
    text = f"each {shown(names[0])} has each {shown(names[1])} once, and this is the one it lacks"
    suggestions = cleaned.values[at].gather(meant.ravel())
    answers = answers.filter(column=at)
    cells = pl.DataFrame({"row": rows.ravel(), "column": at, "suggestion": suggestions})
    cells = cells.with_columns(is_change=(meant != held).ravel())
    answered = cells.filter("is_change").join(answers, on=CELL)
    if answered.is_empty() or (answered["suggestion"] != answered["truth"]).any():
        return Candidates.none()
    is_change = meant != held
    return Candidates.of(
        [Pattern(TAUGHT, text, names)],
        row=rows[is_change],
        column=at,
        suggestion=suggestions.filter(is_change.ravel()),
        effect=np.where(is_blank[held[is_change]], "fill", "replace"),
        pattern=0,
        verdict=Verdict.TAUGHT.value,
    )


def _key_of_sets(dataset: Dataset, at: int, size: int) -> int | None:
    """Return the column that forms the groups: most of its values have `size` rows. Or None."""
    shares = [
        np.mean(sizes == size) * (key != at and len(sizes) >= FEWEST_GROUPS)
        for key, sizes in enumerate(dataset.counts)
    ]
    return (
        int(np.argmax(shares))
        if 2 < size <= LARGEST_SET and max(shares) >= COMPLETE_SHARE
        else None
    )


def _completed(held: Codes, members: Ints, is_blank: Flags) -> Codes:
    """Return the codes that each group should hold, by the usual order or else by elimination."""
    is_complete = (np.sort(held, axis=1) == members).all(axis=1)
    if is_complete.mean() < COMPLETE_SHARE:
        return held
    orders, groups = np.unique(held[is_complete], axis=0, return_counts=True)
    order = orders[groups.argmax()]
    if groups.max() >= ORDERED_SHARE * groups.sum():
        is_ordered = ~is_complete & ((held == order).mean(axis=1) >= IN_PLACE_SHARE)
        return np.where(is_ordered[:, None], order, held)
    is_present = (held[:, :, None] == members).any(axis=1)
    lacks_one = (is_present.sum(axis=1) == len(members) - 1)[:, None]
    return np.where(lacks_one & is_blank, members[is_present.argmin(axis=1), None], held)
