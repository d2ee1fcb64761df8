"""Typos: rare values a few edits from a commoner value in their column, called their *anchor*.

The anchor of `Prvate` is `Private`.
"""

from collections.abc import Iterator

import numpy as np

from lowlift.arrays import Flags, Floats, Ints
from lowlift.detectors.suspects import Suspect, by_column, variant_pattern
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.domains.validity import Validity, differ_in_amount
from lowlift.evidence.arithmetic import threshold_for
from lowlift.scoring.features import declare
from lowlift.table.sampling import rank_in_run
from lowlift.text.batches import Texts, each
from lowlift.text.edits import nearby
from lowlift.text.rewritings import Rewriting
from lowlift.text.searching import contains

LEAST_RATIO = 3
MOST_COMPARISONS = 5_000_000
MOST_ANCHORS = 2
LEAST_ANCHOR_SHARE = 0.005
EDIT_CHANCE = 0.01
MOST_SHARE, ALWAYS_ALLOWED = 0.05, 5000  # suspect cells of one column, as a share of the rows
MOST_SUSPECTS = 5000
# With a larger share of rows that hold a unique value, a name column is open-ended.
OPEN_ENDED_SHARE = 0.08
TYPO_FEATURES = declare("""
    anchor_share anchor_typos column_typos column_typo_share column_neighbour_share
    rare_without_anchor
""")


@by_column
def find_typos(column: ProfiledColumn) -> Iterator[Suspect]:
    counts, role = column.known_counts, column.spelling_role
    if role not in (Role.CATEGORY, Role.NAME) or not column.can_differ_in(Rewriting.TYPO):
        return
    rare = np.flatnonzero((counts > 0) & (counts * LEAST_RATIO <= counts.max()))
    if not column.is_text:  # One number is no misspelling of another.
        rare = rare[contains(column.texts[rare], r"\p{L}").to_numpy()]
    if not len(rare):
        return
    codes, anchors, shares = _likeliest_anchors(column, rare)
    if not len(codes):
        return
    if column.is_text:  # Nor is one amount.
        kept = ~_are_other_amounts(column, codes, anchors)
        codes, anchors, shares = codes[kept], anchors[kept], shares[kept]
    validity = Validity.of(column)
    is_garbled = each(
        lambda text, meant: validity.is_garbled(text, meant, True),
        np.bool_,
        *_texts(column, codes, anchors),
    )
    # True values have neighbours too. Typos are likelier where most rare values look garbled.
    suspects = np.unique(codes)
    typos = len(np.unique(codes[is_garbled]))
    siblings = np.bincount(anchors, is_garbled)[anchors] - is_garbled
    unanchored = _about_as_rare(counts[rare[~np.isin(rare, suspects)]], counts[codes])
    for at in np.flatnonzero(is_garbled | (not _is_open_ended(column))).tolist():
        code, anchor = int(codes[at]), int(anchors[at])
        measurements = {
            "anchor_share": shares[at],
            "anchor_typos": np.log1p(siblings[at]),
            "column_typos": np.log1p(typos - is_garbled[at]),
            "column_typo_share": typos / len(rare),
            "column_neighbour_share": len(suspects) / len(rare),
            "rare_without_anchor": np.log1p(unanchored[at]),
        }
        pattern = variant_pattern(column, code, Rewriting.TYPO, anchor)
        yield Suspect(code, pattern, column.texts[anchor], measurements=measurements)


def _likeliest_anchors(column: ProfiledColumn, rare: Ints) -> tuple[Ints, Ints, Floats]:
    """Return pairs of a rare value and an anchor, and its posterior among the near anchors."""
    counts = column.known_counts
    codes, anchors, distances = _near_anchors(column, rare)
    weights = counts[anchors] * EDIT_CHANCE**distances
    shares = weights / np.bincount(codes, weights)[codes]
    order = np.lexsort([anchors, -weights, codes])
    kept = order[rank_in_run(codes[order]) < MOST_ANCHORS]
    kept = kept[shares[kept] > LEAST_ANCHOR_SHARE]
    if _is_open_ended(column):  # Among so many short names, most are two edits from another.
        lengths = each(len, np.int64, *_texts(column, anchors[kept]))
        kept = kept[distances[kept] <= 1 + lengths // 12]
    rows = counts[codes[kept]]
    strengths = weights[kept] / rows
    most_rows = ALWAYS_ALLOWED + int(MOST_SHARE * column.known_rows)
    least = max(threshold_for(strengths, most_rows, rows), threshold_for(strengths, MOST_SUSPECTS))
    kept = kept[strengths > least]
    return codes[kept], anchors[kept], shares[kept]


def _is_open_ended(column: ProfiledColumn) -> bool:
    lone_rows = np.sum(column.known_counts == 1)
    return column.spelling_role is Role.NAME and lone_rows > OPEN_ENDED_SHARE * column.known_rows


def _about_as_rare(others: Ints, counts: Ints) -> Ints:
    """For each count, how many of the others are within a factor of 4."""
    ordered = np.sort(others)
    return np.searchsorted(ordered, 4 * counts, side="right") - np.searchsorted(ordered, counts / 4)


def _near_anchors(column: ProfiledColumn, rare: Ints) -> tuple[Ints, Ints, Ints]:
    """Return the codes of rare values, of the anchors near them, and their edit distances.

    If there would be too many comparisons, only the commonest values are tried as anchors.
    """
    counts = column.known_counts
    common = np.flatnonzero(counts >= LEAST_RATIO)
    # Any edit of one character makes another symbol.
    common = common[column.texts[common].str.len_chars().to_numpy() > 1]
    common = common[np.argsort(-counts[common], kind="stable")][: MOST_COMPARISONS // len(rare)]
    texts = column.texts_at(rare) if len(common) else []
    first, second, distances = nearby(texts, column.texts_at(common))
    codes, anchors = rare[first], common[second]
    ratios = counts[anchors] / counts[codes]
    # A typo that repeats is no anchor for other typos.
    is_usable = (ratios >= LEAST_RATIO) & ~np.isin(
        anchors, codes[(ratios >= 50) & (distances == 1)]
    )
    return codes[is_usable], anchors[is_usable], distances[is_usable]


def _are_other_amounts(column: ProfiledColumn, codes: Ints, anchors: Ints) -> Flags:
    differ = each(differ_in_amount, np.bool_, *_texts(column, codes, anchors))
    if column.profile.is_quantity:
        differ |= abs(column.parsed[codes] - column.parsed[anchors]) > 0
    return differ


def _texts(column: ProfiledColumn, *codes: Ints) -> list[Texts]:
    return [np.array(column.texts_at(some), object) for some in codes]
