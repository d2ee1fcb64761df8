"""Whether a rare value keeps the same company as a common one: the other values in its rows."""

import numpy as np

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.detection.profiled import ProfiledTable
from lowlift.table.sampling import rank_in_run

SAMPLE_ROWS = 20_000
FEWEST_ANCHOR_ROWS = 5
ROWS_A_VALUE = 30
OWN_CONCENTRATION = 2.0  # A true value's rows are soon much like each other.
STRAY_SHARE = 0.03
SHUNNED_LIFT = 0.3
FIXED_SHARE = 0.8
MILD_LOG_ODDS = -0.5, 0.0  # True values can keep like company, so that proves nothing.
TELLING_LOG_ODDS, LOWEST_LOG_ODDS = -2.5, -4.0


def company_odds(table: ProfiledTable, items: Codes, anchors: Codes, is_likely: Flags) -> Floats:
    """The log odds that each item's rows are its anchor's, and are no kind of their own."""
    log_odds = np.zeros(len(items))
    if not len(items):
        return log_odds
    view = table.view
    # The sample knows the company of only so many anchors, which also bounds the work.
    sampled_rows = view.source.supports[anchors] * min(SAMPLE_ROWS / view.source.height, 1)
    is_known = sampled_rows >= FEWEST_ANCHOR_ROWS
    if len(view.columns) and is_known.any():
        log_odds[is_known] = _weigh(table, items[is_known], anchors[is_known], is_likely[is_known])
    return log_odds


def _weigh(table: ProfiledTable, items: Codes, anchors: Codes, is_likely: Flags) -> Floats:
    view = table.view
    rows, owner = view.source.rows_with(items)
    order = np.lexsort(
        [table.order.keys(view.source.take(rows)), owner]
    )  # shuffled within each item
    order = order[rank_in_run(owner[order]) < ROWS_A_VALUE]
    company, owner = view.dataset.take(rows[order]), owner[order]
    # One hand often misspells several columns, so read the others as they were meant.
    meant = np.arange(len(view.dataset.supports) + 1, dtype=np.int32)
    meant[view.mined_items(items[is_likely])] = view.mined_items(anchors[is_likely])
    company = meant[company]
    shares = view.dataset.supports[company] / view.dataset.height
    if_anchor, is_telling = _chances_beside(table, anchors[owner], company)
    terms = np.log(if_anchor / _chances_in_turn(owner, company, shares))
    # Typos come in clusters too. Only company that the anchor shuns speaks against them.
    terms = np.where(is_telling & (if_anchor < SHUNNED_LIFT * shares), terms, terms.clip(0))
    terms[view.source.columns_of(items)[owner, None] == view.columns] = 0
    by_column = np.zeros((len(items), company.shape[1]))
    np.add.at(by_column, owner, terms)
    # Much that is alike does not outweigh one column that tells the two apart.
    worst, overall = by_column.min(axis=1), by_column.sum(axis=1).clip(*MILD_LOG_ODDS)
    return np.where(worst < TELLING_LOG_ODDS, worst.clip(LOWEST_LOG_ODDS), overall)


def _chances_beside(table: ProfiledTable, anchors: Codes, company: Codes) -> tuple[Floats, Flags]:
    """How often each item of each row's company stands beside the row's anchor.

    Also whether its absence would tell: it is common, or the anchor fixes its column.
    """
    is_telling = np.empty(company.shape, np.bool_)
    view, sample = table.view, table.sample[:SAMPLE_ROWS]
    sample_items, sample_company = view.source.take(sample), view.dataset.take(sample)
    shares, chances = view.dataset.supports / view.dataset.height, np.empty(company.shape)
    distinct = np.unique(anchors)
    for anchor, column in zip(distinct, view.source.columns_of(distinct), strict=True):
        beside = sample_company[sample_items[:, column] == anchor]
        seen = (np.bincount(beside.ravel(), None, len(shares)) + 2 * shares) / (len(beside) + 2)
        own = anchors == anchor
        chances[own] = ((1 - STRAY_SHARE) * seen + STRAY_SHARE * shares)[company[own]]
        is_fixed = np.maximum.reduceat(seen, view.dataset.offsets[:-1]) > FIXED_SHARE
        is_telling[own] = is_fixed | (shares[company[own]] * len(beside) >= 3)
    return chances, is_telling


def _chances_in_turn(owner: Ints, company: Codes, shares: Floats) -> Floats:
    """The chance of each item, going by the earlier rows of the same owner alone."""
    keys = ((owner[:, None] << 32) + company).ravel()
    order, repeats = np.argsort(keys, kind="stable"), np.empty(len(keys))
    repeats[order] = rank_in_run(keys[order])
    earlier = rank_in_run(owner)[:, None]
    return (repeats.reshape(company.shape) + OWN_CONCENTRATION * shares) / (
        earlier + OWN_CONCENTRATION
    )
