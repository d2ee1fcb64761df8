"""Pairs of names that may mean one thing. Each way to find them takes a sort or a join."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from rapidfuzz.distance import OSA, Indel
from rapidfuzz.process import cpdist

from lowlift.arrays import Ints
from lowlift.detection.names.standards import standard_names

WINDOW = 3  # A name is compared with so many neighbours in each sorted order.
MOST_LISTED = 3000
MOST_CONTAINERS = 20
WAYS = ("letters", "words", "standard", "identifier", "acronym", "abbreviation", "spelling", "part")

Links = tuple[Ints, Ints]
"""Two places in the table of name forms for each link."""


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
    """Only the commonest name with each set of words takes part."""
    leaders = forms.with_row_index("place").filter(pl.col("bag").is_first_distinct())
    yield "acronym", _acronyms(leaders)
    yield "abbreviation", _abbreviations(leaders)
    yield "spelling", _near_spellings(leaders)
    yield "part", _parts(leaders)


def same_key(keys: pl.Series) -> Links:
    """Each name with the first that has its key."""
    firsts: dict[str, int] = {}
    known = [(at, key) for at, key in enumerate(keys.to_list()) if key is not None]
    pairs = [(at, first) for at, key in known if (first := firsts.setdefault(key, at)) != at]
    places, others = np.array(pairs, np.int64).reshape(-1, 2).T
    return places, others


def _as_links(pairs: pl.DataFrame) -> Links:
    first, second = pairs.select("place", "other").cast(pl.Int64).to_numpy().T
    return first[first != second], second[first != second]


def _initials(words: str) -> pl.Expr:
    return pl.col(words).list.eval(pl.element().str.head(1)).list.join("")


def _acronyms(leaders: pl.DataFrame) -> Links:
    is_short = pl.col("phrase").str.contains(r"^\pL{2,7}$")
    short = leaders.filter(is_short).select(other="place", key="phrase")
    long = leaders.filter(pl.col("words").list.len() > 1) if len(short) else leaders.clear()
    keys = [long.select("place", key=_initials(words)) for words in ("words", "tokens")]
    pairs = pl.concat(keys).unique(maintain_order=True).join(short, on="key", maintain_order="left")
    return _as_links(pairs.filter(pl.len().over("other") <= 3))


def _neighbours(leaders: pl.DataFrame, *order: pl.Expr) -> tuple[pl.DataFrame, Ints, Ints]:
    """The names in some order, and the pairs of lines that are close in it."""
    ordered = leaders.sort(*order, "place")
    first = np.concatenate([np.arange(len(ordered) - step) for step in range(1, WINDOW + 1)])
    second = np.concatenate([np.arange(step, len(ordered)) for step in range(1, WINDOW + 1)])
    return ordered, first, second


def _abbreviations(leaders: pl.DataFrame) -> Links:
    """Names with the same initials, where one has only letters of the other, in their order."""
    blocked = leaders.with_columns(initials=_initials("words"))
    blocked = blocked.filter(pl.col("initials").is_duplicated())
    ordered, first, second = _neighbours(blocked, pl.col("initials"), pl.col("words").list.last())
    initials = ordered["initials"].hash().to_numpy()
    lengths = ordered["phrase"].str.len_chars().to_numpy().astype(np.int64)
    is_possible = (initials[first] == initials[second]) & (
        abs(lengths[first] - lengths[second]) > 1
    )
    first, second = first[is_possible], second[is_possible]
    phrases = ordered["phrase"].to_numpy()
    dropped = cpdist(phrases[first], phrases[second], scorer=Indel.distance)
    is_within = dropped == abs(lengths[first] - lengths[second])
    first, second = first[is_within], second[is_within]
    pairs = zip(phrases[first], phrases[second], strict=True)
    is_short_form = np.array([_is_abbreviation(*sorted(pair, key=len)) for pair in pairs], np.bool_)
    places = ordered["place"].to_numpy().astype(np.int64)
    return places[first[is_short_form]], places[second[is_short_form]]


def _is_abbreviation(short: str, long: str) -> bool:
    """Whether each word is the start of the other's, as Univ is, or a contraction such as Dept."""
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
    joined = pl.col("phrase").str.replace_all(" ", "", literal=True)
    leaders = leaders.select("place", joined=joined).filter(pl.col("joined").str.len_chars() >= 4)
    leaders = leaders.with_columns(consonants=pl.col("joined").str.replace_all("[aeiouyh]", ""))
    found = []
    for order in (pl.col("joined"), pl.col("joined").str.reverse(), pl.col("consonants")):
        ordered, first, second = _neighbours(leaders, order)
        texts, lengths = ordered["joined"].to_numpy(), ordered["joined"].str.len_chars().to_numpy()
        consonants = ordered["consonants"].hash().to_numpy()
        has_many = ordered["consonants"].str.len_chars().to_numpy() >= 5
        is_alike = (consonants[first] == consonants[second]) & has_many[first]
        allowed = np.where(
            is_alike, 4, (1 + np.minimum(lengths[first], lengths[second]) // 8).clip(max=3)
        )
        is_near = (
            cpdist(texts[first], texts[second], scorer=OSA.distance, score_cutoff=4) <= allowed
        )
        places = ordered["place"].to_numpy().astype(np.int64)
        found.append([places[first[is_near]], places[second[is_near]]])
    first, second = np.concatenate(found, axis=1)
    return first, second


def _parts(leaders: pl.DataFrame) -> Links:
    """Names that are another with some words left out, at either end or in the middle."""
    words, size = pl.col("words"), pl.col("words").list.len()
    long = leaders.filter(size > 1).select("place", "words")
    if long.is_empty():
        return np.arange(0), np.arange(0)
    parts = [
        *(words.list.head(count) for count in (1, 2, 3)),
        *(words.list.head((size.cast(int) - count).clip(1)) for count in (1, 2)),
        *(words.list.slice(count) for count in (1, 2)),
        *(words.list.head(at).list.concat(words.list.slice(at + 1)) for at in (1, 2)),
    ]
    phrases = long.select(
        "place", *(one.list.join(" ").alias(str(at)) for at, one in enumerate(parts))
    )
    keys = phrases.unpivot(index="place", value_name="phrase").drop("variable")
    pairs = keys.join(leaders.select("phrase", other="place"), on="phrase", maintain_order="left")
    pairs = pairs.unique(maintain_order=True)
    return _as_links(pairs.filter(pl.len().over("other") <= MOST_CONTAINERS))
