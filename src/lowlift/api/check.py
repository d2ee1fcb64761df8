"""`check`: test a table against stored rules."""

import json
import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Unpack

import numpy as np
import polars as pl

from lowlift.api.job import PLAIN_IDENTIFIERS, Job
from lowlift.api.notebook import compact_table
from lowlift.constraints.tables import Checked
from lowlift.domains.profiles import ImpliedProfile
from lowlift.errors import LowliftError
from lowlift.files import check_outputs
from lowlift.files.outputs import PathName
from lowlift.files.permissions import Readers
from lowlift.files.typed.sources import PandasSource, as_pandas
from lowlift.findings.escaping import escaped
from lowlift.findings.storage import write_cells
from lowlift.findings.violations import find_violations
from lowlift.options import FailOnUnseen, Frame, RulesFile, RunOptions, Table, Tolerance
from lowlift.phrases import counted, shown
from lowlift.rules import Rules
from lowlift.rules.checking import find_shifts, require_columns, unseen_values, untested_cells
from lowlift.rules.near_misses import near_misses
from lowlift.runtime.forking import fork_safe
from lowlift.signatures import documented


@dataclass(frozen=True, repr=False)
class CheckResult:
    """Which rows break the rules, and whether the table passes.

    Attributes
    ----------
    notes : list of str
        What was assumed in reading the table, and where its columns differ from the rules'.
    height : int
        The number of rows that were checked.
    allowed_rows : int
        How many of them may break the rules.
    fails_on_unseen : bool
        Whether an unseen value fails the check.

    Examples
    --------
    >>> path = lowlift.example()
    >>> result = lowlift.check(path, lowlift.scan(path).rules, tolerance="1%")
    >>> result.passed, result.allowed_rows
    (True, 488)
    >>> result.write("violations.csv")
    """

    _inputs: tuple[object, ...]
    _readers: Readers
    _violations: pl.DataFrame
    _unseen: pl.DataFrame
    _shifts: pl.DataFrame
    _is_for_pandas: bool
    notes: list[str]
    height: int
    allowed_rows: int
    fails_on_unseen: bool

    @cached_property
    @fork_safe
    def violations(self) -> Frame:
        """A line for each row and each rule that it breaks: `row`, `key`, `kind` and `reason`."""
        return as_pandas(self._violations) if self._is_for_pandas else self._violations

    @cached_property
    @fork_safe
    def unseen(self) -> Frame:
        """The values that the learned table did not have. They are no violations."""
        return as_pandas(self._unseen) if self._is_for_pandas else self._unseen

    @cached_property
    @fork_safe
    def shifts(self) -> Frame:
        """A line for each rule that the table breaks as a whole: `rule`, `columns` and `reason`."""
        return as_pandas(self._shifts) if self._is_for_pandas else self._shifts

    @property
    def passed(self) -> bool:
        """Whether there is no shift, and no more rows break the rules than are tolerated."""
        has_unseen = self.fails_on_unseen and not self._unseen.is_empty()
        return len(self.rows) <= self.allowed_rows and self._shifts.is_empty() and not has_unseen

    @property
    @fork_safe
    def rows(self) -> list[int]:
        """The numbers of the rows that break any rule."""
        return self._violations["row"].unique(maintain_order=True).to_list()

    @fork_safe
    def write(self, path: PathName) -> None:
        """Write the violations, after a line with no row for each shift.

        Parameters
        ----------
        path : path
            The file to write: CSV, or the form that its extension names.
        """
        check_outputs(self._inputs, [path])
        shifts = self._shifts.select("reason").with_columns(kind=pl.lit("shift"))
        lines = pl.concat([self._violations.clear(), shifts, self._violations], how="diagonal")
        write_cells([lines.with_columns(escaped(pl.col(pl.String)))], Path(path), self._readers)

    @fork_safe
    def to_json(self) -> str:
        """The whole result, for a program to read."""
        result = {
            "passed": self.passed,
            "rows": self.height,
            "violating_rows": len(self.rows),
            "allowed_rows": self.allowed_rows,
            "violations": self._violations.to_dicts(),
            "shifts": self._shifts.to_dicts(),
            "unseen": self._unseen.to_dicts(),
            "notes": self.notes,
        }
        return json.dumps(result)

    @fork_safe
    def __repr__(self) -> str:
        rows, unseen = counted(len(self.rows), "row"), counted(len(self._unseen), "unseen value")
        shifts = f"; {counted(len(self._shifts), 'shift')}" * bool(len(self._shifts))
        return f"<{counted(len(self._violations), 'violation')} in {rows}{shifts}; {unseen}>"

    @fork_safe
    def _repr_html_(self) -> str:
        return compact_table(self, self._violations)


@fork_safe
@documented
def check(
    data: Table,
    rules: RulesFile,
    *,
    tolerance: Tolerance = 0,
    fail_on_unseen: FailOnUnseen = False,
    **options: Unpack[RunOptions],
) -> CheckResult:
    """Find the rows that break saved rules, and the values that the learned table did not have.

    Returns
    -------
    CheckResult
        The violations, the shifts, the unseen values, and whether the table `passed`.

    Raises
    ------
    LowliftError
        If the rules cannot be read, or the table lacks a column that they need.

    Examples
    --------
    >>> import polars as pl
    >>> rules = lowlift.scan(lowlift.example()).rules
    >>> people = pl.read_csv(lowlift.example(), n_rows=2)
    >>> lowlift.check(people, rules).passed
    True
    >>> lowlift.check(people.with_columns(sex=pl.lit("Female")), rules).rows
    [1]
    """
    _allowed_rows(tolerance, 0)  # A mistake in it is refused before any work.
    known = Rules.read(rules)
    job = Job.open(
        data,
        options,
        withholding=PLAIN_IDENTIFIERS._replace(needed=known.needed_columns),
        also_read=[rules, *known.reference_files],
    )
    dataset = job.dataset
    require_columns(known, dataset, job.source.name)
    table = known.knowledge.checked(dataset, job.resources)
    found = find_violations(known.constraints, table, known.rejections)
    notes = [
        *job.source.notes,
        *_compare_columns(known, dataset.names),
        *near_misses(known, dataset),
        *untested_cells(table),
    ]
    return CheckResult(
        job.inputs,
        job.readers,
        _described(found, known, table, job),
        unseen_values(table.view, known),
        find_shifts(known.constraints, table),
        isinstance(job.source, PandasSource),
        notes,
        dataset.height,
        _allowed_rows(tolerance, dataset.height),
        fail_on_unseen,
    )


def _allowed_rows(tolerance: int | str, height: int) -> int:
    text = str(tolerance).strip()
    if text.isdecimal():
        return int(text)
    percent = re.fullmatch(r"(\d*[.,]?\d+) ?%", text)
    if not percent or (share := Fraction(percent[1].replace(",", ".")) / 100) > 1:
        raise LowliftError(f"the tolerance must be a number of rows, or such as 0.1%, not {text!r}")
    return int(share * height)


def _described(found: pl.DataFrame, rules: Rules, table: Checked, job: Job) -> pl.DataFrame:
    used, at = np.unique(found["constraint"].to_numpy(), return_inverse=True)
    broken = (rules.constraints[index] for index in used.tolist())
    texts = [(one.evidence, one.describe(table.profiles)) for one in broken]
    about = pl.DataFrame(texts, {"kind": pl.String, "reason": pl.String}, orient="row")[at]
    rows, dataset = found["row"].to_numpy(), job.dataset
    keys = pl.Series(dtype=pl.String).clear(len(rows))
    if rules.key in dataset.names:
        keys = dataset.column_text(rows, dataset.position(rules.key))
    return pl.DataFrame({"row": job.source.row_numbers(rows), "key": keys}).hstack(about)


def _compare_columns(rules: Rules, names: list[str]) -> list[str]:
    if all(isinstance(one, ImpliedProfile) for one in rules.columns.values()):
        return []
    differences = {
        "columns that the rules do not have": [one for one in names if one not in rules.columns],
        "columns of the rules that the table lacks": [
            one for one in rules.columns if one not in names
        ],
    }
    return [f"{what}: {', '.join(map(shown, some))}" for what, some in differences.items() if some]
