"""What the rare itemsets and the mixture say about a hypothesis."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Floats, Ints
from lowlift.domains.profiles import MISSING_LABEL
from lowlift.domains.view import View
from lowlift.evidence.combinations.mined import Combinations, mine_combinations
from lowlift.evidence.combinations.mixture import Mixture
from lowlift.mining import Itemsets, find_holders
from lowlift.scoring.batches import Batches, RowBatch
from lowlift.scoring.features import declare
from lowlift.scoring.hypotheses import Changes, Hypotheses, Measurements
from lowlift.table.dataset import Dataset
from lowlift.table.shards import LocalShards

MOST_RARITIES = 3000
ITEMSET_FEATURES = declare("""
    itemsets itemset_lift itemset_error_share itemset_support itemset_size itemset_has_range
    itemset_has_blank itemset_coverage itemset_expected_share row_itemsets row_lift
    table_error_share table_empty_itemsets mixture_odds lift_after
""")


@dataclass(frozen=True, eq=False)
class ItemsetMeasure:
    dataset: Dataset  # as it was mined, without its rows
    mined_items: dict[int, Codes]  # for each mined column of the table, by code
    model: Mixture
    suspects: Itemsets
    about_suspects: Measurements
    rarest: Itemsets
    about_table: dict[str, float]

    @classmethod
    def of(cls, changes: Changes, batches: Batches[RowBatch]) -> ItemsetMeasure | None:
        found = None if changes.is_quick else changes.table.cached(mine_combinations)
        if found is None or found.model is None:
            return None
        view, about_table = changes.table.view, {}
        if len(found.shares):
            share = np.average(found.shares, weights=found.suspects.support)
            about_table["table_error_share"] = float(share)
        if len(found.rarities):
            about_table["table_empty_itemsets"] = float(np.mean(found.rarities.support == 0))
        recodings = zip(view.recodings.items(), view.dataset.offsets, strict=False)
        return cls(
            replace(view.dataset, blocks=LocalShards([])),
            {column: codes + first for (column, (codes, _)), first in recodings},
            found.model,
            found.suspects,
            _describe_suspects(found, view),
            found.rarities[:MOST_RARITIES],
            about_table,
        )

    def measure(self, hypotheses: Hypotheses) -> Measurements:
        offsets = hypotheses.census.offsets
        rows = np.empty((len(hypotheses.items), len(self.mined_items)), np.int32)
        places, suggested = np.full((2, len(hypotheses)), -1, np.int32)  # in `rows`
        for place, (column, mined) in enumerate(self.mined_items.items()):
            rows[:, place] = mined[hypotheses.items[:, column] - offsets[column]]
            if column in hypotheses.by_column:
                places[hypotheses.by_column[column]] = place
                own = hypotheses.suggesting_in(column)
                suggested[own] = mined[hypotheses.suggested[own] - offsets[column]]
        found = {name: np.full(len(hypotheses), one) for name, one in self.about_table.items()}
        if len(self.suspects):
            found |= self._in_suspects(rows, hypotheses.lines, places)
        if len(own := np.flatnonzero(suggested >= 0)):
            after = self._after_change(rows, hypotheses.lines[own], places[own], suggested[own])
            hypotheses.note(found, own, after)
        return found

    def _in_suspects(self, rows: Codes, lines: Ints, places: Codes) -> Measurements:
        """Measure the suspect itemsets in each hypothesis's row, and those with its cell."""
        held, holders = find_holders(self.dataset.of_items(rows), self.suspects.items)
        row_lifts = np.full(len(rows), np.nan)
        np.fmin.at(row_lifts, holders, self.about_suspects["itemset_lift"][held])
        in_row = np.bincount(holders, minlength=len(rows))[lines]
        in_row = np.where(in_row > 0, in_row, np.nan)

        # One hypothesis stands for each cell. Place -1 is for padding, and -2 for unmined columns.
        cell_at = np.full((len(rows), rows.shape[1] + 2), -1, np.int32)
        own_cells = lines, np.where(places < 0, -2, places)
        cell_at[own_cells] = np.arange(len(lines))
        cells = cell_at[holders[:, None], self.dataset.columns_of(self.suspects.items)[held]]
        pairs, positions = np.nonzero(cells >= 0)
        cells, itemsets = cells[pairs, positions], held[pairs]
        counts = np.bincount(cells, minlength=len(lines))
        found = {"itemsets": np.where(counts > 0, counts, np.nan)}
        for name, values in self.about_suspects.items():
            found[name] = np.full(len(lines), np.nan)
            extreme = np.fmax if name == "itemset_error_share" else np.fmin
            extreme.at(found[name], cells, values[itemsets])
        cell_of = cell_at[own_cells]
        found = {name: values[cell_of] for name, values in found.items()}
        log_expected = found["itemset_support"] - found["itemset_lift"]
        return found | {
            "row_itemsets": in_row,
            "row_lift": row_lifts[lines],
            "itemset_coverage": found["itemsets"] / in_row,
            "itemset_expected_share": log_expected - np.log(self.dataset.height),
        }

    def _after_change(self, rows: Codes, lines: Ints, places: Codes, new: Codes) -> Measurements:
        held, changed = rows[lines, places], rows[lines]
        changed[np.arange(len(lines)), places] = new
        held_share = self.dataset.supports[held] / self.dataset.height
        gain = self.model.log_gain(rows, lines, held, new)
        return {"mixture_odds": gain + np.log(held_share), "lift_after": self._lowest(changed)}

    def _lowest(self, rows: Codes) -> Floats:
        """Return the log of the lowest lift among the rare itemsets that each changed row holds.

        Itemsets that no row of the table holds count too.
        """
        lowest = np.zeros(len(rows))
        if len(self.rarest):
            itemsets, holders = find_holders(self.dataset.of_items(rows), self.rarest.items)
            np.minimum.at(lowest, holders, np.log(self.rarest.lift(self.dataset.height))[itemsets])
        return lowest


def _describe_suspects(found: Combinations, view: View) -> Measurements:
    suspects = found.suspects
    is_blank = (pl.concat(view.dataset.values) == MISSING_LABEL).to_numpy()
    about = {
        "itemset_lift": np.log(suspects.lift(view.dataset.height)),
        "itemset_error_share": found.shares,
        "itemset_support": np.log(suspects.support),
        "itemset_size": suspects.sizes,
        "itemset_has_range": np.append(view.exact_items < 0, False)[suspects.items].max(axis=1),
        "itemset_has_blank": np.append(is_blank, False)[suspects.items].max(axis=1),
    }
    return {name: values.astype(np.float64) for name, values in about.items()}
