"""Dropping a label that every value of a column starts or ends with, such as `Written by:`."""

import re
from collections.abc import Iterator

from lowlift.phrases import shown
from lowlift.proposals.bench import Bench
from lowlift.proposals.proposal import Idea
from lowlift.proposals.templates import template_of
from lowlift.steps import ReplaceEnd, ReplaceStart

NEARLY_ALL = 0.97
FEWEST_VALUES = 5
# A colon or brackets set a label off. In `GO:0001` and `urn:x`, the start is part of a code.
_START = re.compile(r"[^\W\d_][^\d:/]{1,29}: +|[A-Z][a-z][A-Za-z ]{2,28}:(?!/)")
_END = re.compile(r"(?: *\([^\d()]{2,30}\)| [-|\u2013] [^\d|\u2013-]{2,30})$")


def labels(bench: Bench) -> Iterator[Idea]:
    for name, column in bench.open_columns():
        if column.profile.is_quantity or len(column.values) < FEWEST_VALUES:
            continue
        if bench.cached(template_of, column):  # Its pattern needs the label.
            continue
        texts = bench.texts(column).to_list()
        middle = texts[len(texts) // 2] if texts else ""
        # After a number, it may be the unit.
        end = None if bench.figures(column) else _END.search(middle)
        for step, where, found, has in (
            (ReplaceStart, "before", _START.match(middle), str.startswith),
            (ReplaceEnd, "after", end, str.endswith),
        ):
            if found and sum(has(text, found[0]) for text in texts) >= NEARLY_ALL * len(texts):
                text = f"drop the {shown(found[0].strip())} {where} each value of {shown(name)}"
                yield Idea((step(name, found[0]),), text, (name,))
