"""Finding *links*: pairs of names that may mean the same thing.

Each of the `WAYS` to find them needs only a sort or a look-up, and never compares all pairs.
"""

import math
import re
import sys
from collections.abc import Iterator

import numpy as np
import polars as pl
from rapidfuzz.distance import OSA, Indel
from rapidfuzz.process import cpdist

from lowlift.arrays import Ints
from lowlift.detectors.names.forms import Forms
from lowlift.domains.standards.synonyms import standard_names
from lowlift.table.pairs import firsts_of, pair_keys, seconds_of
from lowlift.text.batches import Texts, each, tested_where
from lowlift.text.edits import fewest_edits

WINDOW = 3  # A name is compared with so many neighbours in each sorted order.
MOST_LISTED = 3000
# A name that is part of more names than this, or an acronym of more, is too vague to link.
MOST_CONTAINERS, MOST_MEANINGS = 20, 3
MOST_ALIASES = 4  # names of one identifier that differ in their words
# The words that a shorter name may leave out, as slices. Any of the ends, or an early word.
_LEFT_OUT = np.array(
    [(start, sys.maxsize) for start in (1, 2, 3, -1, -2)] + [(0, 1), (0, 2), (1, 2), (2, 3)]
)
_BASE = 0x2545F4914F6CDD1D  # Any odd number has an inverse in 64-bit arithmetic.
_INVERSE = np.uint64(pow(_BASE, -1, 1 << 64)).astype(np.int64)
_ACRONYM = re.compile(r"[^\W\d_]{2,7}")
WAYS = ("letters", "words", "standard", "identifier", "acronym", "abbreviation", "spelling", "part")

Links = tuple[Ints, Ints]
"""The two ends of each link, as indexes into `Forms`."""


def meanings_of(forms: Forms) -> Ints:
    """A number for what each name stands for in a standard list, as that of countries, or -1."""
    if forms.size > MOST_LISTED:
        return np.full(forms.size, -1)
    numbers: dict[str | None, int] = {None: -1}
    meanings = standard_names(forms.letters.tolist(), forms.rows.tolist())
    return np.array([numbers.setdefault(one, len(numbers)) for one in meanings])


def exact_links(forms: Forms, meanings: Ints) -> Iterator[tuple[str, Links]]:
    everyone = np.arange(forms.size)
    yield "letters", _same_key(_hashes(forms.letters), everyone)
    yield "words", _same_key(forms.bag, everyone)
    yield "standard", _same_key(meanings, everyone[meanings >= 0])


def loose_links(forms: Forms) -> Iterator[tuple[str, Links]]:
    """Yield the links by similarity, for each way. Only the commonest name of a `bag` is used."""
    places = np.sort(np.unique(forms.bag, return_index=True)[1])
    leaders = forms.only(places)
    for way, find in [
        ("acronym", _acronyms),
        ("abbreviation", _abbreviations),
        ("spelling", _near_spellings),
        ("part", _parts),
    ]:
        first, second = find(leaders)
        yield way, (places[first], places[second])


def identifier_links(forms: Forms, identifiers: Ints) -> Links:
    """Link names that share an identifier, but for a catch-all one, such as for sundry payees."""
    identifier = pl.col("identifier")
    is_own = (identifier >= 0) & (pl.col("bag").n_unique().over(identifier) <= MOST_ALIASES)
    names = pl.DataFrame({"identifier": identifiers, "bag": forms.bag})
    return _same_key(identifiers, np.flatnonzero(names.select(is_own).to_series()))


def _same_key(keys: Ints, among: Ints) -> Links:
    """Link each name to the first, and so the commonest, that has the same key."""
    _, firsts, groups = np.unique(keys[among], return_index=True, return_inverse=True)
    return _as_links(among, among[firsts[groups]])


def _hashes(texts: Texts | list[str]) -> Ints:
    """Of their UTF-8, since Python gives "ab" the hash of the one character with the same bytes."""
    return np.fromiter(map(hash, map(str.encode, texts)), np.int64, len(texts))


def _as_links(first: Ints, second: Ints, most_for_second: float = math.inf) -> Links:
    """Make links of the distinct pairs, dropping all those whose second name is in too many."""
    keys = np.unique(pair_keys(first, second)[first != second])
    first, second = firsts_of(keys), seconds_of(keys).astype(np.int64)
    is_kept = np.bincount(second)[second] <= most_for_second
    return first[is_kept], second[is_kept]


def _matches(keys: Ints, distinct: Ints) -> Links:
    """The places of the keys that are among the `distinct` ones, and their places there."""
    order = np.argsort(distinct)
    places = order[np.searchsorted(distinct[order], keys).clip(max=len(order) - 1)]
    found = np.flatnonzero(distinct[places] == keys)
    return found, places[found]


def _acronyms(leaders: Forms) -> Links:
    long = np.flatnonzero(leaders.words > 1)
    initials = np.append(leaders.initials[long], leaders.all_initials[long])
    found, short = _matches(_hashes(initials), _hashes(leaders.phrase))
    is_acronym = each(_ACRONYM.fullmatch, np.bool_, leaders.phrase[short])
    return _as_links(np.tile(long, 2)[found[is_acronym]], short[is_acronym], MOST_MEANINGS)


def _neighbours(sort_keys: list[str]) -> Links:
    """The pairs of places in a list whose keys are close once they are sorted."""
    order = np.array(sorted(range(len(sort_keys)), key=sort_keys.__getitem__), np.int64)
    steps = range(1, WINDOW + 1)
    first = np.concatenate([order[:-step] for step in steps])
    return first, np.concatenate([order[step:] for step in steps])


def _abbreviations(leaders: Forms) -> Links:
    """Link names with the same initials where one abbreviates the other, word by word."""
    _, blocks, sizes = np.unique(_hashes(leaders.initials), return_inverse=True, return_counts=True)
    shared = np.flatnonzero(sizes[blocks] > 1)
    initials, phrases, blocks = leaders.initials[shared], leaders.phrase[shared], blocks[shared]
    first, second = _neighbours(each(_by_last_word, object, initials, phrases).tolist())
    lengths = each(len, np.int64, phrases)
    gaps = abs(lengths[first] - lengths[second])
    is_possible = (blocks[first] == blocks[second]) & (gaps > 1)
    first, second, gaps = first[is_possible], second[is_possible], gaps[is_possible]
    is_within = cpdist(phrases[first], phrases[second], scorer=Indel.distance) == gaps
    is_link = tested_where(is_within, _is_abbreviation, phrases[first], phrases[second])
    return shared[first[is_link]], shared[second[is_link]]


def _by_last_word(initials: str, phrase: str) -> str:
    return f"{initials} {phrase.rpartition(' ')[2]}"


def _is_abbreviation(*phrases: str) -> bool:
    """Whether each short word is a prefix of its long word (Univ), or a contraction (Dept)."""
    short, long = sorted(phrases, key=len)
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


def _near_spellings(leaders: Forms) -> Links:
    """Names a few letters apart, or with the same consonants: Bangalore and Bengaluru."""
    places = np.flatnonzero(each(len, np.int64, leaders.joined) >= 4)
    texts, consonants = leaders.joined[places], leaders.consonants[places]
    orders = texts.tolist(), [text[::-1] for text in texts], consonants.tolist()
    first, second = np.concatenate(list(map(_neighbours, orders)), axis=1)
    lengths, skeletons = each(len, np.int64, texts), _hashes(consonants)
    has_many = each(len, np.int64, consonants) >= 5
    is_alike = (skeletons[first] == skeletons[second]) & has_many[first]
    by_length = 1 + np.minimum(lengths[first], lengths[second]) // 8
    allowed = np.where(is_alike, 4, by_length.clip(max=3))
    is_possible = fewest_edits(texts, first, second) <= allowed
    first, second, allowed = first[is_possible], second[is_possible], allowed[is_possible]
    is_near = cpdist(texts[first], texts[second], scorer=OSA.distance, score_cutoff=4) <= allowed
    return places[first[is_near]], places[second[is_near]]


def _parts(leaders: Forms) -> Links:
    """Names that are another with some words left out, at either end or in the middle.

    A phrase's hash is a polynomial in its words' hashes, so running sums give that of any part.
    """
    counts = leaders.words.clip(1)
    firsts = np.cumsum(counts) - counts
    positions = np.arange(counts.sum()) - np.repeat(firsts, counts)
    sums = np.append(0, np.cumsum(_hashes(leaders.all_words()) * _BASE**positions))
    wholes = sums[firsts + counts] - sums[firsts]
    long = np.flatnonzero(counts > 1)
    counts, firsts = counts[long], firsts[long]
    starts = np.minimum(_LEFT_OUT[:, :1] + counts * (_LEFT_OUT[:, :1] < 0), counts)
    stops = np.minimum(_LEFT_OUT[:, 1:], counts)
    before = sums[firsts + starts] - sums[firsts]
    after = sums[firsts + counts] - sums[firsts + stops]
    found, parts = _matches((before + after * _INVERSE ** (stops - starts)).ravel(), wholes)
    return _as_links(np.tile(long, len(_LEFT_OUT))[found], parts, MOST_CONTAINERS)
