"""Filling blanks: from the row above, or from a group that determines them."""

from collections.abc import Iterator

import numpy as np

from lowlift.arrays import Flags
from lowlift.detectors.blocks.blanks_below import find_naming_columns
from lowlift.evidence.dependencies import Dependency, find_dependencies
from lowlift.phrases import shown, some_values
from lowlift.proposals.bench import Bench
from lowlift.proposals.proposal import Idea
from lowlift.steps import FillDown, FillFromGroup

LEAST_AGREEMENT = 0.9
LEAST_UNANIMOUS = 0.85  # of the groups. With fewer, the group only makes a value likely.
FEWEST_FILLS = 2
FEWEST_GROUPS = 10
MOST_FILLS = 3  # proposals
LEAST_FILLABLE = 0.25  # of the column's blanks
MOST_ALIKE = 0.5  # the share of the commonest value, beyond which groups agree anyway


def fills_from_above(bench: Bench) -> Iterator[Idea]:
    dataset = bench.table.dataset
    names = tuple(dataset.names[at] for at in bench.table.cached(find_naming_columns))
    if names and all(map(bench.may_change, names)):
        # A part's name does not carry over into the next group.
        steps = tuple(FillDown(name, names[:1] * (name != names[0])) for name in names)
        yield Idea(steps, f"fill the blanks of {some_values(names)} from above", names)


def fills_from_groups(bench: Bench) -> Iterator[Idea]:
    table = bench.table
    if "group" not in table.settings.evidence or not any(one.missing for one in table.profiles):
        return
    filled_down = table.cached(find_naming_columns)
    best: dict[int, tuple[int, Dependency]] = {}
    for one in table.cached(find_dependencies):
        if one.dependent not in filled_down and _is_telling(one, bench):
            count = int(one.blanks[_fillable_groups(one)].sum())
            if count > best.get(one.dependent, (FEWEST_FILLS - 1,))[0]:
                best[one.dependent] = count, one
    for count, one in sorted(best.values(), key=lambda pair: -pair[0])[:MOST_FILLS]:
        if count >= LEAST_FILLABLE * (bench.height - table.columns[one.dependent].known_rows):
            yield _idea(one, count, bench)


def _is_telling(dependency: Dependency, bench: Bench) -> bool:
    """Whether a name or a code of many values settles a property, which is no measurement."""
    table = bench.table
    group, filled = table.columns[dependency.determinant], table.columns[dependency.dependent]
    are_unanimous = (dependency.usual_counts == dependency.sizes)[dependency.sizes > 1]
    return bool(
        filled.profile.missing
        and bench.may_change(filled.profile.name)
        and not (group.profile.is_quantity and dependency.determinant in table.measured_columns)
        and not group.profile.domain.is_date
        and dependency.dependent not in table.measured_columns
        and dependency.agreement >= LEAST_AGREEMENT
        and len(are_unanimous) >= FEWEST_GROUPS
        and are_unanimous.mean() >= LEAST_UNANIMOUS
        and filled.known_counts.max() <= MOST_ALIKE * filled.known_rows
        # A placeholder is no group: Unknown is not one company.
        and not dependency.blanks[_fillable_groups(dependency) & group.is_placeholder].any()
    )


def _fillable_groups(dependency: Dependency) -> Flags:
    is_unanimous = (dependency.sizes > 0) & (dependency.usual_counts == dependency.sizes)
    return is_unanimous & (dependency.blanks > 0)


def _idea(dependency: Dependency, count: int, bench: Bench) -> Idea:
    dataset = bench.table.dataset
    name, by = dataset.names[dependency.dependent], dataset.names[dependency.determinant]
    groups = np.flatnonzero(_fillable_groups(dependency))
    smallest = groups[(dependency.sizes + dependency.blanks)[groups].argmin()]
    rows, _ = dataset.rows_with(np.array([smallest + dependency.first_item], np.int32))
    text = f"fill in {shown(name)} from the other rows with the same {shown(by)}"
    return Idea((FillFromGroup(name, (by,)),), text, (name, by), rows, count)
