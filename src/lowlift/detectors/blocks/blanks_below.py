"""Blanks that mean "as above", where only the first row of each group names it."""

from collections.abc import Iterator

import numpy as np

from lowlift.arrays import Codes, Flags, Ints
from lowlift.detectors.candidates import Candidates
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.evidence.arithmetic import shuffled
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.patterns import Pattern
from lowlift.phrases import counted, shown
from lowlift.scoring.verdicts import Verdict
from lowlift.table.pairs import pair_keys

SCREENED_ROWS = 2000
FEWEST_GROUPS = 3
LEAST_BLANK = 0.25
LONG_GROUP = 3  # rows
NEARLY_ALL = 0.9


def find_blanks_below(table: ProfiledTable) -> Candidates:
    """Suggest the value above for the blanks in the columns that name the groups."""
    if not (naming := table.cached(find_naming_columns)):
        return Candidates.none()
    is_blank = np.concatenate([_is_blank(column) for column in table.columns])
    starts = _filled_rows(table, naming[0])
    return Candidates.concatenate(_candidates(table, at, starts, is_blank) for at in naming)


def find_naming_columns(table: ProfiledTable) -> list[int]:
    """They come first, as in a report, though a column that numbers the rows may precede."""
    columns = list(_gapped_columns(table))
    if not columns:
        return []
    items = table.dataset.take(np.arange(min(table.dataset.height, SCREENED_ROWS)))
    is_blank = np.concatenate([_is_blank(column) for column in table.columns])
    items = items[~is_blank[items[:, columns[0] :]].all(axis=1)]
    return _naming_columns(table, columns, items, ~is_blank[items])


def _is_blank(column: ProfiledColumn) -> Flags:
    """A marker such as N/A says that there is no value, and not that it stands above."""
    is_blank = column.is_missing.copy()
    is_blank[is_blank] = (column.values.filter(is_blank).str.strip_chars() == "").to_numpy()
    return is_blank


def _gapped_columns(table: ProfiledTable) -> Iterator[int]:
    """The leading columns that have many blanks. An amount among them would be a group's total."""
    for at, column in enumerate(table.columns[:-1]):
        is_gapped = column.counts[_is_blank(column)].sum() >= LEAST_BLANK * table.dataset.height
        if at == 0 and column.profile.role is Role.KEY and not is_gapped:
            continue
        if not is_gapped or column.profile.role is Role.IGNORED or column.decimals:
            return
        yield at


def _naming_columns(
    table: ProfiledTable, columns: list[int], items: Codes, is_filled: Flags
) -> list[int]:
    """Those of the columns that name a group or a part of one, going by the table's first rows."""
    first = columns[0]
    is_head = is_filled[:, first]
    heads = items[is_head, first]
    if len(heads) < FEWEST_GROUPS or not is_head[0] or is_head.mean() > 1 - LEAST_BLANK:
        return []
    # A group is named once. An optional value recurs, and so does a flag.
    if len(np.unique(heads)) < NEARLY_ALL * len(heads) and not _details_restart(
        items, is_filled, first
    ):
        return []
    naming = [first]
    for at in columns[1:]:
        if is_filled[is_head, at].mean() < NEARLY_ALL:
            break
        naming.append(at)
    details = is_filled[:, naming[-1] + 1 :]
    # Rows that continue a group hold details of the same kind as its first row does.
    if details[~is_head].mean(axis=0).max() < NEARLY_ALL or _come_in_runs(is_head):
        return []
    is_evident = len(naming) > 1 or is_head.mean() <= 1 / LONG_GROUP
    return (
        naming if (first == 0 and is_evident) or _details_restart(items, is_filled, first) else []
    )


def _come_in_runs(is_head: Flags) -> bool:
    """Whether the filled rows keep together, as where one source of the rows lacks the column."""
    followed_by_head = np.mean(is_head[1:][is_head[:-1]])
    return bool(followed_by_head > (1 + is_head.mean()) / 2)


def _details_restart(items: Codes, is_filled: Flags, first: int) -> bool:
    """Whether a later column's values recur from group to group, but hardly within one."""
    groups = is_filled[:, first].cumsum()
    for own in items[:, first + 1 :][:, is_filled[:, first + 1 :].all(axis=0)].T:
        shuffled_own = own[shuffled(len(own))]
        seen, by_chance = (
            len(own) - len(np.unique(pair_keys(groups, one))) for one in (own, shuffled_own)
        )
        if by_chance >= 10 * seen + 5 + len(own) / 20:
            return True
    return False


def _rows_of(table: ProfiledTable, at: int, is_chosen: Flags) -> Ints:
    items = np.flatnonzero(is_chosen) + table.dataset.offsets[at]
    return table.dataset.rows_with(items.astype(np.int32))[0]


def _filled_rows(table: ProfiledTable, at: int) -> Ints:
    return _rows_of(table, at, ~_is_blank(table.columns[at]))


def _candidates(table: ProfiledTable, at: int, starts: Ints, is_blank: Flags) -> Candidates:
    """`starts` are the first rows of the outermost groups. No value is carried past one."""
    dataset = table.dataset
    rows, heads = (
        _rows_of(table, at, _is_blank(table.columns[at])),
        np.union1d(_filled_rows(table, at), starts),
    )
    donors = heads[(np.searchsorted(heads, rows, "right") - 1).clip(0)]
    has_details = ~is_blank[dataset.take(rows)[:, at:]].all(axis=1)
    is_kept = has_details & (donors < rows) & ~table.missing[dataset.column_items(donors, at)]
    rows, donors, name = rows[is_kept], donors[is_kept], dataset.names[at]
    text = f"{shown(name)} is blank below the first row of each group: {counted(len(rows), 'row')}"
    return Candidates.of(
        [Pattern("group", text, (name,), seen=len(rows))],
        row=rows,
        column=at,
        pattern=0,
        suggestion=dataset.column_text(donors, at),
        donor_row=donors,
        effect="fill",
        verdict=Verdict.LIKELY,
    )
