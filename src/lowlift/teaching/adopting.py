"""Adopting the proposals whose effect a person's examples show."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from lowlift.proposals.bench import Bench
from lowlift.proposals.proposal import Proposal
from lowlift.proposals.trying import run
from lowlift.steps import DropColumns, RenameColumn, Step
from lowlift.table.draft import Draft
from lowlift.teaching.examples import Examples

FEWEST_SHOWN = 2  # rows, since one correction may be meant for its row alone


def adopted_steps(examples: Examples, proposals: Sequence[Proposal], bench: Bench) -> list[Step]:
    """Raise if the examples have a new column that no proposal would make."""
    origins = np.arange(bench.height) if bench.origins is None else bench.origins
    is_kept = np.isin(examples.rows, origins)
    places = np.searchsorted(origins, examples.rows[is_kept])
    shown = {name: cells.filter(is_kept) for name, cells in examples.columns.items()}
    rows = np.union1d(bench.tried_rows, places)
    steps: list[Step] = []
    droppable: list[str] = []
    unexplained = set(examples.new_names) - set(bench.table.dataset.names)
    for proposal in proposals:
        if isinstance(first := proposal.steps[0], DropColumns):
            droppable += first.columns
        elif (finished := run(proposal, bench, rows)) and finished.draft.height == len(rows):
            after = finished.draft.without_rows(~np.isin(rows, places)) if len(places) else None
            own = {name: cells.gather(np.argsort(places)) for name, cells in shown.items()}
            if after and (parts := dict(_parts_shown(after, own, unexplained))):
                unexplained -= set(parts.values())
                steps += [*proposal.steps, *_named_as(parts, after)]
                droppable.append(proposal.column)
            elif after and _are_cells_shown(after, own):
                steps += proposal.steps
    for name in sorted(unexplained):
        bench.table.dataset.position(name)
    # Columns may also be left out for not being judged, so all that are left out must be droppable.
    left_out = [name for name in examples.left_out if name in bench.table.dataset.names]
    if left_out and set(left_out) <= set(droppable):
        steps.append(DropColumns(tuple(left_out)))
    return steps


def _parts_shown(
    after: Draft, shown: dict[str, pl.Series], new_names: set[str]
) -> Iterator[tuple[str, str]]:
    """Pair each part with a new column of the examples that has its cells, whatever its name."""
    free = sorted(new_names)
    for part in (one for one in after.columns if one.origin is None):
        cells = after.cells_of(part).text()
        if name := next((name for name in free if (shown[name] == cells).all()), None):
            free.remove(name)
            yield part.name, name


def _named_as(parts: dict[str, str], after: Draft) -> Iterator[Step]:
    """The steps that leave only the parts that were shown, under the person's names."""
    unshown = [one.name for one in after.columns if one.origin is None and one.name not in parts]
    if unshown:
        yield DropColumns(tuple(unshown))
    yield from (RenameColumn(old, new) for old, new in parts.items() if old != new)


def _are_cells_shown(after: Draft, shown: dict[str, pl.Series]) -> bool:
    """Whether each column that the steps rewrite is so rewritten, and no cell says otherwise."""
    changed_rows = np.zeros(after.height, np.bool_)
    for column in after.columns:
        if column.cells is None:
            continue
        if column.origin is None or (name := after.dataset.names[column.origin]) not in shown:
            return False
        new = column.cells.text()
        is_changed = new != after.as_read(column.origin).text()
        if not is_changed.any() or (new != shown[name]).filter(is_changed).any():
            return False
        changed_rows |= is_changed.to_numpy()
    return bool(changed_rows.sum() >= FEWEST_SHOWN)
