"""`mine` and `almost_forbidden`: two views of the same search."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any, NamedTuple, Unpack, overload

import numpy as np
import polars as pl

from lowlift.api.job import Job
from lowlift.errors import LowliftError
from lowlift.mining import Holders, Itemsets, Query, Search, parse_tau
from lowlift.mining.measures import least_likely, score, search_everything
from lowlift.options import (
    ALL_PRUNING,
    Frame,
    MaxSize,
    Measure,
    MeasureName,
    Option,
    OptionalTau,
    PruningRules,
    RequiredTau,
    RunOptions,
    Table,
    Top,
)
from lowlift.runtime.forking import fork_safe
from lowlift.signatures import documented

ChangeableRows = Annotated[Iterable[int], Option("The numbers of the rows that may change.")]


class Itemset(NamedTuple):
    """A combination of values, and how unlikely it is.

    Attributes
    ----------
    items : dict of str to str
        The value of each of its columns.
    support : int
        The number of rows that hold it.
    expected : float
        The number of rows that its parts predict, under the split that predicts fewest.
    lift : float
        The support over the expected rows.
    rows : list of int
        The numbers of the rows that hold it.
    score : float
        The value of the chosen measure, which by default is the lift.

    Examples
    --------
    >>> itemset = lowlift.mine(lowlift.example(), 0.01)[0]
    >>> itemset.support, round(itemset.expected)
    (1, 6536)
    """

    items: dict[str, str]
    support: int
    expected: float
    lift: float
    rows: list[int]
    score: float


@dataclass(frozen=True, repr=False)
class MineResult(Sequence[Itemset]):
    """A sequence of `Itemset`, the least likely first.

    Attributes
    ----------
    visited : int
        How many itemsets the search counted.
    max_size : int or None
        The most values that an itemset could have.
    measure : str
        The measure that each `score` gives.

    Examples
    --------
    >>> found = lowlift.mine(lowlift.example(), 0.01)
    >>> len(found), len(found.dirty_rows)
    (5, 29)
    """

    _job: Job
    _found: Itemsets
    _holders: Holders
    visited: int
    max_size: int | None
    measure: MeasureName = "lift"

    @property
    def notes(self) -> list[str]:
        """What was assumed in reading the table."""
        return self._job.source.notes

    @cached_property
    def dirty_rows(self) -> list[int]:
        """The numbers of the rows that hold any of the itemsets."""
        return list(self._job.source.row_numbers(np.unique(self._holders.rows)).tolist())

    @fork_safe
    def to_frame(self) -> Frame:
        """Give a table with a row for each itemset, whose columns and values are lists."""
        return self._job.handed_out(self._frame())

    def _frame(self) -> pl.DataFrame:
        counts = {"support": pl.Int64, "expected": pl.Float64, "lift": pl.Float64}
        names = {"columns": pl.List(pl.String), "values": pl.List(pl.String)}
        schema: dict[str, Any] = {**names, **counts, "rows": pl.List(pl.Int64), "score": pl.Float64}
        rows = [(list(one.items), list(one.items.values()), *one[1:]) for one in self]
        return pl.DataFrame(rows, schema, orient="row")

    def __len__(self) -> int:
        return len(self._found)

    def __iter__(self) -> Iterator[Itemset]:
        return iter(self._itemsets)

    @overload
    def __getitem__(self, at: int) -> Itemset: ...
    @overload
    def __getitem__(self, at: slice) -> list[Itemset]: ...
    def __getitem__(self, at: int | slice) -> Itemset | list[Itemset]:
        return self._itemsets[at]

    def __repr__(self) -> str:
        return f"<{len(self):,} itemsets in {len(self.dirty_rows):,} rows>"

    @fork_safe
    def _repr_html_(self) -> str:
        return self._frame().drop("score")._repr_html_()

    @cached_property
    def _itemsets(self) -> list[Itemset]:
        dataset, found = self._job.dataset, self._found
        rows = self._job.source.row_numbers(self._holders.rows).tolist()
        starts = np.searchsorted(self._holders.itemsets, np.arange(len(found) + 1)).tolist()
        fields = (
            dataset.named(found.items),
            found.support.tolist(),
            (found.product / dataset.height).tolist(),
            found.lift(dataset.height).tolist(),
            [rows[start:stop] for start, stop in pairwise(starts)],
            score(found, dataset, self.measure).tolist(),
        )
        return list(map(Itemset, *fields, strict=True))


@fork_safe
@documented
def mine(
    data: Table,
    tau: OptionalTau = None,
    *,
    max_size: MaxSize = None,
    measure: Measure = "lift",
    top: Top = None,
    pruning: PruningRules = ALL_PRUNING,
    **options: Unpack[RunOptions],
) -> MineResult:
    """Find every forbidden itemset: each combination of values whose lift is at most `tau`.

    The search is exact, and takes the table literally: each distinct cell text is a value.

    Returns
    -------
    MineResult
        The itemsets, the least likely first.

    Raises
    ------
    MemoryLimitError
        If the search would pass the memory limit. The message names options that would fit.

    Examples
    --------
    >>> lowlift.mine(lowlift.example(), tau=0.01)[0].items
    {'relationship': 'Husband', 'sex': 'Female'}
    """
    if tau is None and top is None:
        raise LowliftError("give `tau`, or `top` for the least likely itemsets")
    if measure != "lift" and (top is None or tau is not None):
        raise LowliftError(f"the measure {measure!r} goes with `top`, and not with `tau`")
    query = Query(Fraction(1) if tau is None else parse_tau(tau), max_size, pruning=pruning)
    job = Job.open(data, options)
    search = (search_everything if tau is None else Search)(job.dataset, query, job.resources)
    found = search.run() if top is None else least_likely(search, job.dataset, measure, top)
    return _result(job, search, found, measure)


def _result(job: Job, search: Search, found: Itemsets, measure: MeasureName) -> MineResult:
    holders = search.index.holders(found.items)
    return MineResult(job, found, holders, search.visited, search.query.max_size, measure)


@fork_safe
@documented
def almost_forbidden(
    data: Table,
    tau: RequiredTau,
    rows: ChangeableRows,
    *,
    max_size: MaxSize = None,
    **options: Unpack[RunOptions],
) -> MineResult:
    """Find every itemset that some change to the given rows could make forbidden.

    Returns
    -------
    MineResult
        The itemsets. The `support` and `rows` of each cover only the other rows, and there may be
        none. Its `lift` is the lowest, and its `expected` the highest, that a change could give it.

    Examples
    --------
    >>> risks = lowlift.almost_forbidden(lowlift.example(), 0.001, rows=[2], max_size=2)
    >>> {"relationship": "Husband", "sex": "Female"} in [one.items for one in risks]
    True
    """
    exact_tau, job = parse_tau(tau), Job.open(data, options)
    block = np.unique(job.positions(list(rows)))
    search = Search(job.dataset, Query(exact_tau, max_size, len(block), block), job.resources)
    return _result(job, search, search.run(), "lift")
