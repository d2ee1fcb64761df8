"""`check`: test a table against stored rules."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Unpack

import numpy as np
import polars as pl

from lowlift.api.job import Job
from lowlift.api.notebook import compact_table
from lowlift.files import Data, check_outputs
from lowlift.files.outputs import PathName
from lowlift.findings.escaping import escaped
from lowlift.findings.storage import write_cells
from lowlift.options import RunOptions
from lowlift.phrases import counted, shown
from lowlift.rules import Rules, limits
from lowlift.rules.checking import (
    holders_of,
    outvoted_rows,
    require_columns,
    unseen_values,
    view_by,
)
from lowlift.runtime.forking import fork_safe


@dataclass(frozen=True, repr=False)
class CheckResult:
    """`violations` has a line for each row and rule that it breaks. `unseen` values are none."""

    _inputs: list[object]
    violations: pl.DataFrame
    unseen: pl.DataFrame
    notes: list[str]

    @property
    def passed(self) -> bool:
        return self.violations.is_empty()

    @property
    @fork_safe
    def rows(self) -> list[int]:
        """The numbers of the rows that break any rule."""
        return self.violations["row"].unique(maintain_order=True).to_list()

    @fork_safe
    def write(self, path: PathName) -> None:
        """Write the violations."""
        check_outputs(self._inputs, [path])
        write_cells(self.violations.with_columns(escaped(pl.col(pl.String))), Path(path))

    def __repr__(self) -> str:
        rows, unseen = counted(len(self.rows), "row"), counted(len(self.unseen), "unseen value")
        return f"<{counted(len(self.violations), 'violation')} in {rows}; {unseen}>"

    def _repr_html_(self) -> str:
        return compact_table(self, self.violations)


@fork_safe
def check(data: Data, rules: Rules | PathName, **options: Unpack[RunOptions]) -> CheckResult:
    """Find the rows that break the rules, and the values that the learned table did not have."""
    known = Rules.read(rules)
    job = Job.open(data, options)
    dataset = job.dataset
    require_columns(known, dataset, job.source.name)
    view = view_by(known, dataset)
    broken, rows = holders_of(view, [rule.items for rule in known.enforced])
    pairs = [(dataset.position(one), dataset.position(other)) for one, other in known.dependencies]
    tests = [partial(outvoted_rows, view, *pair) for pair in pairs]
    tests += [partial(limits.rows_breaking, one, dataset, known.columns) for one in known.limits]
    failing = list(job.resources.map("Checking", lambda test: test(), tests))
    failed = np.repeat(np.arange(len(tests)), [len(some) for some in failing])
    found = pl.DataFrame(
        {
            "row": np.concatenate([rows, *failing]),
            "rule": np.append(broken, failed + len(known.enforced)),
        }
    )
    notes = [*job.source.notes, *_compare_columns(known, dataset.names)]
    violations = _described(found.sort("row", "rule"), known, job)
    return CheckResult([job.source.path, rules], violations, unseen_values(view, known), notes)


def _described(found: pl.DataFrame, rules: Rules, job: Job) -> pl.DataFrame:
    used, at = np.unique(found["rule"].to_numpy(), return_inverse=True)
    texts = [_kind_and_reason(rules, rule) for rule in used.tolist()]
    about = pl.DataFrame(texts, {"kind": pl.String, "reason": pl.String}, orient="row")[at]
    rows, dataset = found["row"].to_numpy(), job.dataset
    keys = pl.Series(dtype=pl.String).clear(len(rows))
    if rules.key in dataset.names:
        keys = dataset.texts_of(dataset.take(rows)[:, dataset.position(rules.key)])
    return pl.DataFrame({"row": job.source.row_numbers(rows), "key": keys}).hstack(about)


def _kind_and_reason(rules: Rules, rule: int) -> tuple[str, str]:
    if rule < len(rules.enforced):
        return "combination", rules.enforced[rule].describe()
    rule -= len(rules.enforced)
    if rule >= len(rules.dependencies):
        return limits.describe(rules.limits[rule - len(rules.dependencies)], rules.columns)
    determinant, dependent = map(shown, rules.dependencies[rule])
    return "group", f"{dependent} differs from other rows with the same {determinant}"


def _compare_columns(rules: Rules, names: list[str]) -> list[str]:
    differences = {
        "columns that the rules do not have": [one for one in names if one not in rules.columns],
        "columns of the rules that the table lacks": [
            one for one in rules.columns if one not in names
        ],
    }
    return [f"{what}: {', '.join(map(shown, some))}" for what, some in differences.items() if some]
