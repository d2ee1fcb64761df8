"""Signs that an extreme value is real: its row explains it, or is extreme in other columns too."""

from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.relations.search import find_relations

RANKED_ROWS = 1000


class Ranks(NamedTuple):
    """For the quantity columns: sorted samples, and the correlations of their ranks."""

    samples: list[Floats]
    correlations: Floats

    @classmethod
    def of(cls, table: ProfiledTable) -> Ranks:
        items = table.dataset.take(table.sample[:RANKED_ROWS])
        sample = table.quantities_in(items, table.measured_columns)
        ranks = cls([np.sort(one[~np.isnan(one)]) for one in sample.T], np.empty(0))
        centred = ranks.centred(sample)
        sizes = np.sqrt((centred**2).sum(axis=0)).clip(1e-9)
        correlations = np.einsum("ri,rj->ij", centred / sizes, centred / sizes)
        np.fill_diagonal(correlations, 0)
        return ranks._replace(correlations=correlations)

    def centred(self, quantities: Floats) -> Floats:
        """Each quantity's rank in its column, from -1 to 1; 0 if it is unknown."""
        ranks = [
            (np.searchsorted(sample, own) + np.searchsorted(sample, own, "right"))
            / max(len(sample), 1)
            for sample, own in zip(self.samples, quantities.T, strict=True)
        ]
        return np.where(np.isnan(quantities), 0, np.column_stack(ranks) - 1)


def are_borne_out(table: ProfiledTable, at: int, rows: Ints) -> Flags:
    """Whether each row keeps a sum or product that column `at` is in. A typo would break it."""
    is_borne_out = np.zeros(len(rows), np.bool_)
    for one in table.cached(find_relations):
        columns = [table.dataset.position(name) for name in one.relation.columns]
        if one.relation.kind in ("sum", "product") and at in columns:
            is_complete = ~np.isnan(table.quantities_in(table.dataset.take(rows), columns)).any(
                axis=1
            )
            is_borne_out |= is_complete & ~np.isin(rows, one.rows)
    return is_borne_out


def measure_cues(table: ProfiledTable, at: int, items: Codes, sides: Floats) -> dict[str, Floats]:
    """Measure whether the rows of a column's outliers are extreme in other columns too.

    `items` holds those rows, and `sides` is 1 for a high outlier and -1 for a low one. The
    *partner* is the column that is most correlated with this one.
    """
    ranks = table.cached(Ranks.of)
    place = table.measured_columns.index(at)
    centred = ranks.centred(table.quantities_in(items, table.measured_columns))
    centred[:, place] = 0
    partner = abs(ranks.correlations[place]).argmax()
    correlation = ranks.correlations[place, partner]
    return {
        "partner_correlation": np.full(len(items), abs(correlation)),
        "partner_agrees": centred[:, partner] * np.sign(correlation) * sides,
        "other_extremes": (abs(centred) > 0.99).sum(axis=1).astype(np.float64),
    }
