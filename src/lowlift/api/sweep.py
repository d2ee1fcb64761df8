"""`sweep`: what each of several thresholds would forbid."""

from collections.abc import Iterable
from typing import Unpack

import polars as pl

from lowlift.api.job import Job
from lowlift.errors import LowliftError
from lowlift.files import Data
from lowlift.mining import Query, Search, find_holders, parse_tau
from lowlift.mining.sweep import sweep_table
from lowlift.options import DEFAULT_TAUS, RunOptions, Tau
from lowlift.runtime.forking import fork_safe


@fork_safe
def sweep(
    data: Data,
    taus: Iterable[Tau] = DEFAULT_TAUS,
    *,
    max_size: int | None = None,
    **options: Unpack[RunOptions],
) -> pl.DataFrame:
    """For each τ, the forbidden itemsets, the dirty rows, and the most rows that one can hold."""
    exact_taus = sorted(set(map(parse_tau, taus)))
    if not exact_taus:
        raise LowliftError("give at least one tau")
    job = Job.open(data, options)
    found = Search(job.dataset, Query(exact_taus[-1], max_size), job.resources).run()
    return sweep_table(
        found, find_holders(job.dataset, found.items), job.dataset.height, exact_taus
    )
