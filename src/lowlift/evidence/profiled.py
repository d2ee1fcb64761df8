"""The table as detectors see it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.constraints.reference import OpenReference
from lowlift.domains.column import Margins, ProfiledColumn, find_margins
from lowlift.domains.headings import heads_labels
from lowlift.domains.keys import choose_key
from lowlift.domains.personal import personal_columns
from lowlift.domains.profiles import ImpliedProfile, Profile, Role
from lowlift.domains.roles import profile_column
from lowlift.domains.view import View
from lowlift.evidence.settings import Settings
from lowlift.runtime.resources import Resources
from lowlift.table import Edits
from lowlift.table.dataset import Dataset
from lowlift.table.editing import edited
from lowlift.table.sampling import RowOrder

SAMPLE_ROWS = 40_000
FEW_VALUES = 10_000  # Threads do not help to profile columns that have no more.


@dataclass(frozen=True, eq=False)
class ProfiledTable:
    """A dataset with its columns' profiles, and caches for what is computed from it."""

    dataset: Dataset
    columns: list[ProfiledColumn]
    settings: Settings
    resources: Resources
    _about_columns: dict[tuple[object, ...], Any] = field(default_factory=dict)
    _about_table: dict[object, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # on searches that were cut short
    remarks: list[str] = field(default_factory=list)  # on what a person's answers have taught
    _locks: dict[object, Lock] = field(default_factory=dict)
    _unedited: list[ProfiledColumn] | None = None

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings, resources: Resources) -> ProfiledTable:
        for name in [*settings.ignore, *settings.bins, *settings.protect]:
            dataset.position(name)
        margins = find_margins(dataset)
        columns = resources.map(
            "Reading the columns",
            lambda at: _profiled(dataset, at, margins[at], settings),
            range(len(margins)),
            are_brief=max(map(len, dataset.values), default=0) <= FEW_VALUES,
        )
        return cls(dataset, list(columns), settings, resources)

    def edited(self, edits: Edits) -> ProfiledTable:
        """Return the table after the edits, keeping the cached results about unedited columns."""
        if not len(edits.rows):
            return self
        dataset = edited(self.dataset, edits)
        columns = list(self.columns)
        changed = np.unique(edits.columns).tolist()
        stale = {columns[at] for at in changed}
        for at in changed:
            columns[at] = _profiled(dataset, at, columns[at].margins, self.settings)
        kept = {key: known for key, known in self._about_columns.items() if stale.isdisjoint(key)}
        return ProfiledTable(
            dataset, columns, self.settings, self.resources, kept, _unedited=self.as_read
        )

    @property
    def as_read(self) -> list[ProfiledColumn]:
        """The columns before any edit."""
        return self._unedited or self.columns

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle the table without its caches."""
        columns = [replace(column) for column in self.columns]
        parts = self.dataset, columns, self.settings, self.resources
        return ProfiledTable, (*parts, {}, {}, self.notes, self.remarks)

    def cached[Result](self, function: Callable[[ProfiledTable], Result]) -> Result:
        """The function's result for this table, worked out once."""
        with self._locks.setdefault(function, Lock()):  # Two threads may ask at once.
            if function not in self._about_table:
                self._about_table[function] = function(self)
        return self._about_table[function]

    def cached_for[Result](
        self, columns: list[int], name: object, work: Callable[[], Result]
    ) -> Result:
        """Return `work()`, cached under `name` until one of the columns is edited."""
        key = (name, *(self.columns[at] for at in columns))
        if key not in self._about_columns:
            self._about_columns[key] = work()
        return self._about_columns[key]

    @cached_property
    def profiles(self) -> list[Profile]:
        return [column.profile for column in self.columns]

    @cached_property
    def quantity_columns(self) -> list[int]:
        return [at for at, profile in enumerate(self.profiles) if profile.is_quantity]

    @cached_property
    def measured_columns(self) -> list[int]:
        """The quantity columns, but for whole numbers that are headed as ids or codes."""

        def holds_labels(column: ProfiledColumn) -> bool:
            if column.profile.domain.is_date or not heads_labels(column.profile.name):
                return False
            return bool(column.counts[column.quantities % 1 > 0].sum() < 0.05 * column.known_rows)

        return [at for at in self.quantity_columns if not holds_labels(self.columns[at])]

    def quantities_in(self, items: Codes, columns: list[int]) -> Floats:
        """Return the numbers, or days, that rows of items hold in the given columns."""
        found = np.empty((len(items), len(columns)))
        for place, at in enumerate(columns):
            found[:, place] = self.columns[at].quantities[items[:, at] - self.dataset.offsets[at]]
        return found

    @cached_property
    def missing(self) -> Flags:
        """Whether each item is a missing value."""
        return np.concatenate([column.is_missing for column in self.columns])

    @cached_property
    def view(self) -> View:
        return View.of(self.dataset, self.profiles)

    @cached_property
    def references(self) -> list[OpenReference]:
        """Those whose columns the table has, and does not ignore."""
        names = set(self.dataset.names) - set(self.settings.ignore)
        constraints = self.settings.knowledge.constraints_on(names)
        return [one for one in constraints if isinstance(one, OpenReference)]

    @cached_property
    def key(self) -> int | None:
        """The position of the column that identifies a row, if there is one."""
        if self.settings.key is not None:
            return self.dataset.position(self.settings.key)
        withheld = set(self.dataset.withheld) - set(self.settings.ignore)
        keys = [choose_key(self.columns), *map(self.dataset.position, withheld)]
        return min((at for at in keys if at is not None), default=None)

    @cached_property
    def personal_columns(self) -> set[int]:
        return personal_columns(self.dataset, self.columns)

    @cached_property
    def naming_column(self) -> int:
        """The column by which saved rules name a row: the key, or else one that names no person."""
        impersonal = (at for at in range(len(self.columns)) if at not in self.personal_columns)
        return next(impersonal, 0) if self.key is None else self.key

    @cached_property
    def order(self) -> RowOrder:
        roles = [profile.role for profile in self.profiles]
        telling = [at for at, role in enumerate(roles) if role not in (Role.KEY, Role.IGNORED)]
        return RowOrder.of(self.dataset, telling)

    @cached_property
    def sample(self) -> Ints:
        """The positions of a sample of rows, chosen by content so that row order is irrelevant."""
        return self.order.sample(SAMPLE_ROWS)


def _profiled(dataset: Dataset, at: int, margins: Margins, settings: Settings) -> ProfiledColumn:
    profile = _profile(dataset, at, settings)
    return ProfiledColumn(profile, dataset.values[at], dataset.counts[at], margins)


def _profile(dataset: Dataset, at: int, settings: Settings) -> Profile:
    """The column's own profile, unless the user or the rules say otherwise."""
    name = dataset.names[at]
    if name in settings.ignore:
        return Profile(name, Role.IGNORED, "you asked to ignore it")
    if name in dataset.withheld:
        return Profile(name, Role.IGNORED, "sound identifiers, which stay on the workers")
    values, counts = dataset.values[at], dataset.counts[at]
    known, stated = settings.knowledge.profiles.get(name), None
    if isinstance(known, ImpliedProfile):
        stated, known = known.stated_domain, None
    bins = settings.bins.get(name)
    own = profile_column(name, values, counts, settings.missing, bins, at == 0, stated)
    if own.role is Role.IGNORED:
        return own
    if name == settings.key:
        return replace(own, role=Role.KEY, reason="it was given as the key")
    if known is None or name in settings.bins:
        return own
    return replace(
        known,
        missing=tuple(dict.fromkeys([*own.missing, *known.missing])),
        domain=known.domain.as_written(own.domain),
    )
