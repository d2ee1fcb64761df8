"""Finding *links*: pairs of names that may mean the same thing.

Each of the `WAYS` to find them needs only a sort or a look-up, and never compares all pairs.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from rapidfuzz.distance import OSA, Indel
from rapidfuzz.process import cpdist

from lowlift.arrays import Ints
from lowlift.detectors.names.vocabulary import NO_VOWELS
from lowlift.domains.standards.synonyms import standard_names

WINDOW = 3  # A name is compared with so many neighbours in each sorted order.
MOST_LISTED = 3000
# A name that is part of more names than this, or an acronym of more, is too vague to link.
MOST_CONTAINERS, MOST_MEANINGS = 20, 3
MOST_ALIASES = 4  # names of one identifier that differ in their words
_ACRONYM = re.compile(r"[^\W\d_]{2,7}")
WAYS = ("letters", "words", "standard", "identifier", "acronym", "abbreviation", "spelling", "part")

Links = tuple[Ints, Ints]
"""The two ends of each link, as row indexes into the result of `name_forms`."""


class _Leader(NamedTuple):
    """The commonest name with a given set of words, and its index among the name forms."""

    place: int
    phrase: str
    words: list[str]
    tokens: list[str]


def meanings_of(forms: pl.DataFrame) -> pl.Series:
    """What each name stands for in a standard list, such as that of countries, or null."""
    if len(forms) > MOST_LISTED:
        return pl.Series(dtype=pl.String).clear(len(forms))
    meanings = standard_names(forms["letters"].to_list(), forms["rows"].to_list())
    return pl.Series(meanings, dtype=pl.String)


def exact_links(forms: pl.DataFrame, meanings: pl.Series) -> Iterator[tuple[str, Links]]:
    yield "letters", same_key(forms["letters"])
    yield "words", same_key(forms["bag"])
    yield "standard", same_key(meanings)


def loose_links(forms: pl.DataFrame) -> Iterator[tuple[str, Links]]:
    """Yield the links by similarity, for each way. Only the commonest name of a `bag` is used."""
    places = forms["bag"].arg_unique().sort()
    fields = (forms[name].gather(places).to_list() for name in ("phrase", "words", "tokens"))
    leaders = list(map(_Leader, places.to_list(), *fields, strict=True))
    yield "acronym", _acronyms(leaders)
    yield "abbreviation", _abbreviations(leaders)
    yield "spelling", _near_spellings(leaders)
    yield "part", _parts(leaders)


def same_key(keys: pl.Series) -> Links:
    """Link each name to the first, and so the commonest, that has the same key."""
    firsts: dict[str, int] = {}
    known = ((at, key) for at, key in enumerate(keys.to_list()) if key is not None)
    return _as_links((at, firsts.setdefault(key, at)) for at, key in known)


def identifier_links(forms: pl.DataFrame, identifiers: Ints) -> Links:
    """Link names that share an identifier, but for a catch-all one, such as for sundry payees."""
    identifier = pl.col("identifier")
    is_own = (identifier >= 0) & (pl.col("bag").n_unique().over(identifier) <= MOST_ALIASES)
    keys = forms.with_columns(identifier=identifiers).select(pl.when(is_own).then(identifier))
    return same_key(keys.to_series())


def _as_links(pairs: Iterable[tuple[int, int]], most_for_second: float = math.inf) -> Links:
    """Make links of the distinct pairs, dropping all those whose second name is in too many."""
    distinct = dict.fromkeys(pair for pair in pairs if pair[0] != pair[1])
    first, second = np.array(list(distinct), np.int64).reshape(-1, 2).T
    is_kept = np.bincount(second)[second] <= most_for_second
    return first[is_kept], second[is_kept]


def _initials(words: list[str]) -> str:
    return "".join([word[0] for word in words])


def _acronyms(leaders: list[_Leader]) -> Links:
    short = {one.phrase: one.place for one in leaders if _ACRONYM.fullmatch(one.phrase)}
    long = [one for one in leaders if len(one.words) > 1] if short else []
    keys = [(one.place, _initials(one.words)) for one in long]
    keys += [(one.place, _initials(one.tokens)) for one in long]
    return _as_links(((place, short[key]) for place, key in keys if key in short), MOST_MEANINGS)


def _neighbours(sort_keys: Sequence[Any]) -> Links:
    """The pairs of places in a list whose keys are close once they are sorted."""
    order = np.array(sorted(range(len(sort_keys)), key=sort_keys.__getitem__), np.int64)
    steps = range(1, WINDOW + 1)
    first = np.concatenate([order[:-step] for step in steps])
    return first, np.concatenate([order[step:] for step in steps])


def _abbreviations(leaders: list[_Leader]) -> Links:
    """Link names with the same initials where one abbreviates the other, word by word."""
    initials = [_initials(one.words) for one in leaders]
    _, blocks, sizes = np.unique(_hashes(initials), return_inverse=True, return_counts=True)
    shared = np.flatnonzero(sizes[blocks] > 1)
    close = _neighbours([(initials[at], leaders[at].words[-1]) for at in shared.tolist()])
    first, second = shared[close[0]], shared[close[1]]
    phrases = np.array([one.phrase for one in leaders], object)
    lengths = np.array(list(map(len, phrases)))
    gaps = abs(lengths[first] - lengths[second])
    is_possible = (blocks[first] == blocks[second]) & (gaps > 1)
    first, second, gaps = first[is_possible], second[is_possible], gaps[is_possible]
    is_within = cpdist(phrases[first], phrases[second], scorer=Indel.distance) == gaps
    return _as_links(
        (leaders[one].place, leaders[other].place)
        for one, other in zip(first[is_within], second[is_within], strict=True)
        if _is_abbreviation(*sorted(phrases[[one, other]], key=len))
    )


def _hashes(texts: list[str]) -> Ints:
    return np.array(list(map(hash, texts)), np.int64)


def _is_abbreviation(short: str, long: str) -> bool:
    """Whether each short word is a prefix of its long word (Univ), or a contraction (Dept)."""
    return all(
        word.startswith(part)
        or (
            len(part) <= min(4, len(word) - 2)
            and Indel.distance(part, word) == len(word) - len(part)
            and (len(part) > 2 or part[-1] == word[-1])
            and not set(part[2:]) & set("aeiou")
        )
        for part, word in zip(short.split(), long.split(), strict=True)
    )


def _near_spellings(leaders: list[_Leader]) -> Links:
    """Names a few letters apart, or with the same consonants: Bangalore and Bengaluru."""
    by_place = {one.place: text for one in leaders if len(text := "".join(one.words)) >= 4}
    places, joined = np.array(list(by_place), np.int64), list(by_place.values())
    consonants = [text.translate(NO_VOWELS) for text in joined]
    orders = joined, [text[::-1] for text in joined], consonants
    first, second = np.concatenate(list(map(_neighbours, orders)), axis=1)
    texts, lengths = np.array(joined, object), np.array(list(map(len, joined)), np.int64)
    skeletons = _hashes(consonants)
    has_many = np.array([len(one) >= 5 for one in consonants], np.bool_)
    is_alike = (skeletons[first] == skeletons[second]) & has_many[first]
    by_length = 1 + np.minimum(lengths[first], lengths[second]) // 8
    allowed = np.where(is_alike, 4, by_length.clip(max=3))
    is_near = cpdist(texts[first], texts[second], scorer=OSA.distance, score_cutoff=4) <= allowed
    return places[first[is_near]], places[second[is_near]]


def _parts(leaders: list[_Leader]) -> Links:
    """Names that are another with some words left out, at either end or in the middle."""
    places = {one.phrase: one.place for one in leaders}
    pairs = []
    for place, _, words, _ in leaders:
        if len(words) > 1:
            starts = words[:1], words[:2], words[:3], words[:-1], words[:-2]
            others = words[1:], words[2:], words[:1] + words[2:], words[:2] + words[3:]
            phrases = map(" ".join, starts + others)
            pairs += [(place, places[phrase]) for phrase in phrases if phrase in places]
    return _as_links(pairs, MOST_CONTAINERS)
