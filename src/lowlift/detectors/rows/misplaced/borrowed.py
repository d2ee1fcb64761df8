"""Values that belong to another column, such as a state among a shop's segments.

A value is *borrowed* if it is rare in its *host* column, and usual in its *home* column.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Ints
from lowlift.detectors.candidates import Candidates
from lowlift.detectors.rows.misplaced.detector import pattern_of_moves
from lowlift.detectors.rows.misplaced.suspects import FEWEST_ROWS, KNOWN_ROWS
from lowlift.detectors.suspects import cells_of, one_pattern
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.evidence.profiled import ProfiledTable
from lowlift.phrases import shown
from lowlift.scoring.verdicts import Verdict

MOST_VALUES = 100_000
RARE_SHARE, RARE_ROWS = 0.005, 2
HOME_RATIO = 3  # A value has this many times the rows at home.
# If more of the host's rows have values of the home, the two columns draw on one set.
MOST_SHARED = 0.03
MOST_OTHER_RARE = 2  # With more rare values of its own, a set of categories is open.
_ANY_ANSWER = r"(?i)^\s*(?:others?|none|all|both|yes|no|true|false|misc\w*|.?)\s*$|^\PL*$"


class Loan(NamedTuple):
    host: int
    home: int
    codes: Ints  # in the host


type Loans = dict[int, dict[int, Loan]]
"""By host, and then by home."""


def find_borrowed_values(table: ProfiledTable) -> Candidates:
    """Find borrowed values among a closed set of categories."""
    parts = []
    for host, loans in table.cached(_find_loans).items():
        column, own = table.columns[host], loans.values()
        seen: set[int] = set()
        if not is_closed(column, np.concatenate([loan.codes for loan in own])):
            continue
        for loan in own:
            homes = table.columns[loan.home].texts.to_list()
            if 2 * len(column.held_among(homes)) > len(homes):
                continue  # The host has most of that set, so its own may well include it.
            fault = f"a value that belongs in {shown(table.dataset.names[loan.home])}"
            codes = dict.fromkeys(code for code in loan.codes.tolist() if code not in seen)
            seen.update(codes)
            suspects = one_pattern(column, "junk", fault, codes, verdict=Verdict.LIKELY)
            parts.append(cells_of(table, host, suspects))
    return Candidates.concatenate(parts)


def find_borrowed_pairs(table: ProfiledTable) -> Candidates:
    """Find rows that have a borrowed value, and a stranger in its place at home."""
    loans = table.cached(_find_loans)
    strangers = cache(lambda at: _are_strangers(table.columns[at]))
    return Candidates.concatenate(
        _exchanged(table, loan, rows)
        for host in loans
        for loan, rows in _exchanges(table, host, loans, strangers)
    )


def is_rare(column: ProfiledColumn) -> Flags:
    counts = column.known_counts
    return (counts > 0) & (counts <= max(RARE_SHARE * column.known_rows, RARE_ROWS))


def is_closed(column: ProfiledColumn, strangers: Ints) -> bool:
    """Whether the column has a fixed set of categories, apart from the values with these codes."""
    is_other = is_rare(column)
    is_other[strangers] = False
    return column.profile.role is Role.CATEGORY and int(is_other.sum()) <= MOST_OTHER_RARE


def _find_loans(table: ProfiledTable) -> Loans:
    columns = {at: column for at, column in enumerate(table.columns) if _takes_part(column)}
    if len(columns) < 2:
        return {}
    held = _held_values(columns)
    usual = held.filter(pl.col("rows") >= KNOWN_ROWS).select("text", home="at", home_rows="rows")
    pairs = held.join(usual, on="text").filter(pl.col("at") != pl.col("home"))
    if pairs.is_empty():
        return {}
    is_borrowed = (
        pl.col("is_rare")
        & (pl.col("home_rows") >= HOME_RATIO * pl.col("rows"))
        & ~pl.col("text").str.contains(_ANY_ANSWER)
    )
    loans = pairs.group_by("at", "home").agg(
        pl.col("code").filter(is_borrowed).sort(),
        shared=pl.min_horizontal("rows", "home_rows").sum(),
    )
    found: Loans = {}
    for host, home, codes, shared in sorted(loans.filter(pl.col("code").list.len() > 0).rows()):
        if not _share_a_set(table, host, home, shared):
            found.setdefault(host, {})[home] = Loan(host, home, np.array(codes))
    return found


def _held_values(columns: dict[int, ProfiledColumn]) -> pl.DataFrame:
    """The true values of the columns, which are given by their positions."""
    own = columns.values()
    rows = np.concatenate([one.known_counts * ~one.is_placeholder for one in own])
    values = {
        "at": np.repeat(list(columns), [len(one.values) for one in own]),
        "code": np.concatenate([np.arange(len(one.values)) for one in own]),
        "text": pl.concat([one.texts for one in own], rechunk=True),
        "rows": rows,
        "is_rare": np.concatenate(list(map(is_rare, own))),
    }
    return pl.DataFrame(values).filter(rows > 0)


def _takes_part(column: ProfiledColumn) -> bool:
    is_words = column.is_text and not column.profile.domain.is_quantity
    return is_words and column.known_rows >= FEWEST_ROWS and len(column.values) <= MOST_VALUES


def _share_a_set(table: ProfiledTable, host: int, home: int, shared_rows: int) -> bool:
    rows = min(table.columns[at].known_rows for at in (host, home))
    return shared_rows > max(MOST_SHARED * rows, RARE_ROWS)


def _exchanges(
    table: ProfiledTable, host: int, loans: Loans, strangers: Callable[[int], Flags]
) -> Iterator[tuple[Loan, Ints]]:
    """Yield the host's loans with their rows that have a stranger, or a borrowed value, at home."""
    dataset = table.dataset
    borrowed = np.unique(np.concatenate([loan.codes for loan in loans[host].values()]))
    rows, _ = dataset.rows_with((borrowed + dataset.offsets[host]).astype(np.int32))
    columns = [host, *loans[host]]
    hosted, *at_homes = (dataset.take(rows, columns) - dataset.offsets[columns]).T
    for (home, loan), at_home in zip(loans[host].items(), at_homes, strict=True):
        is_exchanged = strangers(home).copy()
        if returned := loans.get(home, {}).get(host):
            # Where both values are borrowed, one of the two loans is enough.
            is_exchanged[returned.codes] = host < home
        if len(own := np.flatnonzero(is_exchanged[at_home])):
            own = own[np.isin(hosted[own], loan.codes)]
        if len(own):
            yield loan, rows[own]


def _exchanged(table: ProfiledTable, loan: Loan, rows: Ints) -> Candidates:
    dataset = table.dataset
    columns = tuple(sorted((loan.host, loan.home)))
    return Candidates.of(
        [pattern_of_moves(dataset.names, ("exchange", columns), len(rows))],
        row=np.tile(rows, 2),
        column=np.repeat(columns, len(rows)),
        suggestion=pl.concat(dataset.column_text(rows, at).alias("") for at in columns[::-1]),
        pattern=0,
        linked=2,
        effect="replace",
        verdict=Verdict.LIKELY.value,
    )


def _are_strangers(column: ProfiledColumn) -> Flags:
    """A city that no other row has cannot be known for one, but it is new among the states."""
    is_lone = column.known_counts == 1
    return is_lone & ~column.is_placeholder & (is_lone.sum() <= MOST_SHARED * column.known_rows)
