"""Whether a rare value keeps the same company as a common one: the other values in its rows."""

import numpy as np

from lowlift.arrays import Floats, Ints
from lowlift.detection.evidence import sample_rows
from lowlift.detection.view import View

SAMPLE_ROWS = 20_000
ROWS_A_VALUE = 30
OWN_CONCENTRATION = 2.0  # A true value's rows are soon much like each other.
STRAY_SHARE = 0.03
TELLING_LOG_ODDS = -2.5


def company_odds(view: View, items: Ints, anchors: Ints) -> Floats:
    """The log odds that each item's rows were drawn from its anchor's, and are no kind of their own."""
    source, dataset = view.source, view.dataset
    if not len(view.columns):
        return np.zeros(len(items))
    rows, owner = source.rows_with(items.astype(np.int32))
    order = np.lexsort([rows * 2654435761 % (1 << 32), owner])
    order = order[_rank_in_run(owner[order]) < ROWS_A_VALUE]
    company, owner = dataset.take(rows[order]), owner[order]
    sample = sample_rows(source.height, SAMPLE_ROWS)
    sample_items, sample_company = source.take(sample), dataset.take(sample)
    shares, columns = dataset.supports / dataset.height, source.columns_of(items.astype(np.int32))
    given_anchor = np.empty(company.shape)
    for anchor in np.unique(anchors):
        beside = sample_company[sample_items[:, columns[anchors == anchor][0]] == anchor]
        chances = (np.bincount(beside.ravel(), minlength=len(shares)) + 2 * shares) / (
            len(beside) + 2
        )
        own = anchors[owner] == anchor
        given_anchor[own] = ((1 - STRAY_SHARE) * chances + STRAY_SHARE * shares)[company[own]]
    log_odds = np.zeros((len(items), company.shape[1]))
    for column in range(company.shape[1]):
        keys = owner * len(shares) + company[:, column]
        by_key = np.argsort(keys, kind="stable")
        repeats = np.empty(len(keys))
        repeats[by_key] = _rank_in_run(keys[by_key])
        given_own = (repeats + OWN_CONCENTRATION * shares[company[:, column]]) / (
            _rank_in_run(owner) + OWN_CONCENTRATION
        )
        log_odds[:, column] = np.bincount(
            owner, np.log(given_anchor[:, column] / given_own), len(items)
        )
    log_odds[columns[:, None] == view.columns] = 0
    # Much that is alike does not outweigh one column that tells the two apart.
    worst = log_odds.min(axis=1)
    return np.where(
        worst < TELLING_LOG_ODDS,
        worst,
        log_odds.sum(axis=1).clip(
            -0.5, 0.1 + np.log(np.bincount(owner, minlength=len(items)).clip(1)) / 2
        ),
    )


def _rank_in_run(sorted_keys: Ints) -> Ints:
    return np.arange(len(sorted_keys)) - np.searchsorted(sorted_keys, sorted_keys)
