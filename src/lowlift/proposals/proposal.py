"""A proposal, before and after it has been tried."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from lowlift.arrays import Ints
from lowlift.findings.patterns import Pattern
from lowlift.findings.steps import STEP
from lowlift.proposals.bench import Bench
from lowlift.steps import Extract, SetMissing, Split, Step


@dataclass(frozen=True, eq=False)
class Idea:
    """Some steps that seem to fit, and what they are for, in words.

    A sample would miss what is rare, so a family that knows the affected `rows` gives them.
    """

    steps: tuple[Step, ...]
    text: str
    columns: tuple[str, ...]  # all that the steps read
    rows: Ints | None = None
    count: int | None = None  # of the cells or rows in the whole table, if `rows` are only some


type Family = Callable[[Bench], Iterable[Idea]]


@dataclass(frozen=True, eq=False)
class Proposal:
    """An idea that has worked. `row`, a position in the input, `column` and `value` show it."""

    steps: tuple[Step, ...]
    aim: str
    reason: str  # the aim, with a count and examples
    columns: tuple[str, ...]
    row: int
    column: str
    value: str

    @property
    def pattern(self) -> Pattern:
        return Pattern(STEP, self.reason, self.columns, scope="step")


def is_settled(idea: Idea | Proposal, declined: Sequence[Step], done: Sequence[Step]) -> bool:
    """Whether a person has rejected it, or the recipe has it.

    A later file gives a slightly different step, so an overlap with a rejected one is enough.
    """
    if any(_overlap(step, other) for step in idea.steps for other in declined):
        return True
    # A column that has been taken apart is still there, and would be offered under other names.
    taken_apart = {one.column for one in done if isinstance(one, Split | Extract) and one.into}
    first = idea.steps[0]
    return first in done or (isinstance(first, Split | Extract) and first.column in taken_apart)


def _overlap(one: Step, other: Step) -> bool:
    if type(one) is not type(other):
        return False
    values = [set(step.values) for step in (one, other) if isinstance(step, SetMissing)]
    if values and all(values) and values[0].isdisjoint(values[1]):
        return False
    ones, others = set(_subjects(one)), set(_subjects(other))
    return ones == others or bool(ones & others)


def _subjects(step: Step) -> Iterator[str]:
    if column := getattr(step, "column", None):
        yield column
    else:
        yield from getattr(step, "columns", getattr(step, "by", ()))
