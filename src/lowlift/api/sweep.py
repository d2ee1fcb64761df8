"""`sweep`: what each of several thresholds would forbid."""

from collections.abc import Iterable
from typing import Annotated, Unpack

from lowlift.api.job import Job
from lowlift.errors import LowliftError
from lowlift.mining import Query, Search, find_holders, parse_tau
from lowlift.mining.sweep import sweep_table
from lowlift.options import DEFAULT_TAUS, Frame, MaxSize, Option, RunOptions, Table, Tau
from lowlift.runtime.forking import fork_safe
from lowlift.signatures import documented

Taus = Annotated[Iterable[Tau], Option("The thresholds, each above 0 and below 1.")]


@fork_safe
@documented
def sweep(
    data: Table,
    taus: Taus = DEFAULT_TAUS,
    *,
    max_size: MaxSize = None,
    **options: Unpack[RunOptions],
) -> Frame:
    """Count the forbidden itemsets and the dirty rows that each of several thresholds gives.

    The table is mined once, at the highest threshold.

    Returns
    -------
    dataframe
        For each threshold: its itemsets, its dirty rows, and the most rows that one forbidden
        itemset can hold.

    Examples
    --------
    >>> lowlift.sweep(lowlift.example(), [0.01, 0.05])[:, :3].rows()
    [(0.01, 5, 29), (0.05, 28, 253)]
    """
    exact_taus = sorted(set(map(parse_tau, taus)))
    if not exact_taus:
        raise LowliftError("give at least one tau")
    job = Job.open(data, options)
    found = Search(job.dataset, Query(exact_taus[-1], max_size), job.resources).run()
    holders = find_holders(job.dataset, found.items)
    return job.handed_out(sweep_table(found, holders, job.dataset.height, exact_taus))
