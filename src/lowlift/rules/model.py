"""The content of a rules file."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import starmap
from pathlib import Path

from msgspec import structs
from rapidfuzz.distance import Indel

from lowlift.constraints import Constraint, Dependency, Forbidden, Impossible, Reference
from lowlift.domains.profiles import Combination, Profile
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
        return [*self.enforced, *starmap(Dependency, self.dependencies), *self.limits]

    @cached_property
    def needed_columns(self) -> list[str]:
        named = {name for one in self.constraints for name in one.column_names}
        return [name for name in self.columns if name in named]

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
    def own(self) -> list[Combination | Step | Rejection]:
        """What a person must have said, since no scan learns it. Each rename is of one value."""
        own: list[Combination | Step | Rejection] = [
            *self.impossible,
            *self.legitimate,
            *self.rejections,
            *self.steps,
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
        return Knowledge(
            self.columns,
            self.impossible,
            self.legitimate,
            self.values,
            self.fixes,
            self.rejections,
            self.constraints,
        )

    def __repr__(self) -> str:
        counts = f"{len(self.enforced):,} combinations, {len(self.dependencies):,} dependencies"
        counts += f" and {len(self.limits):,} ranges, patterns or relations"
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
