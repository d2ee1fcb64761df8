"""Putting new cells into the text, so that putting the old ones back restores every byte.

A cell keeps its quotes, or its lack of them. But if the old text needed its quotes, they do not
show the writer's habit, and the first rows of the file decide.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Ints
from lowlift.files.delimited import kernels
from lowlift.files.delimited.decoding import Splice
from lowlift.files.delimited.kernels import Bytes
from lowlift.files.delimited.records import Dialect, RecordBlock

_BATCH_CELLS = 2**17


class NewTexts(NamedTuple):
    """Text `i` is `joined[starts[i] : starts[i + 1]]`, and `traits[i]` bear on its quotes."""

    joined: Bytes
    starts: Ints
    traits: Bytes


class Plan(NamedTuple):
    """All that is to change in a file, as `kernels.plan_splices` takes it.

    Here a task names its record by the row's number.
    """

    tasks: Ints
    table_width: int
    origins: Ints
    lanes: Ints
    codes: Codes
    texts: NewTexts
    dialect: Dialect  # of the output


def spliced(blocks: Iterable[RecordBlock], plan: Plan, one_by_one: bool) -> Iterator[Splice]:
    """The changed text. Unless they are wanted `one_by_one`, the splices are already made."""
    numbers, done = plan.tasks[:, 0].copy(), 0
    step = 1 + _BATCH_CELLS // len(plan.origins)
    for block in filter(len, blocks):
        stop, copied = int(np.searchsorted(numbers, block.first_number + len(block))), 0
        for start in range(done, stop, step):
            splices = _planned(block, plan, plan.tasks[start : min(start + step, stop)])
            if len(splices):
                yield from _made(block, copied, splices, plan, one_by_one)
                copied = splices.item(-1, 1)
        yield Splice(block.text[copied : block.size])
        done = stop


def _planned(block: RecordBlock, plan: Plan, tasks: Ints) -> Ints:
    tasks = tasks - np.array([block.first_number, 0, 0, 0])
    splices = np.empty((2 * tasks[:, 3].sum() + 4 * len(tasks), 4), np.int64)
    count = kernels.plan_splices(
        block.data,
        block.size,
        block.bounds,
        block.firsts,
        block.widths,
        block.dialect.as_numbers(),
        plan.table_width,
        tasks,
        plan.origins,
        plan.lanes,
        plan.codes,
        plan.texts.traits,
        splices,
    )
    return splices[:count]


def _made(
    block: RecordBlock, copied: int, splices: Ints, plan: Plan, one_by_one: bool
) -> Iterator[Splice]:
    joined, starts, _ = plan.texts
    new_bytes = (starts[splices[:, 2] + 1] - starts[splices[:, 2]]).sum()
    # At worst each byte is a quote, and each text gains two quotes and a delimiter.
    output = np.empty(splices[-1, 1] - copied + 2 * new_bytes + 3 * len(splices), np.uint8)
    ends, dialect = np.empty(len(splices), np.int64), plan.dialect.as_numbers()
    kernels.make_splices(block.data, copied, splices, joined, starts, dialect, output, ends)
    written, size = output[: ends[-1]].tobytes(), 0
    if not one_by_one:
        yield Splice(written)
        return
    for (start, stop), end in zip(splices[:, :2].tolist(), ends.tolist(), strict=True):
        kept = block.text[copied:start]
        yield Splice(kept, block.text[start:stop], written[size + len(kept) : end])
        copied, size = stop, end
