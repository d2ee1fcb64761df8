"""The histogram of each column that has outliers, and where in it each of them lies."""

from typing import Any

import numpy as np

from lowlift.report.subject import Subject

BINS = 40


def histograms(subject: Subject) -> tuple[dict[int, int], dict[str, dict[str, Any]]]:
    """The bin of each outlier, by its place in the findings, and the histograms by column name."""
    cells = subject.detection.cells.with_row_index("place").filter(kind="outlier")
    table = subject.detection.analysis.respelled
    bins: dict[int, int] = {}
    by_column = {}
    for (at,), own in cells.partition_by("column", as_dict=True).items():
        column = table.columns[at]
        domain = column.profile.domain
        quantities = domain.parse(column.values)
        is_known = ~np.isnan(quantities) & ~column.is_missing
        known = quantities[is_known]
        # The scale is linear near the median and logarithmic far from it, or an outlier would
        # squeeze all the usual values into one bin.
        lower, middle, upper = np.quantile(
            known, [0.1, 0.5, 0.9], weights=column.counts[is_known], method="inverted_cdf"
        )
        unit = (upper - lower) / 2 or 1.0
        scaled = np.arcsinh((quantities - middle) / unit)
        counts, edges = np.histogram(scaled[is_known], BINS, weights=column.counts[is_known])
        codes = table.dataset.column_items(own["row"].to_numpy(), at) - table.dataset.offsets[at]
        places = (np.searchsorted(edges, scaled[codes], side="right") - 1).clip(0, BINS - 1)
        bins.update(zip(own["place"], places.tolist(), strict=True))
        by_column[column.profile.name] = {
            "counts": counts.tolist(),
            "labels": [domain.spell(one) for one in (known.min(), middle, known.max())],
            "middle": float(-edges[0] / (edges[-1] - edges[0])),
        }
    return bins, by_column
