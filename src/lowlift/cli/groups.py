"""What `dedupe` found, as lines for the terminal."""

import numpy as np

from lowlift import DedupeResult
from lowlift.arrays import Ints
from lowlift.cli.terminal import line_width, wrapped
from lowlift.domains.personal import is_personal
from lowlift.phrases import counted, cut, share, shown
from lowlift.records.entities import Entities

EXAMPLES, MOST_ROWS, MOST_COLUMNS = 3, 3, 6
LEAST_IMPORTANCE = 0.02


def describe_groups(result: DedupeResult, is_on_screen: bool) -> list[str]:
    entities = result._entities
    rows = counted(entities.height, "row")
    leaders = np.flatnonzero(entities.are_first & (entities.sizes > 1))
    if not len(leaders):
        return [f"Found no duplicates among the {rows}.", ""]
    leaders = leaders[np.argsort(-entities.confidences[leaders], kind="stable")]
    is_sure = entities.are_sure[leaders]
    grouped = f"{entities.sizes[leaders].sum():,} rows form {counted(len(leaders), 'group')}"
    doubts = f"{is_sure.sum():,} sure and {(~is_sure).sum():,} doubtful"
    importance = [one for one in result.importance.items() if one[1] >= LEAST_IMPORTANCE]
    parts = (
        f"{shown(name)} ({share(round(100 * part), 100)})"
        for name, part in importance[:MOST_COLUMNS]
    )
    lines = [
        *wrapped(f"Found {result.entities:,} entities in {rows}. {grouped}, {doubts}."),
        *wrapped(f"The columns that mattered: {', '.join(parts)}."),
        "",
    ]
    names = _names_to_show(entities, is_on_screen)
    for title, own in (("Sure", leaders[is_sure]), ("Doubtful", leaders[~is_sure])):
        if len(own):
            # From the surest to the least sure, since the first few would all be exact copies.
            examples = own[np.unique(np.linspace(0, len(own) - 1, EXAMPLES).astype(int))]
            groups = (
                _group(result, np.flatnonzero(entities.firsts == one), names) for one in examples
            )
            lines += [f"{title} groups, such as", *(line for group in groups for line in group), ""]
    return lines


def _names_to_show(entities: Entities, is_on_screen: bool) -> list[str]:
    """Output that goes to a file or a pipe may be kept or sent on, so it describes no person."""
    assert entities.matching
    fields = entities.matching.judge.records.fields
    if not is_on_screen and any(is_personal(one.column) for one in fields):
        return []
    return [one.name for one in sorted(fields, key=lambda one: not one.is_identifying)][
        :MOST_COLUMNS
    ]


def _group(result: DedupeResult, members: Ints, names: list[str]) -> list[str]:
    entities, job, listed = result._entities, result._job, members[:MOST_ROWS]
    numbers = job.source.row_numbers(listed)
    title = f"entity {entities.numbers[members[0]]}, {counted(len(members), 'row')}"
    lines = [f"  {title}, {entities.confidences[members[0]]:.0%} sure"]
    texts = job.dataset.rows_text(listed)
    reasons = ["", *entities.reasons(listed[1:])]
    for at, (number, reason) in enumerate(zip(numbers, reasons, strict=True)):
        cells = " | ".join(shown(texts[name][at]) for name in names)
        lines.append(cut(f"    row {number}" + f": {cells}" * bool(cells), line_width()))
        lines += wrapped(reason, 8, 8) if reason else []
    return lines
