"""Evidence from forbidden combinations, with the blame put on one cell of each row."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Floats
from lowlift.detection.arithmetic import best_in_each
from lowlift.detection.candidates import Candidates, Pattern
from lowlift.detection.combinations.blame import assign_blame, error_chances, likeliest_others
from lowlift.detection.combinations.error_rates import slip_shares
from lowlift.detection.combinations.mixture import Mixture
from lowlift.detection.combinations.rarities import HIGHEST_TAU, find_rarities, has_subset_among
from lowlift.detection.profiled import ProfiledTable
from lowlift.mining import Itemsets, count_itemsets, find_holders, parse_tau, stack_padded
from lowlift.phrases import counted, describe_itemset, name_items
from lowlift.table.dataset import Dataset

LOWEST_TAU = Fraction(1, 50)
TAU_SETTING_SHARE = 0.4
RANGE_DOUBT = 2.5
TRAINING_CELLS = 400_000
UNTRUSTED_LIFT = 0.03  # The model of rows learns from none that is this odd.
RULE_SHARE = 0.9999


@dataclass(frozen=True)
class Combinations:
    """The evidence; the τ and size that were used; and all that mining found, at any τ."""

    evidence: Candidates
    tau: Fraction
    max_size: int
    rarities: Itemsets


def find_combinations(table: ProfiledTable) -> Candidates:
    return (
        table.cached(mine_combinations).evidence if len(table.view.columns) else Candidates.none()
    )


def mine_combinations(table: ProfiledTable) -> Combinations:
    view, settings, resources = table.view, table.settings, table.resources
    dataset = view.dataset
    given_tau = None if settings.tau is None else parse_tau(settings.tau)
    rarities, max_size = find_rarities(
        dataset, max(given_tau or HIGHEST_TAU, HIGHEST_TAU), resources
    )
    rarities = rarities[
        ~has_subset_among(rarities.items, view.itemsets_of(settings.knowledge.legitimate)[0])
    ]
    impossible = view.itemsets_of(settings.knowledge.impossible)[0]
    impossible = impossible[count_itemsets(dataset, impossible) > 0]
    tau, evidence = given_tau or LOWEST_TAU, Candidates.none()
    if rarities.support.any() or len(impossible):
        resources.report("Weighing combinations")
        lift = rarities.lift(dataset.height)
        is_seen = rarities.support > 0
        untrusted = stack_padded([impossible, rarities.items[is_seen & (lift < UNTRUSTED_LIFT)]])
        model = _learn_rows(table, untrusted)
        shares = _shares_of_slips(model, dataset, rarities)
        # Quantities that go together thin out smoothly, so their rare corners are often true.
        has_range = np.append(view.exact_items < 0, False)[rarities.items].any(axis=1)
        shares /= np.where(has_range, shares + RANGE_DOUBT * (1 - shares), 1)
        tau = given_tau or _round_up(lift[is_seen & (shares > TAU_SETTING_SHARE)].max(initial=0))
        is_listed = is_seen & (lift <= float(tau))
        patterns = _rule_patterns(dataset, impossible) + patterns_of(dataset, rarities[is_listed])
        items = stack_padded([impossible, rarities.items[is_listed]])
        shares = np.append(np.full(len(impossible), RULE_SHARE), shares[is_listed])
        if patterns:
            evidence = _blame(table, model, patterns, items, shares)
    return Combinations(evidence, tau, max_size, rarities)


def patterns_of(dataset: Dataset, itemsets: Itemsets) -> list[Pattern]:
    counts = itemsets.support.tolist(), (itemsets.product / dataset.height).tolist()
    return [
        Pattern(
            "combination",
            describe_itemset(items, seen, expected),
            tuple(items),
            items,
            seen,
            expected,
        )
        for items, seen, expected in zip(dataset.named(itemsets.items), *counts, strict=True)
    ]


def _rule_patterns(dataset: Dataset, impossible: Codes) -> list[Pattern]:
    supports = count_itemsets(dataset, impossible).tolist()
    return [
        Pattern(
            "combination",
            f"{name_items(items)}: {counted(seen, 'row')}, where the rules allow none",
            tuple(items),
            items,
            seen,
        )
        for items, seen in zip(dataset.named(impossible), supports, strict=True)
    ]


def _learn_rows(table: ProfiledTable, untrusted: Codes) -> Mixture:
    dataset = table.view.dataset
    rows = dataset.take(table.sample[: max(TRAINING_CELLS // len(dataset.names), 5000)])
    odd = np.unique(find_holders(dataset.of_items(rows), untrusted).rows)
    return Mixture.fit(dataset, np.delete(rows, odd, axis=0) if len(odd) < len(rows) else rows)


def _shares_of_slips(model: Mixture, dataset: Dataset, rarities: Itemsets) -> Floats:
    """Any of an itemset's values may have replaced the one that usually goes with the rest."""
    shares = np.zeros(len(rarities))
    if len(rarities):
        stories = likeliest_others(model, dataset, rarities.items, rarities.items >= 0)
        rows_held = dataset.height * np.exp(model.log_chance(rarities.items))
        expected = (stories.total_odds * rows_held[stories.rows]).clip(1)
        _, sources = np.unique(stories.items[:, 0], return_inverse=True)
        np.maximum.at(
            shares, stories.rows, slip_shares(rarities.support[stories.rows], expected, sources)
        )
    return shares


def _round_up(lift: float) -> Fraction:
    return max(Fraction(math.ceil(lift * 200), 200), LOWEST_TAU)


def _blame(
    table: ProfiledTable, model: Mixture, patterns: list[Pattern], itemsets: Codes, shares: Floats
) -> Candidates:
    view, dataset = table.view, table.view.dataset
    held, holders = find_holders(dataset, itemsets)
    rows, row_of = np.unique(holders, return_inverse=True)
    columns = dataset.columns_of(itemsets)
    is_open = np.zeros((len(rows), len(dataset.names) + 1), np.bool_)
    is_open[row_of[:, None], columns[held]] = True
    stories = likeliest_others(model, dataset, dataset.take(rows), is_open[:, :-1])
    usual = likeliest_others(model, dataset, itemsets, itemsets >= 0)
    chances = error_chances(stories, shares, usual.odds_by_row, (held, row_of))
    blame = assign_blame(dataset, stories, chances[best_in_each(row_of, chances)])
    blamed = dataset.columns_of(blame.items)
    # The reason is the strongest of the row's itemsets that has the blamed cell.
    has_cell = (columns[held] == blamed[row_of, None]).any(axis=1)
    suggested = view.exact_items[blame.items]
    return Candidates.of(
        patterns,
        row=rows,
        column=view.columns[blamed],
        suggestion=view.source.texts_of(suggested.clip(0)).set(pl.Series(suggested < 0), None),
        effect=np.where(
            table.missing[view.source.take(rows)[np.arange(len(rows)), view.columns[blamed]]],
            "fill",
            "replace",
        ),
        confidence=np.where(suggested >= 0, blame.item_chances, blame.cell_chances),
        pattern=held[best_in_each(row_of, has_cell + shares[held])],
    )
