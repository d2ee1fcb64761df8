"""Finding *links*: pairs of names that may mean the same thing.

Each of the `WAYS` to find them needs only a sort or a look-up, and never compares all pairs.
"""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz.distance import OSA, Indel
from rapidfuzz.process import cpdist

from lowlift.arrays import Ints
from lowlift.domains.standards.synonyms import standard_names
from lowlift.table.pairs import firsts_of, pair_keys, seconds_of
from lowlift.table.sampling import rank_in_run
from lowlift.text.batches import each, tested_where
from lowlift.text.edits import fewest_edits

WINDOW = 3  # A name is compared with so many neighbours in each sorted order.
MOST_LISTED = 3000
# A name that is part of more names than this, or an acronym of more, is too vague to link.
MOST_CONTAINERS, MOST_MEANINGS = 20, 3
MOST_ALIASES = 4  # names of one identifier that differ in their words
# The words that a shorter name may leave out, as slices. Any of the ends, or an early word.
_LEFT_OUT = (
    (1, None),
    (2, None),
    (3, None),
    (-1, None),
    (-2, None),
    (0, 1),
    (0, 2),
    (1, 2),
    (2, 3),
)
_ACRONYM = re.compile(r"[^\W\d_]{2,7}")
WAYS = ("letters", "words", "standard", "identifier", "acronym", "abbreviation", "spelling", "part")

Links = tuple[Ints, Ints]
"""The two ends of each link, as row indexes into the result of `name_forms`."""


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
    places = forms["bag"].arg_unique().sort().to_numpy().astype(np.int64)
    leaders = forms[places]
    for way, find in [
        ("acronym", _acronyms),
        ("abbreviation", _abbreviations),
        ("spelling", _near_spellings),
        ("part", _parts),
    ]:
        first, second = find(leaders)
        yield way, (places[first], places[second])


def same_key(keys: pl.Series) -> Links:
    """Link each name to the first, and so the commonest, that has the same key."""
    known = np.flatnonzero(keys.is_not_null().to_numpy())
    hashes = keys.hash().to_numpy()[known]
    _, firsts, groups = np.unique(hashes, return_index=True, return_inverse=True)
    return _as_links(known, known[firsts[groups]])


def identifier_links(forms: pl.DataFrame, identifiers: Ints) -> Links:
    """Link names that share an identifier, but for a catch-all one, such as for sundry payees."""
    identifier = pl.col("identifier")
    is_own = (identifier >= 0) & (pl.col("bag").n_unique().over(identifier) <= MOST_ALIASES)
    keys = forms.with_columns(identifier=identifiers).select(pl.when(is_own).then(identifier))
    return same_key(keys.to_series())


def _as_links(first: Ints, second: Ints, most_for_second: float = math.inf) -> Links:
    """Make links of the distinct pairs, dropping all those whose second name is in too many."""
    keys = np.unique(pair_keys(first, second)[first != second])
    first, second = firsts_of(keys), seconds_of(keys).astype(np.int64)
    is_kept = np.bincount(second)[second] <= most_for_second
    return first[is_kept], second[is_kept]


def _matches(keys: NDArray[np.uint64], distinct: NDArray[np.uint64]) -> Links:
    """The places of the keys that are among the `distinct` ones, and their places there."""
    order = np.argsort(distinct)
    places = order[np.searchsorted(distinct[order], keys).clip(max=len(order) - 1)]
    found = np.flatnonzero(distinct[places] == keys)
    return found, places[found]


def _acronyms(leaders: pl.DataFrame) -> Links:
    long = np.flatnonzero(leaders["words"].to_numpy() > 1)
    keys = [leaders[name].hash().to_numpy()[long] for name in ("initials", "all_initials")]
    found, short = _matches(np.concatenate(keys), leaders["phrase"].hash().to_numpy())
    is_acronym = each(_ACRONYM.fullmatch, np.bool_, leaders["phrase"].gather(short).to_numpy())
    return _as_links(np.tile(long, 2)[found[is_acronym]], short[is_acronym], MOST_MEANINGS)


def _neighbours(sort_keys: Sequence[Any]) -> Links:
    """The pairs of places in a list whose keys are close once they are sorted."""
    order = np.array(sorted(range(len(sort_keys)), key=sort_keys.__getitem__), np.int64)
    steps = range(1, WINDOW + 1)
    first = np.concatenate([order[:-step] for step in steps])
    return first, np.concatenate([order[step:] for step in steps])


def _abbreviations(leaders: pl.DataFrame) -> Links:
    """Link names with the same initials where one abbreviates the other, word by word."""
    shared = np.flatnonzero(leaders["initials"].is_duplicated().to_numpy())
    initials, phrases = (leaders[name].gather(shared).to_numpy() for name in ("initials", "phrase"))
    first, second = _neighbours(each(_by_last_word, object, initials, phrases).tolist())
    lengths = each(len, np.int64, phrases)
    gaps = abs(lengths[first] - lengths[second])
    is_possible = (initials[first] == initials[second]) & (gaps > 1)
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


def _near_spellings(leaders: pl.DataFrame) -> Links:
    """Names a few letters apart, or with the same consonants: Bangalore and Bengaluru."""
    places = np.flatnonzero(leaders["joined"].str.len_chars().to_numpy() >= 4)
    texts, consonants = (
        leaders[name].gather(places).to_numpy() for name in ("joined", "consonants")
    )
    orders = texts.tolist(), [text[::-1] for text in texts], consonants.tolist()
    first, second = np.concatenate(list(map(_neighbours, orders)), axis=1)
    lengths, skeletons = each(len, np.int64, texts), each(hash, np.int64, consonants)
    has_many = each(len, np.int64, consonants) >= 5
    is_alike = (skeletons[first] == skeletons[second]) & has_many[first]
    by_length = 1 + np.minimum(lengths[first], lengths[second]) // 8
    allowed = np.where(is_alike, 4, by_length.clip(max=3))
    is_possible = fewest_edits(texts, first, second) <= allowed
    first, second, allowed = first[is_possible], second[is_possible], allowed[is_possible]
    is_near = cpdist(texts[first], texts[second], scorer=OSA.distance, score_cutoff=4) <= allowed
    return places[first[is_near]], places[second[is_near]]


def _parts(leaders: pl.DataFrame) -> Links:
    """Names that are another with some words left out, at either end or in the middle.

    A phrase is known by the sum of its words' hashes, each times a weight for its position.
    """
    counts = leaders["words"].to_numpy().astype(np.int64).clip(1)
    hashes = leaders["phrase"].str.split(" ").explode(empty_as_null=False).hash().to_numpy()
    owners, starts = np.repeat(np.arange(len(counts)), counts), np.cumsum(counts) - counts
    positions = rank_in_run(owners)
    weights = np.random.default_rng(0).integers(1 << 63, size=counts.max(), dtype=np.uint64)

    def without(start: int, stop: int | None) -> NDArray[np.uint64]:
        start_at = start if start >= 0 else counts[owners] + start
        is_after = positions >= (stop or len(weights))
        moved = positions - is_after * ((stop or start) - start)
        return np.add.reduceat(
            hashes * weights[moved] * ((positions < start_at) | is_after), starts
        )

    wholes = np.add.reduceat(hashes * weights[positions], starts)
    found, parts = _matches(np.concatenate([without(*span) for span in _LEFT_OUT]), wholes)
    return _as_links(found % len(counts), parts, MOST_CONTAINERS)
