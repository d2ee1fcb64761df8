"""Splitting texts whose parts can be named: addresses, and people's names."""

import re
from collections.abc import Iterator

import polars as pl

from lowlift.domains.headings import has_word, heading_words
from lowlift.domains.personal import are_names_of_people
from lowlift.phrases import shown, some_values
from lowlift.proposals.bench import Bench, nearly_all, share_matching
from lowlift.proposals.places import are_streets, region_noun
from lowlift.proposals.proposal import Idea
from lowlift.steps import Split

NEARLY_ALL = 0.9
FEWEST_VALUES = 8
MOST_PARTS = 4
GLANCED = 60  # values
_FIRST_AND_LAST = (
    r"^[^\s,]+ +(?:(?i:van|von|de[lnr]?|d[aiou]|l[ae]|el|al|st\.?|ma?c|o') +)*[^\s,]+$"
)


def parts_of_texts(bench: Bench) -> Iterator[Idea]:
    for name, column in bench.open_columns():
        if not column.is_text or column.profile.is_quantity or len(column.values) < FEWEST_VALUES:
            continue
        texts = bench.texts(column)
        if step := _at_commas(name, texts, bench) or _of_person(name, texts, bench):
            yield Idea((step,), f"split {shown(name)} into {some_values(step.into, 5)}", (name,))


def _has_parts(texts: pl.Series, separator: str, count: int) -> bool:
    part = f"[^{separator}]+"
    return share_matching(texts, f"^{separator.join([part] * count)}$") >= NEARLY_ALL


def _at_commas(name: str, texts: pl.Series, bench: Bench) -> Split | None:
    if not nearly_all(texts.to_list(), lambda text: "," in text, NEARLY_ALL):
        return None
    count = next((one for one in range(2, MOST_PARTS + 1) if _has_parts(texts, ",", one)), 0)
    if not count:
        return None
    few = texts.unique().sort()
    pieces = few.gather_every(len(few) // GLANCED + 1).str.split_exact(",", count - 1)
    parts = [one.str.strip_chars() for one in pieces.struct.unnest().drop_nulls()]
    words = _parts_of_address(parts)
    if not words and count == 2 and _are_people(name, parts[1] + " " + parts[0], bench):
        words = ["last name", "first name"]
    return Split(name, ",", bench.new_names(name, words, are_clear=True)) if words else None


def _parts_of_address(parts: list[pl.Series]) -> list[str]:
    """Name the parts from the end: a country, a state, a city, and a street."""
    words: list[str] = []
    rest = list(parts)
    while len(rest) > 1 and (noun := _last_noun(rest[-1])) and noun not in words:
        words.insert(0, noun)
        rest.pop()
    if len(rest) > 2 or not (words or _are_towns(rest[-1])):
        return []
    if are_streets(rest[0]):
        return ["street", "city"][: len(rest)] + words
    if len(rest) == 2:
        return []
    return ["county" if share_matching(rest[0], "(?i) county$") > 0.5 else "city", *words]


def _are_towns(texts: pl.Series) -> bool:
    """Whether these may be the towns after some streets: words that repeat, and no flat."""
    are_words = share_matching(texts, r"^\pL[\pL .'-]{2,}$") >= NEARLY_ALL
    return are_words and texts.n_unique() <= len(texts) / 2 and not are_streets(texts)


def _last_noun(texts: pl.Series) -> str | None:
    if share_matching(texts, r"^[A-Z]{2},? \d{5}(?:-\d{4})?$") >= NEARLY_ALL:
        return "state and zip"
    if share_matching(texts, r"^\d{5}(?:-\d{4})?$") >= NEARLY_ALL:
        return "zip"
    return region_noun(texts)


def _of_person(name: str, texts: pl.Series, bench: Bench) -> Split | None:
    # With a middle name or a title, no one cut is right.
    if (
        not has_word(name, r"\w*name")
        or share_matching(texts, _FIRST_AND_LAST) < NEARLY_ALL
        or not _are_people(name, texts, bench)
    ):
        return None
    return Split(name, " ", bench.new_names(name, ["first name", "last name"], are_clear=True))


def _are_people(name: str, texts: pl.Series, bench: Bench) -> bool:
    """Whether the column lists people, one to a row, whose names the table lacks in parts."""
    names, column = bench.table.dataset.names, bench.column(name)
    return (
        has_word(name, r"\w*name")
        and len(column.values) > bench.height / 2
        and not any(re.search("first|last|surname", heading_words(one)) for one in names)
        and (has_word(name, "full ?name") or are_names_of_people(texts.unique().to_list()))
    )
