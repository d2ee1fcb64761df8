"""The content of a rules file."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace
from rapidfuzz.distance import Indel

from lowlift.domains.profiles import Combination, Profile
from lowlift.evidence.knowledge import Knowledge
from lowlift.findings.rejections import Rejection
from lowlift.phrases import counted, name_items, roughly
from lowlift.rules.limits import Limit, columns_of
from lowlift.steps import Rename, Step

RESPELLING_SIMILARITY = 0.8


class Forbidden(NamedTuple):
    """A combination of values that no row should hold.

    Attributes
    ----------
    items : mapping of str to str
        The value of each column. For a number or date it is the label of a bin.
    seen, expected : int and float, or None
        The rows that held it in the learned table, and those that its parts predicted. A rule
        that a person wrote has neither.
    """

    items: Combination
    seen: int | None = None
    expected: float | None = None

    def describe(self) -> str:
        if self.seen is None or self.expected is None:
            return f"{name_items(self.items)}: the rules allow none"
        counts = f"{counted(self.seen, 'row')}, where about {roughly(self.expected)} were expected"
        return f"{name_items(self.items)}: the learned table had {counts}"


@dataclass(frozen=True, repr=False)
class RuleSet:
    """Rules in memory. `lowlift.Rules` adds reading and writing, and documents the fields."""

    columns: Mapping[str, Profile]
    values: Mapping[str, Sequence[str]] = frozendict()
    key: str | None = None
    impossible: Sequence[Combination] = ()
    legitimate: Sequence[Combination] = ()
    dependencies: Sequence[tuple[str, str]] = ()
    forbidden: Sequence[Forbidden] = ()
    limits: Sequence[Limit] = ()
    lessons: Sequence[Step | Rejection] = ()

    @cached_property
    def enforced(self) -> list[Forbidden]:
        """The impossible combinations, and the forbidden ones that hold no legitimate one."""
        learned = (
            rule
            for rule in self.forbidden
            if not any(allowed.items() <= rule.items.items() for allowed in self.legitimate)
        )
        return [*map(Forbidden, self.impossible), *learned]

    @cached_property
    def needed_columns(self) -> list[str]:
        groups = [
            *(rule.items for rule in self.enforced),
            *self.dependencies,
            *map(columns_of, self.limits),
        ]
        named = {name for group in groups for name in group}
        return [name for name in self.columns if name in named]

    @cached_property
    def exceptions(self) -> list[Rejection]:
        """The rejections that name a cell and its row. Such a cell breaks no learned rule."""
        return [one for one in self.rejections if one.where]

    @cached_property
    def excusable_columns(self) -> list[Collection[str]]:
        """For each rule in the order of `check`: the columns in which an exception excuses it."""
        combinations = [
            () if rule.items in self.impossible else rule.items.keys() for rule in self.enforced
        ]
        return [*combinations, *self.dependencies, *map(columns_of, self.limits)]

    @cached_property
    def own(self) -> list[Combination | Step | Rejection]:
        """What a person must have said, since no scan learns it. Each rename is of one value."""
        own: list[Combination | Step | Rejection] = [
            *self.impossible,
            *self.legitimate,
            *self.rejections,
        ]
        for step in self.steps:
            if isinstance(step, Rename):
                olds = (old for old in step.olds if step.where or not _is_like(old, step.new))
                own += [replace(step, olds=(old,)) for old in olds]
            elif not step.is_respelling:
                own.append(step)
        return own

    @property
    def private_columns(self) -> list[str]:
        """The columns of keys, names and free text of which the rules hold any value."""
        quoting = [(one.column, *one.other_columns) for one in self.steps if one.quotes_cells]
        quoting += [(one.column, *one.where) for one in self.rejections if one.values]
        named = {name for names in quoting for name in names}
        return [
            name for name, profile in self.columns.items() if name in named and not profile.is_mined
        ]

    @cached_property
    def steps(self) -> list[Step]:
        return [one for one in self.lessons if isinstance(one, Step)]

    @cached_property
    def rejections(self) -> list[Rejection]:
        return [one for one in self.lessons if isinstance(one, Rejection)]

    @property
    def knowledge(self) -> Knowledge:
        return Knowledge(
            self.columns, self.impossible, self.legitimate, self.values, self.steps, self.rejections
        )

    def __repr__(self) -> str:
        counts = f"{len(self.enforced):,} combinations, {len(self.dependencies):,} dependencies"
        counts += f" and {len(self.limits):,} ranges, patterns or relations"
        return f"<rules for {counted(len(self.columns), 'column')}: {counts}>"


def _is_like(old: str, new: str) -> bool:
    return Indel.normalized_similarity(old.lower().strip(), new.lower()) >= RESPELLING_SIMILARITY
