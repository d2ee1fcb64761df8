"""Proposing *links* from each name to commoner names that may mean the same thing."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations

import numpy as np
import polars as pl
from rapidfuzz.distance import OSA

from lowlift.arrays import Ints
from lowlift.detectors.candidates import Candidates
from lowlift.detectors.names.forms import Name, name_forms
from lowlift.detectors.names.links import (
    WAYS,
    exact_links,
    identifier_links,
    loose_links,
    meanings_of,
)
from lowlift.detectors.names.rows import (
    are_chance_neighbours,
    are_side_by_side,
    identifiers,
    measure_dependents,
    name_other_individuals,
    opposed_columns,
    share_a_row,
)
from lowlift.detectors.names.texts import TextMeasurer
from lowlift.detectors.suspects import Suspect, cells_of
from lowlift.domains.cells import LONG_TEXT
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.domains.standards.synonyms import bare, standard_names
from lowlift.evidence.pools import find_pools, pooled_counts
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.patterns import Pattern
from lowlift.phrases import shown
from lowlift.scoring.features import declare
from lowlift.text.words import TOKEN

SUBTYPE_ROWS = 4
FEW_NAMES = 6
MOST_NAMES = 500_000
MOST_LINKS, MOST_LINKS_A_NAME = 10_000, 3
MOST_CELLS = 500_000  # for links that are not exact
EXACT_WAYS = 4  # The first four of `WAYS` match by an equal key, and the rest by similarity.
NAME_FEATURES = declare("""
    adds_acronym by_abbreviation by_acronym by_identifier by_letters by_part by_spelling
    by_standard by_words dependents_differing dependents_shared designator_share difference_length
    difference_uses edit_share edits exact_share has_digits in_marks is_key is_plural is_reordered
    is_shorter lesser_zipf links lone_share long_is_list long_length mean_words names other_links
    other_rows other_uses other_words other_zipf own_uses own_words own_zipf rarity rows
    same_consonants same_end same_first_word same_last_word same_letters same_start shared_uses
    shared_words shared_zipf short_has_stop short_is_capitals short_length shortest_difference
    way_share zipf_gap
""")
_WAY_FLAGS = {way: {f"by_{one}": float(one == way) for one in WAYS} for way in WAYS}
_ADDRESS = re.compile(r"\S+\.[a-z]{2,}(/\S*)?", re.IGNORECASE)  # of a host, a page or a file
_NO_NAME = re.compile(r"\S*[\d@_]\S*|\w+://.*|[\W\d]*\w{0,3}")


def find_other_names(table: ProfiledTable) -> Candidates:
    columns = [at for at, column in enumerate(table.columns) if _holds_names(column)]
    table.resources.report("Comparing names")
    return Candidates.concatenate(cells_of(table, at, _suspects(table, at)) for at in columns)


def _holds_names(column: ProfiledColumn) -> bool:
    if not column.is_text or column.profile.is_quantity:
        return False
    if not column.sample or len(column.values) < 2:
        return False
    sample = column.sample[::4]
    if np.mean([bool(_ADDRESS.fullmatch(text)) for text in sample]) > 0.8:
        return False
    if column.profile.role is Role.CATEGORY:
        return sum(bool(re.search(r"^\S*\d\S*$", text)) for text in sample) < len(sample) / 2
    is_name = [not _NO_NAME.fullmatch(text) and len(text) <= 2 * LONG_TEXT for text in sample]
    return bool(np.mean(is_name) >= 0.3)


def _are_plainly_distinct(column: ProfiledColumn) -> bool:
    """Whether the column has just a few labels, too unlike each other to be worth comparing.

    This is a short cut: they share no initial, no standard meaning and no near spelling.
    """
    if len(column.values) > FEW_NAMES:
        return False
    texts = [text.lower() for text in column.texts.filter(~column.is_missing)]
    initials = [letter for text in texts for letter in {word[0] for word in TOKEN.findall(text)}]
    is_near = any(OSA.distance(*pair) < len(pair[0]) / 3 for pair in combinations(texts, 2))
    meanings = standard_names([bare(text) for text in texts], [1] * len(texts))
    listed = list(filter(None, meanings))
    return len(set(initials)) == len(initials) and len(set(listed)) == len(listed) and not is_near


def _suspects(table: ProfiledTable, at: int) -> Iterator[Suspect]:
    column, pool = table.columns[at], table.cached(find_pools)[at]
    name = column.profile.name
    if len(column.values) > MOST_NAMES:
        table.notes.append(
            f"{shown(name)} has over {MOST_NAMES:,} names, so they were not compared"
        )
        return
    if _are_plainly_distinct(column):
        return
    forms = table.cached_for(pool, name_forms, lambda: name_forms(pooled_counts(table, pool)))
    if len(forms) < 2:
        return
    all_codes = _codes_of(column, forms["text"])
    links = _links(table, at, forms, all_codes)
    if links.is_empty() or (links := _within_limits(table, name, links)).is_empty():
        return
    ends = links["place"].to_numpy(), links["other"].to_numpy()
    codes, other_codes = (all_codes[places] for places in ends)
    measured = links.drop("place", "other").with_columns(
        **measure_dependents(table, at, codes, other_codes),
        **_describe(column, forms),
    )
    is_apart = are_side_by_side(table, at, codes, other_codes)
    is_apart |= name_other_individuals(table, at, codes, other_codes)
    is_respaced = links["way"].to_numpy() == WAYS.index("letters")
    is_apart |= are_chance_neighbours(table, at, codes, other_codes) & ~is_respaced
    for rival in opposed_columns(table, at):
        rival_codes = _codes_of(table.columns[rival], forms["text"])
        for here, there in (ends, ends[::-1]):
            is_apart |= share_a_row(table, (at, rival), all_codes[here], rival_codes[there])
    texts, words = forms["text"].to_list(), forms["words"].to_list()
    pairs = [
        (Name(texts[one], words[one]), Name(texts[other], words[other]))
        for one, other in links["place", "other"].rows()
    ]
    measurer = TextMeasurer(column.words, words, pairs)
    pattern = Pattern(
        "name", "", (name,), scope="cluster"
    )  # It is worded once the links are weighed.
    own_rows = column.counts[codes].tolist()
    ways, numbers = measured["way"].to_list(), measured.drop("way").cast(pl.Float64)
    lines = (dict(zip(numbers.columns, line, strict=True)) for line in numbers.to_numpy().tolist())
    for link, ((one, other), line) in enumerate(zip(pairs, lines, strict=True)):
        way = WAYS[ways[link]]
        about_texts = not is_apart[link] and measurer.measure(way, one, other)
        if about_texts and not (way == "part" and _is_subtype(own_rows[link], about_texts)):
            measurements = {**line, **about_texts, **_WAY_FLAGS[way]}
            yield Suspect(int(codes[link]), pattern, other.text, "replace", None, measurements)


def _codes_of(column: ProfiledColumn, texts: pl.Series) -> Ints:
    """The code of each text in the column, or -1 if only other columns of its pool hold it."""
    known = pl.DataFrame({"text": column.texts}).with_row_index("code").unique("text", keep="first")
    found = texts.to_frame("text").join(known, "text", "left", maintain_order="left")
    return found["code"].cast(pl.Int64).fill_null(-1).to_numpy()


def _is_subtype(rows: int, about_texts: dict[str, float]) -> bool:
    """Whether a name with extra words is a subtype of the other, as Theft by deception is of Theft.

    It must have several rows, and the extra words must carry meaning.
    """
    is_telling = about_texts["shortest_difference"] > 1 and not about_texts["designator_share"]
    return is_telling and not about_texts["adds_acronym"] and rows > SUBTYPE_ROWS


def _links(table: ProfiledTable, at: int, forms: pl.DataFrame, codes: Ints) -> pl.DataFrame:
    """Find the pairs of names that may mean one thing, with features about their counts.

    `place` is the rarer name's index in `forms`, and `other` the commoner one's. `way` is an index
    into `WAYS`. The rarer name is one that this column holds.
    """
    meanings = meanings_of(forms)
    found = list(exact_links(forms, meanings))
    if (items := identifiers(table, at)) is not None:
        found.append(("identifier", identifier_links(forms, np.where(codes < 0, -1, items[codes]))))
    # Among codes of one length, or in a key, similar values are different things.
    lengths = Counter(map(len, table.columns[at].sample))
    is_code = len(forms) > 50 and max(lengths.values()) > 0.9 * lengths.total()
    if table.profiles[at].role is not Role.KEY and not is_code:
        pool = table.cached(find_pools)[at]
        found += table.cached_for(pool, loose_links, lambda: list(loose_links(forms)))
    ends = np.concatenate([pair for _, pair in found], axis=1)
    if not ends.size:
        return pl.DataFrame()
    way_numbers = np.concatenate([np.full(len(pair[0]), WAYS.index(way)) for way, pair in found])
    links = pl.DataFrame({"place": ends.max(axis=0), "other": ends.min(axis=0), "way": way_numbers})
    links = links.unique(["place", "other"], keep="first", maintain_order=True)
    is_same = forms["signature"].gather(links["place"]) == forms["signature"].gather(links["other"])
    # Niger and Nigeria are both on the list of countries.
    is_other = meanings.gather(links["place"]) != meanings.gather(links["other"])
    links = links.filter(is_same & ~is_other.fill_null(False))
    places, others, rows = (
        links["place"].to_numpy(),
        links["other"].to_numpy(),
        forms["rows"].to_numpy(),
    )
    ways = links["way"].to_numpy().astype(np.int64)
    degrees = np.bincount(np.append(places, others) * len(WAYS) + np.tile(ways, 2))
    return links.with_columns(
        rows=np.log(rows[places]),
        other_rows=np.log(rows[others]),
        rarity=np.log(rows[others] / rows[places]),
        links=degrees[places * len(WAYS) + ways],
        other_links=degrees[others * len(WAYS) + ways],
        way_share=pl.len().over("way") / len(forms),
        # A column in which some names plainly vary has other variants too.
        exact_share=pl.lit((np.sum(ways < EXACT_WAYS) - (ways < EXACT_WAYS)) / len(forms)),
    ).filter(codes[places] >= 0)


def _within_limits(table: ProfiledTable, name: str, links: pl.DataFrame) -> pl.DataFrame:
    """Keep as many links as the limits allow: surest way first, then to much commoner names."""
    # Where many names are spelt alike, a near one is evidence only if it is far commoner.
    is_crowded = (pl.min_horizontal("links", "other_links") > 2) & (pl.col("rarity") < np.log(10))
    links = links.filter((pl.col("way") != WAYS.index("spelling")) | ~is_crowded)
    links = links.sort("way", -pl.col("rarity"), "place", "other")
    links = links.filter(pl.int_range(pl.len()).over("place") < MOST_LINKS_A_NAME)
    is_loose = pl.col("way") >= EXACT_WAYS
    is_within = (is_loose.cum_sum() <= MOST_LINKS) & (
        (pl.col("rows").exp() * is_loose).cum_sum() <= MOST_CELLS
    )
    kept = links.filter(is_within)
    if len(kept) < len(links):
        counts = f"{len(kept):,} of {len(links):,}"
        table.notes.append(f"only {counts} pairs of like names in {shown(name)} were weighed")
    return kept


def _describe(column: ProfiledColumn, forms: pl.DataFrame) -> dict[str, float]:
    rows = forms["rows"].to_numpy()
    return {
        "names": float(np.log(len(rows))),
        "lone_share": float(np.mean(rows == 1)),
        "is_key": float(column.profile.role is Role.KEY),
        "mean_words": float(forms["words"].list.len().to_numpy().mean()),
    }
