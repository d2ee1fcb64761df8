"""How constraints read the columns that a rules file does not declare."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from lowlift.constraints.constraint import Constraint, Profiles
from lowlift.domains.missing import MISSING_MARKERS
from lowlift.domains.profiles import ImpliedProfile, Profile, Role
from lowlift.domains.roles import profile_column
from lowlift.table.dataset import Dataset


def with_implied(declared: Profiles, constraints: Iterable[Constraint]) -> dict[str, Profile]:
    """A profile for every column that the constraints name, with what they say of it."""
    profiles = dict(declared)
    for one in constraints:
        for name in one.column_names:
            plain = ImpliedProfile(name, Role.CATEGORY, "as the rules imply", MISSING_MARKERS)
            profiles[name] = one.reading(profiles.get(name, plain))
    return profiles


def as_written(profiles: Profiles, dataset: Dataset) -> Mapping[str, Profile]:
    """The profiles, with the table's own notation wherever the rules leave it open."""
    written = dict(profiles)
    for at, name in enumerate(dataset.names):
        if isinstance(profile := profiles.get(name), ImpliedProfile) and profile.has_open_notation:
            found = profile_column(name, dataset.values[at], dataset.counts[at]).domain
            if found.is_quantity and found.is_date == profile.domain.is_date:
                written[name] = replace(profile, domain=found)
    return written
