"""Basic features of a change: the table's size, the column's profile and its values' counts."""

import numpy as np

from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.scoring.features import declare
from lowlift.scoring.hypotheses import Changes, Measurements

VALUE_FEATURES = declare("""
    is_quick rows columns held_rows held_share suggested_rows suggested_share rarity
    held_is_missing suggests_missing relative_gap held_is_no_quantity is_category is_quantity
    distinct_values effective_values lone_values lone_share missing_share
""")


def measure_values(changes: Changes) -> Measurements:
    table, held, suggested = changes.table, changes.held, changes.suggested
    dataset, size = table.dataset, len(changes)
    held_rows = np.log(dataset.supports[held])
    suggested_rows = np.where(suggested >= 0, np.log(dataset.supports[suggested]), np.nan)
    found = {
        "is_quick": np.full(size, float(changes.is_quick)),
        "rows": np.full(size, np.log(dataset.height)),
        "columns": np.full(size, float(len(dataset.names))),
        "held_rows": held_rows,
        "held_share": held_rows - np.log(dataset.height),
        "suggested_rows": suggested_rows,
        "suggested_share": suggested_rows - np.log(dataset.height),
        "rarity": suggested_rows - held_rows,
        "held_is_missing": changes.is_blank.astype(np.float64),
        # A marker such as ? is weighed like any category.
        "suggests_missing": np.where(
            suggested >= 0, (changes.suggestions == "").fill_null(False), np.nan
        ),
    }
    for at, own in changes.by_column.items():
        column = table.columns[at]
        changes.note(found, own, _describe(column))
        if column.profile.is_quantity:
            old = column.profile.domain.parse(dataset.texts_of(held[own]))
            new = column.profile.domain.parse(changes.suggestions.gather(own).fill_null(""))
            gap = np.abs(new - old) / (np.abs(new) + np.abs(old) + 1e-12)
            changes.note(found, own, {"relative_gap": gap, "held_is_no_quantity": np.isnan(old)})
    return found


def _describe(column: ProfiledColumn) -> dict[str, float]:
    counts, rows = column.known_counts, max(column.known_rows, 1)
    return {
        "is_category": column.profile.role is Role.CATEGORY,
        "is_quantity": column.profile.is_quantity,
        "distinct_values": np.log(len(counts)),
        "effective_values": -np.log(((counts / rows) ** 2).sum() + 1e-12),
        "lone_values": np.log1p(np.sum(counts == 1)),
        "lone_share": np.sum(counts == 1) / rows,
        "missing_share": 1 - rows / column.counts.sum(),
    }
