"""Taking the numbers out of texts that have the same words around them, and years out of notes."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from lowlift.domains.column import ProfiledColumn
from lowlift.domains.headings import heading_words
from lowlift.phrases import shown, some_values
from lowlift.proposals.bench import Bench, nearly_all
from lowlift.proposals.patterns import literal
from lowlift.proposals.proposal import Idea
from lowlift.proposals.quantities import reading_of
from lowlift.steps import Extract, ReadNumber

NEARLY_ALL = 0.9
FEWEST_VALUES = 5
LONGEST = 60  # characters
LEAST_YEARS, LEAST_BARE, LEAST_ADDED = 0.97, 0.3, 0.02  # shares of a column of years
_NUMBER = re.compile(r"(\d+(?:[.,]\d+)*)")
_NOUN = re.compile(r"(?i)\b(?!(?:out|and|per|the|from|with|for)\b)[^\W\d_]{3,}")
_YEAR = r"(?:1[4-9]|20)\d\d"
_FIRST_YEAR = re.compile(rf"[^\d<>]{{0,8}}{_YEAR}(?!\d|\.\d)(?![-/]\d\d?[-/]\d).{{0,30}}")
_YEAR_OR_SEASON = re.compile(r"\d{4}(?:[-/\u2013]\d+)?")
_BARE_YEAR = re.compile(rf"[(\[]?{_YEAR}[)\]]?")


class Template(NamedTuple):
    pattern: str  # with a group for each number that varies
    nouns: list[str]  # for those numbers


def numbers_in_templates(bench: Bench) -> Iterator[Idea]:
    for name, column in bench.open_columns():
        if template := bench.cached(template_of, column):
            words = ["value" if one == heading_words(name) else one for one in template.nouns]
            names = bench.new_names(name, words)
            steps = (Extract(name, template.pattern, names), *map(ReadNumber, names))
            yield Idea(steps, f"take {some_values(names)} out of {shown(name)}", (name,))


def template_of(bench: Bench, column: ProfiledColumn) -> Template | None:
    """The words that nearly all cells have around several numbers, if they name each."""
    if column.profile.is_quantity or len(column.values) < FEWEST_VALUES:
        return None
    texts = bench.figures(column)
    if not nearly_all(texts, lambda text: " " in text and len(text) <= LONGEST, NEARLY_ALL):
        return None
    cells = [_NUMBER.split(text) for text in texts]
    # One rating and two ratings have one template.
    stems = [tuple(words.removesuffix("s") for words in one[::2]) for one in cells]
    if (usual := Counter(stems).most_common(1)[0])[1] < NEARLY_ALL * len(texts):
        return None
    fitting = (one for one, stem in zip(cells, stems, strict=True) if stem == usual[0])
    places = [sorted(set(own), key=len) for own in zip(*fitting, strict=True)]
    varying = [at for at in range(1, len(places), 2) if len(places[at]) > 1]
    if len(varying) < 2 or bench.cached(reading_of, column):
        return None
    nouns = _nouns([own[-1] for own in places], varying)
    if len(set(filter(None, nouns))) < len(varying):
        return None
    pieces = [
        r"([\d.,]+)" if at in varying else literal(own[-1]) + "?" * (len(own) > 1)
        for at, own in enumerate(places)
    ]
    # Without the anchor, a later file's -4 or <4 would be taken for 4.
    return Template("^" + "".join(pieces), nouns)


def _nouns(pieces: list[str], varying: list[int]) -> list[str]:
    """The word after each number or, as in `Season 2 Episode 5`, the one before it."""
    ends = zip([-1, *varying], [*varying, len(pieces)], strict=True)
    gaps = [_NOUN.findall(" ".join(pieces[start + 1 : end]).lower()) for start, end in ends]
    if gaps[-1]:
        return ["".join(words[:1]) for words in gaps[1:]]
    return ["".join(words[-1:]) for words in gaps[:-1]]


def years_with_additions(bench: Bench) -> Iterator[Idea]:
    for name, column in bench.open_columns():
        if bench.cached(has_added_to_years, column):
            steps = Extract(name, r"\d{4}"), ReadNumber(name)
            yield Idea(steps, f"keep only the first year of each {shown(name)}", (name,))


def has_added_to_years(bench: Bench, column: ProfiledColumn) -> bool:
    """Many are bare years, which those of a column of seasons or dates are not."""
    if column.profile.domain.is_date or len(column.values) < FEWEST_VALUES:
        return False
    texts = bench.figures(column)
    if not nearly_all(texts, _FIRST_YEAR.fullmatch, LEAST_YEARS):
        return False
    years = [text for text in texts if _FIRST_YEAR.fullmatch(text)]
    added = sum(not _YEAR_OR_SEASON.fullmatch(text) for text in years)
    return (
        nearly_all(texts, _BARE_YEAR.fullmatch, LEAST_BARE)
        and added >= max(LEAST_ADDED * len(texts), 2)
        and not bench.cached(reading_of, column)
    )
