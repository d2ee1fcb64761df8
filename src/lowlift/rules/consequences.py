"""The forbidden itemsets that a person's changes bring into rows."""

from dataclasses import replace

import numpy as np
import polars as pl

from lowlift.domains.profiles import Combination
from lowlift.domains.view import View
from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.settings import Settings
from lowlift.phrases import describe_itemset
from lowlift.rules.checking import holders_of, view_by
from lowlift.rules.model import RuleSet
from lowlift.runtime.resources import Resources
from lowlift.scanning.analysis import analyse
from lowlift.table import Edits
from lowlift.table.dataset import Dataset
from lowlift.table.editing import edited

CREATED = pl.Schema({"row": pl.Int64, "reason": pl.String})


def created_itemsets(
    before: Dataset, edits: Edits, settings: Settings, rules: RuleSet | None, resources: Resources
) -> pl.DataFrame:
    """List the forbidden itemsets that the edits bring into rows, as row positions and reasons.

    An itemset counts if a scan of the edited table finds it forbidden, or if the rules forbid it.
    """
    if not len(edits.rows):
        return pl.DataFrame(schema=CREATED)
    after, rows = edited(before, edits), np.unique(edits.rows)
    view, reasons = _mine(after, settings, resources)
    tests = [(view, reasons)]
    if rules is not None:
        tests.append(
            (view_by(rules, after), [(one.items, one.describe()) for one in rules.enforced])
        )
    found: dict[tuple[int, frozenset[tuple[str, str]]], str] = {}
    for view, reasons in tests:
        combinations = [items for items, _ in reasons]
        old, new = (
            set(zip(*holders_of(View.of(some, view.profiles), combinations), strict=True))
            for some in (table.of_items(table.take(rows)) for table in (before, after))
        )
        for at, row in sorted(new - old):
            found.setdefault((int(rows[row]), frozenset(combinations[at].items())), reasons[at][1])
    lines = [(row, reason) for (row, _), reason in found.items()]
    return pl.DataFrame(lines, CREATED, orient="row").sort("row", maintain_order=True)


def _mine(
    dataset: Dataset, settings: Settings, resources: Resources
) -> tuple[View, list[tuple[Combination, str]]]:
    """Scan the table, and return its mined view and its forbidden itemsets, each with a reason."""
    analysis = analyse(ProfiledTable.of(dataset, replace(settings, evidence=()), resources))
    if (found := analysis.combinations) is None:
        return analysis.view, []
    is_low = found.rarities.lift(dataset.height) <= float(found.tau)
    low = found.rarities[is_low & (found.rarities.support > 0)]
    named = analysis.view.dataset.named(low.items)
    texts = map(
        describe_itemset, named, low.support.tolist(), (low.product / dataset.height), strict=True
    )
    return analysis.view, list(zip(named, texts, strict=True))
