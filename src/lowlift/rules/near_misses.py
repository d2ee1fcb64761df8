"""Hand-written rules that can never fire, because a value is spelt a little differently."""

from collections.abc import Iterator

import polars as pl
from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

from lowlift.phrases import shown
from lowlift.rules.model import RuleSet
from lowlift.steps import Rename
from lowlift.table.dataset import Dataset
from lowlift.text.folding import folded

MOST_COMPARED = 5000
SHORTEST_MISSPELT = 5


def near_misses(rules: RuleSet, dataset: Dataset | None = None) -> list[str]:
    """Return a "did you mean" note for each value in the rules that looks like a misspelling.

    Such a value is in neither the learned table nor `dataset`, but is close to one that is.
    """
    notes = []
    for name, label in dict.fromkeys(_labels(rules)):
        known = pl.Series(rules.values.get(name, ()), dtype=pl.String)
        if dataset is not None and name in dataset.names:
            known = pl.concat([known, dataset.values[dataset.position(name)]])
        is_text = label and not rules.columns[name].is_binned
        if is_text and label not in known and (meant := _nearest(label, known)):
            notes.append(
                f"the rules have {shown(name)}={shown(label)}, which no row has; "
                f"did you mean {shown(meant)}?"
            )
    return notes


def _labels(rules: RuleSet) -> Iterator[tuple[str, str]]:
    """Yield each column and value that the rules' combinations and renames expect to exist."""
    for items in [*rules.impossible, *rules.legitimate, *(one.items for one in rules.forbidden)]:
        yield from items.items()
    for lesson in rules.lessons:
        if isinstance(lesson, Rename):
            yield from lesson.where.items()
            if lesson.column in rules.values:
                yield lesson.column, lesson.new


def _nearest(label: str, known: pl.Series) -> str | None:
    wanted, *forms = pl.select(folded(pl.lit(pl.concat([pl.Series([label]), known])))).to_series()
    if wanted in forms:
        return known[forms.index(wanted)]
    if (
        len(wanted) < SHORTEST_MISSPELT
        or len(forms) > MOST_COMPARED
        or any(map(str.isdigit, wanted))
    ):
        return None
    found = extractOne(wanted, forms, scorer=OSA.distance, score_cutoff=1 + len(wanted) // 9)
    return known[found[2]] if found else None
