"""The single runs behind the paper's experiments. Each gives a dictionary of figures."""

import time
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

import lowlift
from lowlift.mining import Itemsets, Query, Search, find_holders
from lowlift.runtime.resources import Resources
from lowlift.table import Table
from lowlift.table.dataset import Dataset

MEMORY_LIMIT = "4GiB"
Figures = dict[str, float]


class CappedError(Exception):
    """A run took longer than it may."""


@dataclass
class Clock:
    """A progress callback that stops a run at its cap, and adds up the time of each stage."""

    cap: float
    start: float = field(default_factory=time.perf_counter)
    stages: Counter[str] = field(default_factory=Counter)
    stage: str = ""

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self.start

    @property
    def resources(self) -> Resources:
        return Resources(memory_limit=MEMORY_LIMIT, progress=self)

    def __call__(self, stage: str, *_: int) -> None:
        self.stages[self.stage.partition(" ")[0]] += self.seconds - self.stages.total()
        self.stage = stage
        if self.seconds > self.cap:
            raise CappedError


@dataclass
class Subject:
    """One table."""

    path: Path

    @cached_property
    def frame(self) -> pl.DataFrame:
        return pl.read_csv(self.path, infer_schema=False)

    @cached_property
    def dataset(self) -> Dataset:
        return dataset_of(self.frame)

    def forbidden(self, tau: Fraction) -> tuple[Itemsets, np.ndarray]:
        found = Search(self.dataset, Query(tau), Resources()).run()
        return found, np.unique(find_holders(self.dataset, found.items).rows)


def dataset_of(frame: pl.DataFrame) -> Dataset:
    return Dataset.from_table(Table.from_text(frame))


def mine(subject: Subject, tau: Fraction, cap: float, pruning: lowlift.Pruning) -> Figures:
    dataset, times = subject.dataset, []
    while sum(times) < 0.3:  # The best of several, where one run is too short to time.
        clock = Clock(cap)
        search = Search(dataset, Query(tau, pruning=pruning), clock.resources)
        found = search.run()
        times.append(clock.seconds)
    dirty = len(np.unique(search.index.holders(found.items).rows))
    return {"seconds": min(times), "itemsets": len(found), "rows": dirty, "visited": search.visited}


def block_size(rule: str, subject: Subject, tau: Fraction, dirty_rows: int) -> int:
    top_share = subject.dataset.supports.max() / subject.dataset.height
    sizes = {
        "1": 1,
        "all": dirty_rows,
        "1/(2τ)": 1 / (2 * tau),
        "1/τ − 1": 1 / tau - 1,
        "n/(σmax τ) − 1": 1 / (top_share * tau) - 1,
    }
    return max(int(sizes[rule]), 1)


def mine_almost(subject: Subject, tau: Fraction, cap: float, rule: str) -> Figures:
    """Mine once for each block of the dirty rows. The counts are those of the first block."""
    _, dirty = subject.forbidden(tau)
    size, clock, firsts = block_size(rule, subject, tau, len(dirty)), Clock(cap), []
    blocks = np.split(dirty, range(size, len(dirty), size))
    for block in blocks:
        found = Search(
            subject.dataset, Query(tau, slack=len(block), block=block), clock.resources
        ).run()
        firsts = firsts or [found]
    seconds, rows = clock.seconds, np.unique(find_holders(subject.dataset, firsts[0].items).rows)
    return {"seconds": seconds, "itemsets": len(firsts[0]), "rows": len(rows)}


def block_cost(subject: Subject, tau: Fraction, cap: float) -> Figures:
    """One full block of the default size, over plain mining."""
    size = int(1 / (2 * tau))
    block = np.union1d(subject.forbidden(tau)[1][:size], np.arange(size))[-size:]
    seconds = []
    for query in [Query(tau), Query(tau, slack=size, block=block)] * 3:
        clock = Clock(cap)
        Search(subject.dataset, query, clock.resources).run()
        seconds.append(clock.seconds)
    return {"ratio": min(seconds[1::2]) / min(seconds[::2])}


def repair(subject: Subject, tau: Fraction, cap: float, safety: str) -> Figures:
    frame, clock = subject.frame, Clock(cap)
    result = lowlift.repair(frame, tau, safety=safety, progress=clock, memory_limit=MEMORY_LIMIT)
    seconds, rows = clock.seconds, result.changes["row"].unique()
    return {
        "seconds": seconds,
        "seconds_without_mining": seconds - clock.stages["Mining"] - clock.stages["Reading"],
        "dirty": len(rows) + len(result.unrepaired),
        "unrepaired": len(result.unrepaired),
        "similarity": _mean_similarity(frame, frame[rows], result.table[rows])
        if len(rows)
        else np.nan,
    }


def _mean_similarity(table: pl.DataFrame, old: pl.DataFrame, new: pl.DataFrame) -> float:
    """Lin similarity between rows and their repairs."""
    shares = [dict(column.value_counts(normalize=True).rows()) for column in table]
    before, after = (
        np.array(
            [[own[cell] for own, cell in zip(shares, row, strict=True)] for row in rows.rows()]
        )
        for rows in (old, new)
    )
    shared = np.where(old.to_numpy() == new.to_numpy(), before, before + after)
    return float(np.mean(2 * np.log(shared).sum(axis=1) / np.log(before * after).sum(axis=1)))
