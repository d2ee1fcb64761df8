"""Telling what part of an address some texts are."""

import polars as pl

from lowlift.domains.standards import lexicons
from lowlift.domains.standards.synonyms import bare
from lowlift.proposals.bench import share_matching

MOST = 0.8
_REGIONS = (*lexicons.STATES.values(), lexicons.COUNTRIES)
_STREET = r"^\d+\S* +\S+ +\S|^\d+ +\pL{3}|(?i)\b(?:st|street|ave|avenue|rd|road|box)\b"


def region_noun(texts: pl.Series) -> str | None:
    """`state` or `country`, if most of the texts name one."""
    names = [bare(text) for text in texts]
    for lexicon in _REGIONS:
        if sum(name in lexicon.standard for name in names) >= MOST * len(names):
            return lexicon.noun
    return "region" if sum(map(is_region, texts)) >= MOST * len(texts) else None


def is_region(text: str) -> bool:
    name = bare(text)
    return any(name in one.standard for one in _REGIONS)


def are_streets(texts: pl.Series) -> bool:
    return share_matching(texts, _STREET) >= MOST
