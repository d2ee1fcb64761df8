"""Dropping what some cells of a column have around their value, and the others lack."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.domains.cells import LONG_TEXT
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.words import Words
from lowlift.phrases import shown
from lowlift.proposals.bench import Bench
from lowlift.proposals.patterns import MOST_VALUES, literal, removal, shortest
from lowlift.proposals.places import is_region, region_noun
from lowlift.proposals.proposal import Idea
from lowlift.steps import ReplacePattern
from lowlift.text.searching import contains

FEWEST_CELLS = 3
GLANCED = 50  # values
MOST_DECORATED = 0.3
LEAST_TWINNED = 0.5  # the share of the decorated values that the column also has bare
_SEPARATOR = r"\s*(?:[,/\\]| - )\s*"
_SEPARATORS = re.compile(_SEPARATOR)
_ANY_MARK = r"^[?*~^]|[*†‡\]]$|[\n,/\\]| - "


class Mark(NamedTuple):
    what: str
    signs: str  # of which a text must have one, which is quick to see
    pattern: str
    simpler: tuple[str, ...]  # patterns that may do the same
    least: float = 0  # share of the cells
    most: float = MOST_DECORATED


_MARKS = [
    Mark("the marks before", "?*~^", r"^[?*~^]+\s*\b", (r"^\?+", r"^\*+", r"^[?*~^]+ *")),
    # Among thousands of texts, a few end in a star for reasons of their own.
    Mark(
        "the footnote marks after",
        "*†‡]",
        r"\b(?:[*†‡]+|\s+[*†‡]|\s*(?:\[[0-9a-z]{1,2}\])+)$",
        (r"\*+$", r" *[*†‡]+$", r" *\[\w\w?\]"),
        least=0.005,
    ),
    Mark("the number on a line below", "\n", r"\s*\n\s*\d[\d.,]*\s*$", (r"\n[\d.]+$",), most=1),
]


def decorations(bench: Bench) -> Iterator[Idea]:
    for name, column in bench.open_columns():
        if not isinstance(column.profile.domain, Words) or _are_long(column.sample):
            continue
        # Most columns have no value with any of the marks.
        codes = np.flatnonzero(contains(column.texts[:MOST_VALUES], _ANY_MARK).to_numpy())
        if (counts := column.known_counts[codes]).sum() < FEWEST_CELLS:
            continue
        marked, rows = column.texts.gather(codes), column.known_counts[:MOST_VALUES].sum()
        seen = set("".join(marked.to_list()))
        for what, signs, pattern, simpler, least, most in _MARKS:
            if seen.isdisjoint(signs):
                continue
            cells = counts[contains(marked, pattern).to_numpy()].sum()
            if max(FEWEST_CELLS, least * rows) <= cells <= most * rows:
                short = shortest(pattern, simpler, column, removal)
                yield _idea(name, short, f"drop {what} the values of {shown(name)}")
        if counts.sum() <= MOST_DECORATED * rows and (
            ending := _ending_of_places(column, codes, bench)
        ):
            text = f"drop the state or country that follows some values of {shown(name)}"
            yield _idea(name, ending, text)


def _are_long(texts: list[str]) -> bool:
    return sum(map(len, texts)) > LONG_TEXT * len(texts)


def _idea(name: str, pattern: str, text: str) -> Idea:
    return Idea((ReplacePattern(name, pattern),), text, (name,))


def _ending_of_places(column: ProfiledColumn, codes: Ints, bench: Bench) -> str | None:
    """A pattern for the `, MA` of `Boston, MA`, where most cells are as bare as `Boston`."""
    lasts = {_SEPARATORS.split(text)[-1] for text in column.texts.gather(codes[:GLANCED]).to_list()}
    if not any(map(is_region, lasts)):
        return None
    parts = column.texts.gather(codes).str.extract_groups(
        rf"^(?<place>.+?){_SEPARATOR}(?<ending>.+)$"
    )
    found = parts.struct.unnest().with_columns(rows=column.counts[codes]).drop_nulls()
    twins = column.held_among(found["place"].to_list())
    found = found.with_columns(is_twinned=found["place"].is_in(list(twins)))
    if found.filter("is_twinned")["rows"].sum() < FEWEST_CELLS:
        return None
    regions = sorted(filter(is_region, found["ending"].unique()))
    own = found.filter(pl.col("ending").is_in(regions))
    is_usual = 2 * len(own) > len(found) and own["rows"].sum() >= FEWEST_CELLS
    if not is_usual or own["is_twinned"].sum() < LEAST_TWINNED * len(own):
        return None
    # In `France, Spain` the ending is one more item of a list.
    if region_noun(bench.texts(column)):
        return None
    listed = f"({'|'.join(map(literal, regions))})$"
    gaps, endings = (", ", ", ?", " ?[,/] ?", _SEPARATOR), (listed, "[A-Z]{2}$")
    simpler = (gap + ending for gap in gaps for ending in endings)
    return shortest(_SEPARATOR + listed, simpler, column, removal)
