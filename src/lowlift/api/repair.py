"""`repair`: the exact method, with its guarantee."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, NamedTuple, Unpack

import numpy as np
import polars as pl

from lowlift.api.changes import ChangedTable
from lowlift.api.job import PLAIN_IDENTIFIERS, Job
from lowlift.errors import LowliftError
from lowlift.findings import SCHEMA, locate, with_effects
from lowlift.mining import Query, Search, parse_tau
from lowlift.options import (
    BlockSize,
    MaxSize,
    Option,
    RequiredTau,
    RowKey,
    RunOptions,
    Safety,
    Similarity,
    Table,
    Weights,
)
from lowlift.phrases import describe_itemset
from lowlift.repairing.exact import repair_exactly
from lowlift.repairing.loop import Chooser, DirtyRows
from lowlift.repairing.paper import repair_in_blocks
from lowlift.repairing.proposals import Proposals
from lowlift.repairing.similarity import measure_for
from lowlift.runtime.forking import fork_safe
from lowlift.signatures import documented


class Candidate(NamedTuple):
    """A safe repair of one row, as `repair` offers it to `choose`.

    Attributes
    ----------
    changes : dict of str to str
        The new value of each column that would change.
    donor_row : int
        The number of the clean row that has these values.
    similarity : float
        How alike the two rows are, from 0 to 1.

    Examples
    --------
    >>> def keep_sex(number, row, candidates):
    ...     return next((one for one in candidates if "sex" not in one.changes), None)
    >>> done = lowlift.repair(lowlift.example(), 0.01, choose=keep_sex)
    >>> "sex" in done.changes["column"]
    False
    """

    changes: dict[str, str]
    donor_row: int
    similarity: float


Choose = Callable[[int, dict[str, str], list[Candidate]], Candidate | None]
OptionalChoose = Annotated[
    Choose | None,
    Option(
        "Called with a row's number, its cells, and its safe candidates, the best first. It "
        "returns one of them, or None to leave the row. It is asked again if its choice proves "
        "unsafe after later repairs."
    ),
]


@dataclass(frozen=True, repr=False)
class RepairResult(ChangedTable):
    """The repaired table, and the log of its changes.

    Attributes
    ----------
    unrepaired : list of int
        The numbers of the dirty rows that have no safe repair. They are unchanged, and are the only
        rows that still hold a forbidden itemset.

    Examples
    --------
    >>> done = lowlift.repair(lowlift.example(), 0.01)
    >>> done.unrepaired
    []
    >>> done.write("repaired.csv", changes="log.csv")
    """

    unrepaired: list[int]


@fork_safe
@documented
def repair(
    data: Table,
    tau: RequiredTau,
    *,
    max_size: MaxSize = None,
    safety: Safety = "exact",
    block_size: BlockSize = None,
    similarity: Similarity = "lin",
    weights: Weights = None,
    choose: OptionalChoose = None,
    key: RowKey = None,
    **options: Unpack[RunOptions],
) -> RepairResult:
    """Repair the rows that hold forbidden itemsets, and make no new itemset forbidden.

    This makes a table consistent, which is not always right. To correct errors, use `clean`.

    Returns
    -------
    RepairResult
        The repaired table, the log of changes, and the rows that could not be repaired.

    Raises
    ------
    MemoryLimitError
        If the search would pass the memory limit. The message names options that would fit.

    Examples
    --------
    >>> done = lowlift.repair(lowlift.example(), tau=0.01)
    >>> len(lowlift.mine(done.table, tau=0.01))
    0
    """
    query = Query(parse_tau(tau), max_size)
    _check_safety(safety, block_size, query.tau)
    job = Job.open(data, options, key, PLAIN_IDENTIFIERS._replace(needed=list(weights or ())))
    job.source.refuse_ragged_rows()
    measure = measure_for(job.dataset, similarity, weights or {})
    search = Search(job.dataset, query, job.resources)
    forbidden = search.run()
    if not len(forbidden):
        return RepairResult(job, pl.DataFrame(schema=SCHEMA), [])
    holders = search.index.holders(forbidden.items)
    del search
    chooser = _asking(choose, job) if choose else None
    dirty = DirtyRows(job.dataset, forbidden, holders, measure, job.resources, chooser)
    if safety == "exact":
        repair_exactly(dirty, query)
    else:
        size = len(dirty.positions) if block_size == "all" else block_size
        repair_in_blocks(dirty, query, size or max(int(1 / (2 * query.tau)), 1))
    unrepaired = job.source.row_numbers(dirty.positions[dirty.unchanged()])
    return RepairResult(job, _log(dirty, job), unrepaired.tolist())


def _check_safety(safety: str, block_size: int | str | None, tau: Fraction) -> None:
    if safety not in ("exact", "paper"):
        raise LowliftError(f"safety must be exact or paper, not {safety!r}")
    if safety == "paper" and tau > Fraction(3, 4):
        raise LowliftError(f"the paper's test holds only for tau up to 0.75, not {float(tau):g}")
    if block_size is not None and safety != "paper":
        raise LowliftError("a block size applies only to the paper's test (`safety='paper'`)")
    if block_size not in (None, "all") and not (isinstance(block_size, int) and block_size > 0):
        raise LowliftError(f"the block size must be 'all' or 1 or more, not {block_size!r}")


def _asking(choose: Choose, job: Job) -> Chooser:
    def ask(position: int, safe: Proposals) -> int | None:
        rows = np.array([position])
        own = job.dataset.take(rows)
        changes = job.dataset.named(np.where(safe.items != own, safe.items, -1))
        donors = job.source.row_numbers(safe.donor_rows).tolist()
        candidates = list(
            map(Candidate, changes, donors, (1 - safe.distances).tolist(), strict=True)
        )
        number = int(job.source.row_numbers(rows)[0])
        chosen = choose(number, job.dataset.named(own)[0], list(candidates))
        if chosen is not None and chosen not in candidates:
            raise LowliftError("choose must return one of the candidates, or None")
        return None if chosen is None else candidates.index(chosen)

    return ask


def _log(dirty: DirtyRows, job: Job) -> pl.DataFrame:
    """A finding for each changed cell. Its confidence is the donor's similarity."""
    rows, columns = np.nonzero(dirty.current != dirty.original)
    held = (dirty.itemsets[row] for row in rows)
    # Itemsets are sorted by lift, so the first that has the column is the strongest reason.
    patterns = [
        own[dirty.itemset_columns[own, at].argmax()] for own, at in zip(held, columns, strict=True)
    ]
    found, dataset = dirty.forbidden, job.dataset
    counts = found.support.tolist(), (found.product / dataset.height).tolist()
    reasons = pl.Series(
        list(map(describe_itemset, dataset.named(found.items), *counts, strict=True))
    )
    cells = pl.DataFrame(
        {
            "row": dirty.positions[rows],
            "column": columns,
            "suggestion": dataset.texts_of(dirty.current[rows, columns]),
            "confidence": (1 - dirty.distances[rows]).round(3),
            "reason": reasons.gather(np.array(patterns, np.int64)),
            "donor_row": dirty.donor_rows[rows],
            "pattern": np.array(patterns, np.int64) + 1,
        }
    )
    cells = cells.with_columns(kind=pl.lit("combination"), accept=True)
    keys = list(map(dataset.position, job.source.key_columns))
    key = keys[0] if len(keys) == 1 else None
    return with_effects(locate(cells.with_columns(effect=None), job.source, dataset, key))
