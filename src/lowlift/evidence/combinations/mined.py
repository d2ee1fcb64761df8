"""A scan's rare itemsets, the share of each that errors explain, and a model of the rows."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Floats
from lowlift.domains.view import View
from lowlift.evidence.arithmetic import threshold_for
from lowlift.evidence.combinations.alternatives import likeliest_others
from lowlift.evidence.combinations.error_rates import error_shares
from lowlift.evidence.combinations.mixture import Mixture
from lowlift.evidence.profiled import ProfiledTable
from lowlift.mining import Holders, Itemsets, count_itemsets, find_holders, parse_tau, stack_padded
from lowlift.mining.rarities import HIGHEST_TAU, find_rarities, has_subset_among
from lowlift.table.dataset import Dataset

LOWEST_TAU = Fraction(1, 50)
TAU_SETTING_SHARE = 0.4
TRAINING_CELLS = 400_000
UNTRUSTED_LIFT = 0.03  # Rows with an itemset of lower lift are left out when fitting the mixture.
# The suspects above τ are limited to this share of the rows plus this number of rows.
MOST_SHARE, ALWAYS_ALLOWED = 0.003, 6000


@dataclass(frozen=True)
class Combinations:
    """The rare itemsets that mining found for a scan, and the rows that hold them."""

    tau: Fraction  # the lift up to which an itemset is forbidden
    max_size: int  # the largest size of itemset that the search covered
    rarities: Itemsets  # all that mining found, also above τ or with no rows
    suspects: Itemsets  # the rarities whose rows are examined
    shares: Floats  # for each suspect, the estimated share of its rows that are errors
    impossible: Codes  # the itemsets that the rules call impossible, and that some row holds
    holders: Holders  # the rows that hold each of `itemsets`: the suspects, then the impossible
    model: Mixture | None  # None if no row holds a rare or impossible itemset

    @property
    def itemsets(self) -> Codes:
        return stack_padded([self.suspects.items, self.impossible])


def mine_combinations(table: ProfiledTable) -> Combinations | None:
    view, settings = table.view, table.settings
    if not len(view.columns):
        return None
    dataset, given_tau = view.dataset, None if settings.tau is None else parse_tau(settings.tau)
    rarities, max_size = find_rarities(
        dataset, max(given_tau or HIGHEST_TAU, HIGHEST_TAU), table.resources
    )
    legitimate, impossible = (
        view.itemsets_of(one)[0]
        for one in (settings.knowledge.legitimate, settings.knowledge.impossible)
    )
    rarities = rarities[~has_subset_among(rarities.items, legitimate)]
    impossible = impossible[count_itemsets(dataset, impossible) > 0]
    lifts = rarities.lift(dataset.height)
    is_seen = rarities.support > 0
    model, shares = None, np.zeros(len(rarities))
    if is_seen.any() or len(impossible):
        table.resources.report("Weighing combinations")
        untrusted = stack_padded([impossible, rarities.items[is_seen & (lifts < UNTRUSTED_LIFT)]])
        model = _learn_rows(table, untrusted)
        shares = _shares_of_errors(model, dataset, rarities)
    tau = given_tau or _round_up(lifts[is_seen & (shares > TAU_SETTING_SHARE)].max(initial=0))
    most = ALWAYS_ALLOWED + int(MOST_SHARE * dataset.height)
    is_affordable = -lifts > threshold_for(-lifts, most, rarities.support)
    is_suspect = is_seen & ((lifts <= float(tau)) | (is_affordable & (given_tau is None)))
    suspects = rarities[is_suspect]
    holders = Holders(np.empty(0, np.int64), np.empty(0, np.int64))
    if len(suspects) or len(impossible):
        holders = find_holders(dataset, stack_padded([suspects.items, impossible]))
    return Combinations(
        tau, max_size, rarities, suspects, shares[is_suspect], impossible, holders, model
    )


def _learn_rows(table: ProfiledTable, untrusted: Codes) -> Mixture:
    """Fit the mixture to a sample of rows, leaving out those that hold an untrusted itemset."""
    dataset = table.view.dataset
    rows = dataset.take(table.sample[: max(TRAINING_CELLS // len(dataset.names), 5000)])
    odd = np.unique(find_holders(dataset.of_items(rows), untrusted).rows)
    return Mixture.fit(dataset, np.delete(rows, odd, axis=0) if len(odd) < len(rows) else rows)


def _shares_of_errors(model: Mixture, dataset: Dataset, rarities: Itemsets) -> Floats:
    """Estimate the share of each itemset's rows that are errors.

    Any of its values may be the wrong one, so each is tried and the highest share is taken.
    """
    shares = np.zeros(len(rarities))
    if len(rarities):
        others = likeliest_others(model, dataset, rarities.items, rarities.items >= 0)
        rows_held = dataset.height * np.exp(model.log_chance(rarities.items))
        expected = (others.odds * rows_held[others.rows]).clip(1)
        _, replaced = np.unique(others.items, return_inverse=True)
        np.maximum.at(
            shares, others.rows, error_shares(rarities.support[others.rows], expected, replaced)
        )
    return shares


def _round_up(lift: float) -> Fraction:
    return max(Fraction(math.ceil(lift * 200), 200), LOWEST_TAU)


def cells_in(view: View, itemsets: Codes) -> pl.DataFrame:
    """The `row` and `column` of each cell of each `itemset` that a row holds."""
    return cells_held(view, itemsets, find_holders(view.dataset, itemsets))


def cells_held(view: View, itemsets: Codes, holders: Holders) -> pl.DataFrame:
    """Like `cells_in`, when the rows that hold the itemsets are already known."""
    held, rows = holders
    pair, position = np.nonzero(itemsets[held] >= 0)
    columns = view.columns[view.dataset.columns_of(itemsets[held[pair], position])]
    return pl.DataFrame({"row": rows[pair], "column": columns, "itemset": held[pair]})
