"""The content of a rules file."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import starmap
from pathlib import Path
from typing import Self
from zlib import crc32

from msgspec import json, structs
from rapidfuzz.distance import Indel

from lowlift.constraints import Constraint, Dependency, Forbidden, Impossible, OneOf, Reference
from lowlift.domains.profiles import Combination, ImpliedProfile, Profile
from lowlift.evidence.knowledge import Knowledge
from lowlift.findings.rejections import Rejection
from lowlift.phrases import counted
from lowlift.steps import Fix, Rename, Step
from lowlift.steps.recipe import Recipe

RESPELLING_SIMILARITY = 0.8


@dataclass(frozen=True, repr=False)
class RuleSet:
    """Rules in memory. `lowlift.Rules` adds reading and writing, and documents the fields."""

    columns: Mapping[str, Profile] = frozendict()
    values: Mapping[str, Sequence[str]] = frozendict()
    key: str | None = None
    impossible: Sequence[Combination] = ()
    legitimate: Sequence[Combination] = ()
    dependencies: Sequence[tuple[str, str]] = ()
    forbidden: Sequence[Forbidden] = ()
    limits: Sequence[Constraint] = ()
    lessons: Sequence[Fix | Rejection] = ()
    steps: Sequence[Step] = ()
    learned: frozenset[str] = field(default=frozenset(), kw_only=True)  # each one's `checksum`
    declined: Sequence[Step] = ()
    _places: frozendict[Step, str] = field(default=frozendict(), kw_only=True, compare=False)

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.steps, self._places)

    @cached_property
    def enforced(self) -> list[Forbidden]:
        """The impossible combinations, and the forbidden ones that hold no legitimate one."""
        learned = (rule for rule in self.forbidden if not rule.is_waived(self.legitimate))
        return [*map(Impossible, self.impossible), *learned]

    @cached_property
    def constraints(self) -> list[Constraint]:
        """All that `check` tests: the enforced combinations, the dependencies and the limits."""
        return [*self.enforced, *self._uncounted]

    @cached_property
    def stated(self) -> list[Constraint]:
        """The constraints that a person wrote or edited, other than the impossible combinations."""
        return [
            *(one for one in self._uncounted if self.checksum(one) not in self.learned),
            *(one for one in self.forbidden if one.seen is None),
        ]

    @property
    def _uncounted(self) -> list[Constraint]:
        """A learned combination shows itself by its counts. These constraints do not."""
        return [*starmap(Dependency, self.dependencies), *self.limits]

    def checksum(self, constraint: Constraint) -> str:
        entry = json.encode(constraint.for_writing(self.columns), enc_hook=float)
        return f"{crc32(entry):08x}"

    def as_learned(self) -> Self:
        """The rules, with all constraints that a scan can learn marked as learned."""
        learned = (one for one in self._uncounted if not isinstance(one, Reference))
        return replace(self, learned=frozenset(map(self.checksum, learned)))

    @cached_property
    def needed_columns(self) -> list[str]:
        named = {name for one in self.constraints for name in one.column_names}
        return [name for name in self.columns if name in named]

    @property
    def declares_columns(self) -> bool:
        return not all(isinstance(one, ImpliedProfile) for one in self.columns.values())

    @property
    def other_tables(self) -> list[str]:
        return list(dict.fromkeys(name for one in self.limits for name in one.other_tables))

    @property
    def reference_files(self) -> list[Path]:
        return [path for one in self.limits if isinstance(one, Reference) for path in one.files]

    @cached_property
    def exceptions(self) -> list[Rejection]:
        """The rejections that name a cell and its row. Such a cell breaks no learned rule."""
        return [one for one in self.rejections if one.where and one.to is None]

    @cached_property
    def excusable_columns(self) -> list[Collection[str]]:
        """For each rule in the order of `check`: the columns in which an exception excuses it."""
        return [one.column_names if one.is_excusable else () for one in self.constraints]

    @cached_property
    def own(self) -> list[Combination | Constraint | Step | Rejection]:
        """What a person must have said, since no scan learns it. Each rename is of one value."""
        own: list[Combination | Constraint | Step | Rejection] = [
            *self.impossible,
            *self.legitimate,
            *self.rejections,
            *self.steps,
            *(one.for_writing(self.columns) for one in self.stated),
            *self.declined,
        ]
        for step in self.fixes:
            if isinstance(step, Rename):
                olds = (old for old in step.olds if step.where or not _is_like(old, step.new))
                own += [structs.replace(step, olds=(old,)) for old in olds]
            elif not step.is_respelling:
                own.append(step)
        return own

    @property
    def private_columns(self) -> list[str]:
        """The columns of keys, names and free text of which the rules hold any value."""
        quoting = [(one.column, *one.other_columns) for one in self.fixes if one.quotes_cells]
        quoting += [(one.column, *one.where) for one in self.rejections if one.values]
        named = {name for names in quoting for name in names}
        return [
            name for name, profile in self.columns.items() if name in named and not profile.is_mined
        ]

    @cached_property
    def fixes(self) -> list[Fix]:
        return [one for one in self.lessons if isinstance(one, Fix)]

    @cached_property
    def rejections(self) -> list[Rejection]:
        return [one for one in self.lessons if isinstance(one, Rejection)]

    @property
    def knowledge(self) -> Knowledge:
        listed = {one.column: one.texts for one in self.limits if isinstance(one, OneOf)}
        return Knowledge(
            self.columns,
            self.impossible,
            self.legitimate,
            {**self.values, **listed},
            self.fixes,
            self.rejections,
            self.constraints,
            [one for one in self.stated if not isinstance(one, Reference)],
        )

    def __repr__(self) -> str:
        counts = f"{len(self.enforced):,} combinations, {len(self.dependencies):,} dependencies"
        counts += f" and {len(self.limits):,} other constraints"
        return f"<rules for {counted(len(self.columns), 'column')}: {counts}>"


def with_constraints[Some: RuleSet](rules: Some, constraints: Iterable[Constraint]) -> Some:
    """The rules with these constraints, sorted into the public attributes that hold them."""
    forbidden, dependencies, limits = [], [], []
    for one in constraints:
        match one:
            case Forbidden():
                forbidden.append(one)
            case Dependency():
                dependencies.append(one.column_names)
            case _:
                limits.append(one)
    return replace(rules, forbidden=forbidden, dependencies=dependencies, limits=limits)


def with_references_moved[Some: RuleSet](rules: Some, move: Callable[[Path], str | Path]) -> Some:
    """A rules file names a reference from its own folder, and rules in memory by a whole path."""
    limits = [one.moved(move) if isinstance(one, Reference) else one for one in rules.limits]
    return replace(rules, limits=limits)


def _is_like(old: str, new: str) -> bool:
    return Indel.normalized_similarity(old.lower().strip(), new.lower()) >= RESPELLING_SIMILARITY
