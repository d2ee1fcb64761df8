"""The forbidden itemsets that a person's changes bring into rows."""

from dataclasses import replace

import numpy as np
import polars as pl

from lowlift.constraints import Forbidden
from lowlift.constraints.constraint import Profiles
from lowlift.constraints.tables import Change, Checked
from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.settings import Settings
from lowlift.findings.violations import new_violations
from lowlift.phrases import describe_itemset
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
    tests = [_mine(after, settings, resources)]
    if rules is not None:
        tests.append((rules.columns, [(one, one.describe()) for one in rules.enforced]))
    changed = before.of_items(before.take(rows))
    within = edits._replace(rows=np.searchsorted(rows, edits.rows))
    found: dict[tuple[int, frozenset[tuple[str, str]]], str] = {}
    for profiles, reasons in tests:
        change = Change(Checked(changed, profiles, resources), within)
        for row, at in new_violations([one for one, _ in reasons], change).rows():
            forbidden, reason = reasons[at]
            found.setdefault((int(rows[row]), frozenset(forbidden.items.items())), reason)
    lines = [(row, reason) for (row, _), reason in found.items()]
    return pl.DataFrame(lines, CREATED, orient="row").sort("row", maintain_order=True)


def _mine(
    dataset: Dataset, settings: Settings, resources: Resources
) -> tuple[Profiles, list[tuple[Forbidden, str]]]:
    """Scan the table, and return its profiles and its forbidden itemsets, each with a reason."""
    analysis = analyse(ProfiledTable.of(dataset, replace(settings, evidence=()), resources))
    profiles = {one.name: one for one in analysis.profiles}
    if (found := analysis.combinations) is None:
        return profiles, []
    is_low = found.rarities.lift(dataset.height) <= float(found.tau)
    low = found.rarities[is_low & (found.rarities.support > 0)]
    named = analysis.view.dataset.named(low.items)
    texts = map(
        describe_itemset, named, low.support.tolist(), (low.product / dataset.height), strict=True
    )
    return profiles, list(zip(map(Forbidden, named), texts, strict=True))
