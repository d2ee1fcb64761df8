"""*Peers*: the other rows shown beside a finding, such as those of its group, or its duplicate."""

import numpy as np
import polars as pl

from lowlift.scanning.deciding import Detection
from lowlift.table.dataset import Dataset
from lowlift.table.editing import find_items

MOST_PEERS = 3
GROUPED_KINDS = ("group", "outlier", "taught")


def find_peers(detection: Detection) -> pl.DataFrame:
    """Return pairs of a `finding` (its index) and a `peer` (a row's position)."""
    dataset, cells = detection.analysis.respelled.dataset, detection.cells.with_row_index("finding")
    parts = [cells.select("finding", peer="donor_row").drop_nulls()]
    groupings = {
        number: pattern.columns
        for number, pattern in detection.patterns.items()
        if pattern.kind in GROUPED_KINDS and len(pattern.columns) > 1
    }
    for columns in dict.fromkeys(groupings.values()):
        numbers = [number for number, own in groupings.items() if own == columns]
        own = cells.filter(pl.col("pattern").is_in(numbers), pl.col("linked").is_null())
        parts.append(_in_groups(dataset, own, list(map(dataset.position, columns))))
    return pl.concat(parts, how="vertical_relaxed").sort("finding", "peer")


def _in_groups(dataset: Dataset, cells: pl.DataFrame, columns: list[int]) -> pl.DataFrame:
    """Pair each finding with a few rows that agree with its row in all `columns` but the last.

    The last column is the suspect one. Rows that hold the suggestion there are chosen first.
    """
    *shared, at = columns
    rows = cells["row"].to_numpy()
    group = [f"item {column}" for column in shared]
    findings = cells.select(
        "finding",
        "row",
        *(pl.Series(f"item {column}", dataset.column_items(rows, column)) for column in shared),
        suggested=find_items(dataset, np.full(len(rows), at), cells["suggestion"]),
    )
    members, _ = dataset.rows_with(findings[group[0]].unique().to_numpy())
    peers = pl.DataFrame(
        {f"item {column}": dataset.column_items(members, column) for column in shared}
    )
    peers = peers.with_columns(peer=members, held=dataset.column_items(members, at))
    firsts = peers.filter(pl.int_range(pl.len()).over(group) <= MOST_PEERS)
    alike = peers.filter(pl.int_range(pl.len()).over(*group, "held") < MOST_PEERS)
    pairs = [
        findings.join(
            alike,
            left_on=[*group, "suggested"],
            right_on=[*group, "held"],
            maintain_order="left_right",
        ),
        findings.join(firsts, on=group, maintain_order="left_right"),
    ]
    found = pl.concat(
        one.filter(pl.col("peer") != pl.col("row")).select("finding", "peer") for one in pairs
    )
    found = found.unique(maintain_order=True)
    return found.filter(pl.int_range(pl.len()).over("finding") < MOST_PEERS)
