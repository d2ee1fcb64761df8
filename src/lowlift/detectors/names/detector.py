"""Proposing *links* from each name to commoner names that may mean the same thing."""

import re
from collections import Counter
from itertools import combinations

import numpy as np
from rapidfuzz.distance import OSA

from lowlift.arrays import Flags, Ints
from lowlift.detectors.candidates import Candidates
from lowlift.detectors.names.distinctions import are_two_things
from lowlift.detectors.names.forms import Forms, name_forms
from lowlift.detectors.names.links import (
    WAYS,
    exact_links,
    identifier_links,
    loose_links,
    meanings_of,
)
from lowlift.detectors.names.pairs import NamePairs
from lowlift.detectors.names.rows import (
    are_chance_neighbours,
    are_side_by_side,
    identifiers,
    measure_dependents,
    name_other_individuals,
    opposed_columns,
    share_a_row,
)
from lowlift.detectors.names.texts import Measured, are_other_words, measure_wording
from lowlift.detectors.suspects import cells_holding
from lowlift.domains.cells import LONG_TEXT
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.domains.standards.synonyms import bare, standard_names
from lowlift.evidence.pools import find_pools
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.patterns import Pattern
from lowlift.phrases import shown
from lowlift.scoring.features import declare
from lowlift.table.pairs import pair_keys
from lowlift.table.sampling import rank_in_run
from lowlift.text.batches import Texts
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
_ADDRESS = re.compile(r"\S+\.[a-z]{2,}(/\S*)?", re.IGNORECASE)  # of a host, a page or a file
_NO_NAME = re.compile(r"\S*[\d@_]\S*|\w+://.*|[\W\d]*\w{0,3}")


def find_other_names(table: ProfiledTable) -> Candidates:
    columns = [at for at, column in enumerate(table.columns) if _holds_names(column)]
    table.resources.report("Comparing names")
    columns = [at for at in columns if _is_worth_comparing(table, at)]
    if not columns:
        return Candidates.none()
    pools = table.cached(find_pools)
    forms = name_forms({pools[at][0]: [table.columns[one] for one in pools[at]] for at in columns})
    return Candidates.concatenate(
        _candidates(table, at, Forms.of(forms[pools[at][0]]))
        for at in columns
        if pools[at][0] in forms
    )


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


def _is_worth_comparing(table: ProfiledTable, at: int) -> bool:
    column = table.columns[at]
    if len(column.values) > MOST_NAMES:
        name = shown(column.profile.name)
        table.notes.append(f"{name} has over {MOST_NAMES:,} names, so they were not compared")
        return False
    return not _are_plainly_distinct(column)


def _candidates(table: ProfiledTable, at: int, forms: Forms) -> Candidates:
    column = table.columns[at]
    if forms.size < 2:
        return Candidates.none()
    codes = _codes_of(column, forms.text)
    links = _links(table, at, forms, codes)
    if not links:
        return Candidates.none()
    kept = _within_limits(table, column.profile.name, links)
    if not len(kept):
        return Candidates.none()
    links = _chosen(links, kept)
    ways, places, others = links.pop("way"), links.pop("place"), links.pop("other")
    pairs = NamePairs.of(forms, ways, places, others)
    uses = Counter(forms.all_words())
    measured = (
        links
        | {f"by_{way}": pairs.are_by(way) for way in WAYS}
        | {name: np.full(len(ways), value) for name, value in _describe(column, forms).items()}
        | measure_dependents(table, at, codes[places], codes[others])
        | measure_wording(pairs, column.words, uses)
    )
    is_apart = (
        are_two_things(pairs)
        | are_other_words(pairs, column.words, measured)
        | _are_subtypes(column.counts[codes[places]], measured)
        | _are_apart_in_rows(table, at, forms, codes, places, others)
    )
    is_chance = are_chance_neighbours(table, at, codes[places], codes[others])
    kept = np.flatnonzero(~is_apart & ~(is_chance & ~pairs.are_by("letters")))
    # The pattern is worded, and the other cells are found, once the links are weighed.
    pattern = Pattern("name", "", (column.profile.name,), scope="cluster")
    return cells_holding(
        table,
        at,
        codes[places[kept]],
        [pattern] * len(kept),
        pairs.other.forms.text[kept].tolist(),
        first_only=True,
        effect="replace",
        **{name: values[kept].astype(np.float64) for name, values in measured.items()},
    )


def _chosen(links: Measured, chosen: Ints | Flags) -> Measured:
    return {name: values[chosen] for name, values in links.items()}


def _are_apart_in_rows(
    table: ProfiledTable, at: int, forms: Forms, codes: Ints, places: Ints, others: Ints
) -> Flags:
    is_apart = are_side_by_side(table, at, codes[places], codes[others])
    is_apart |= name_other_individuals(table, at, codes[places], codes[others])
    for rival in opposed_columns(table, at):
        rival_codes = _codes_of(table.columns[rival], forms.text)
        for here, there in ((places, others), (others, places)):
            is_apart |= share_a_row(table, (at, rival), codes[here], rival_codes[there])
    return is_apart


def _codes_of(column: ProfiledColumn, texts: Texts) -> Ints:
    """The first code of each text, or -1 if only other columns of the pool hold it."""
    held = column.texts.to_list()
    codes = dict(zip(reversed(held), reversed(range(len(held))), strict=True))
    return np.array([codes.get(text, -1) for text in texts], np.int64)


def _are_subtypes(rows: Ints, measured: Measured) -> Flags:
    """Whether a name with extra words is a subtype of the other, as Theft by deception is of Theft.

    It must have several rows, and the extra words must carry meaning.
    """
    is_telling = (measured["shortest_difference"] > 1) & (measured["designator_share"] == 0)
    return measured["by_part"] & is_telling & ~measured["adds_acronym"] & (rows > SUBTYPE_ROWS)


def _links(table: ProfiledTable, at: int, forms: Forms, codes: Ints) -> Measured:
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
    is_code = forms.size > 50 and max(lengths.values()) > 0.9 * lengths.total()
    if table.profiles[at].role is not Role.KEY and not is_code:
        pool = table.cached(find_pools)[at]
        found += table.cached_for(pool, loose_links, lambda: list(loose_links(forms)))
    ends = np.concatenate([pair for _, pair in found], axis=1)
    if not ends.size:
        return {}
    ways = np.concatenate([np.full(len(pair[0]), WAYS.index(way)) for way, pair in found])
    places, others = ends.max(axis=0), ends.min(axis=0)
    surest = np.unique(pair_keys(places, others), return_index=True)[1]
    # Niger and Nigeria are both on the list of countries.
    are_listed = (meanings[places] >= 0) & (meanings[others] >= 0)
    is_other = are_listed & (meanings[places] != meanings[others])
    is_other |= forms.signature[places] != forms.signature[others]
    kept = surest[~is_other[surest]]
    ways, places, others, rows = ways[kept], places[kept], others[kept], forms.rows
    degrees = np.bincount(np.append(places, others) * len(WAYS) + np.tile(ways, 2))
    links = {
        "way": ways,
        "place": places,
        "other": others,
        "rows": np.log(rows[places]),
        "other_rows": np.log(rows[others]),
        "rarity": np.log(rows[others] / rows[places]),
        "links": degrees[places * len(WAYS) + ways],
        "other_links": degrees[others * len(WAYS) + ways],
        "way_share": np.bincount(ways)[ways] / forms.size,
        # A column in which some names plainly vary has other variants too.
        "exact_share": (np.sum(ways < EXACT_WAYS) - (ways < EXACT_WAYS)) / forms.size,
    }
    return _chosen(links, codes[places] >= 0)


def _within_limits(table: ProfiledTable, name: str, links: Measured) -> Ints:
    """Choose as many links as the limits allow: surest way first, then to much commoner names."""
    ways, places, rarity = links["way"], links["place"], links["rarity"]
    # Where many names are spelt alike, a near one is evidence only if it is far commoner.
    is_crowded = (np.minimum(links["links"], links["other_links"]) > 2) & (rarity < np.log(10))
    order = np.lexsort([links["other"], places, -rarity, ways])
    order = order[((ways != WAYS.index("spelling")) | ~is_crowded)[order]]
    by_name = np.argsort(places[order], kind="stable")
    order = order[np.sort(by_name[rank_in_run(places[order[by_name]]) < MOST_LINKS_A_NAME])]
    is_loose = ways[order] >= EXACT_WAYS
    cells = np.exp(links["rows"][order]) * is_loose
    kept = order[(is_loose.cumsum() <= MOST_LINKS) & (cells.cumsum() <= MOST_CELLS)]
    if len(kept) < len(order):
        counts = f"{len(kept):,} of {len(order):,}"
        table.notes.append(f"only {counts} pairs of like names in {shown(name)} were weighed")
    return kept


def _describe(column: ProfiledColumn, forms: Forms) -> dict[str, float]:
    rows = forms.rows
    return {
        "names": float(np.log(len(rows))),
        "lone_share": float(np.mean(rows == 1)),
        "is_key": float(column.profile.role is Role.KEY),
        "mean_words": float(forms.words.mean()),
    }
