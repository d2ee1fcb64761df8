"""How a table differs from the rules, other than row by row: in columns, values and shifts."""

from collections.abc import Iterable
from difflib import get_close_matches

import numpy as np
import polars as pl

from lowlift.constraints import Constraint
from lowlift.constraints.tables import Checked
from lowlift.domains.profiles import ImpliedProfile
from lowlift.domains.view import View
from lowlift.errors import LowliftError
from lowlift.evidence.settings import Settings
from lowlift.phrases import counted, shown
from lowlift.rules.model import RuleSet
from lowlift.runtime.resources import Resources
from lowlift.table.dataset import Dataset

UNSEEN = pl.Schema({"column": pl.String, "value": pl.String, "rows": pl.Int64})
SHIFTS = pl.Schema({"rule": pl.String(), "columns": pl.List(pl.String), "reason": pl.String()})


def require_columns(rules: RuleSet, dataset: Dataset, name: str) -> None:
    if lacking := [column for column in rules.needed_columns if column not in dataset.names]:
        nearest = get_close_matches(lacking[0], dataset.names, n=1)
        advice = f"; the nearest is {nearest[0]!r}" if nearest else ""
        raise LowliftError(f"{name} has no column {lacking[0]!r}, which the rules need{advice}")


def find_shifts(constraints: Iterable[Constraint], table: Checked) -> pl.DataFrame:
    """The constraints that the table breaks as a whole."""
    found = [
        (one.tag, list(one.column_names), reason)
        for one in constraints
        if (reason := one.shift(table))
    ]
    return pl.DataFrame(found, SHIFTS, orient="row")


def untested_cells(table: Checked) -> list[str]:
    """Notes on the cells that pass a constraint only because they are no numbers or dates."""
    notes = []
    for name in table.dataset.names:
        profile = table.profiles.get(name)
        if isinstance(profile, ImpliedProfile) and profile.has_open_notation:
            is_unread = np.isnan(table.quantities(name)) & ~table.is_missing(name)
            if rows := int(table.counts(name)[is_unread].sum()):
                notes.append(
                    f"{counted(rows, 'cell')} of {shown(name)} could not be read as "
                    f'{profile.domain.kind}; a "domain" constraint would refuse such cells'
                )
    return notes


def notes_for_scan(settings: Settings, dataset: Dataset, resources: Resources) -> list[str]:
    """What a scan has no finding for: shifts, and stated constraints that it could not test."""
    known, table = settings.knowledge, settings.knowledge.checked(dataset, resources)
    tested = known.constraints_on(set(dataset.names) - set(settings.ignore))
    named = dict.fromkeys(name for one in known.stated for name in one.column_names)
    return [
        *find_shifts(tested, table)["reason"],
        *untested_cells(table),
        *(
            f"your constraints on {shown(name)} were not tested: the table has no such column"
            for name in named
            if name not in dataset.names
        ),
    ]


def unseen_values(view: View, rules: RuleSet) -> pl.DataFrame:
    """The values whose category or bin the learned table did not have, commonest first."""
    found, dataset = [pl.DataFrame(schema=UNSEEN)], view.source
    for column, (codes, labels) in view.recodings.items():
        if (name := dataset.names[column]) in rules.values:
            is_new = ~labels.is_in(list(rules.values[name])).to_numpy()[codes]
            value, rows = dataset.values[column].filter(is_new), dataset.counts[column][is_new]
            counted = pl.DataFrame({"value": value, "rows": rows})
            found.append(counted.select(pl.lit(name).alias("column"), "value", "rows"))
    return pl.concat(found).sort("rows", descending=True, maintain_order=True)
