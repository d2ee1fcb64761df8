"""The patterns that the page has room for, each with its picture and its first findings."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from lowlift.detection.candidates import Pattern
from lowlift.report.crosstables import CrossTable, cross_table, share_table
from lowlift.report.subject import Subject

MOST_PATTERNS = 250
MOST_EXAMPLES = 2000  # in the whole page


class Example(NamedTuple):
    """A finding, its place in the findings table, and its row's cells in the shown columns."""

    place: int
    finding: dict[str, Any]
    cells: dict[str, str]


class Section(NamedTuple):
    number: int
    pattern: Pattern
    size: int
    picture: CrossTable
    columns: list[str]
    examples: list[Example]


def sections(subject: Subject, show: Sequence[str]) -> list[Section]:
    listed = _listed(subject)
    sizes = np.bincount(subject.findings["pattern"].to_numpy())[listed]
    # What small patterns leave of the page goes to the large ones.
    most = bisect_right(
        range(1, MOST_EXAMPLES + 1), MOST_EXAMPLES, key=lambda limit: sizes.clip(max=limit).sum()
    )
    patterns = subject.detection.patterns
    return [_section(subject, number, patterns[number], show, most) for number in listed]


def _listed(subject: Subject) -> list[int]:
    """The weightiest patterns fill half of the page. Then those that need a decision lead."""
    numbers, half = list(subject.detection.patterns), MOST_PATTERNS // 2
    undecided = set(subject.findings.filter(accept=False)["pattern"])
    later = sorted(numbers[half:], key=lambda number: number not in undecided)
    return sorted([*numbers[:half], *later][:MOST_PATTERNS])


def _section(
    subject: Subject, number: int, pattern: Pattern, show: Sequence[str], most: int
) -> Section:
    places = (subject.findings["pattern"] == number).arg_true()
    findings, cells = (
        table[places.head(most)] for table in (subject.findings, subject.detection.cells)
    )
    dataset, wanted = subject.dataset, {*pattern.columns, *findings["column"], *show}
    columns = [name for name in dataset.names if name in wanted]
    texts = dataset.text_of(dataset.take(cells["row"].to_numpy()))
    rows = pl.DataFrame([texts.get_column(name) for name in columns]).to_dicts()
    examples = list(map(Example, places, findings.to_dicts(), rows))
    picture = cross_table(subject, pattern, cells) or share_table(len(places), dataset.height)
    return Section(number, pattern, len(places), picture, columns, examples)
