"""Evidence from a column's own values: variants and misspellings of its common ones.

Being near a common value is not enough, since true values have neighbours too. So a suspect is
weighed by the kind of edit, by how many of the column's rare values are near a common one and how
many are not, and by whether its rows look like those of the common value.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.dataset import Dataset
from lowlift.detection.columns import Profile, Role
from lowlift.detection.company import company_odds
from lowlift.detection.edits import nearby, neighbour_risk
from lowlift.detection.evidence import LEAST_LISTED, Evidence, Pattern, chance_from_odds
from lowlift.detection.view import View
from lowlift.phrases import counted, shown

ANCHOR_ROWS = 5
ANCHOR_RATIO = {Role.CATEGORY: 3, Role.NAME: 20}
MOST_COMPARISONS = 5_000_000
OPEN_ENDED_SHARE = 0.08
SPACE_ODDS = 400.0
NUMBER_WITH_UNIT = r"^\d[\d.,]* \p{L}{1,4}\.?$"


class _Suspects(NamedTuple):
    """Values, the common values that they may stand for, and the odds of that."""

    codes: Ints
    anchors: Ints
    log_odds: Floats
    shares: Floats  # of this anchor among all that are near
    is_variant: Flags


def find_spellings(view: View, missing: Flags) -> Evidence:
    dataset, found = view.source, []
    for column, profile in enumerate(view.profiles):
        if profile.role in ANCHOR_RATIO:
            start, stop = dataset.offsets[column : column + 2]
            counts = np.where(missing[start:stop], 0, dataset.counts[column])
            suspects = _suspects(profile, dataset.values[column], counts)
            found.append(
                suspects._replace(codes=suspects.codes + start, anchors=suspects.anchors + start)
            )
    if not sum(len(suspects.codes) for suspects in found):
        return Evidence.concatenate([])
    items, anchors, log_odds, shares, is_variant = (
        np.concatenate(part) for part in zip(*found, strict=True)
    )
    items, anchors = items.astype(np.int32), anchors.astype(np.int32)
    company = company_odds(view, items, anchors, log_odds > 0)
    # A variant's rows often come from one source, so unlike company says little against it.
    company = np.where(is_variant, company.clip(-1.5), company)
    confidence = chance_from_odds(log_odds + company) * shares
    listed = confidence >= LEAST_LISTED
    items, anchors = items[listed], anchors[listed]
    patterns = _patterns(dataset, items, anchors, is_variant[listed])
    return Evidence.of_items(dataset, patterns, items, anchors, confidence[listed])


def _suspects(profile: Profile, values: pl.Series, counts: Ints) -> _Suspects:
    variants = _variants(profile, values, counts)
    if profile.role is Role.NAME and np.sum(counts == 1) > OPEN_ENDED_SHARE * counts.sum():
        # People and pets are named as anyone likes, so only stray spaces are sure.
        is_sure = variants.log_odds >= np.log(SPACE_ODDS)
        return variants._replace(
            log_odds=np.where(is_sure, variants.log_odds, variants.log_odds.clip(max=-0.5))
        )
    if profile.notation is not None:
        return variants
    counts = counts.copy()
    np.add.at(counts, variants.anchors, counts[variants.codes])
    counts[variants.codes] = 0
    typos = _typos(values, counts, ANCHOR_RATIO[profile.role])
    is_kept = ~np.isin(variants.anchors, typos.codes[typos.log_odds > 0])
    return _Suspects(
        *(np.append(one[is_kept], other) for one, other in zip(variants, typos, strict=True))
    )


def _variants(profile: Profile, values: pl.Series, counts: Ints) -> _Suspects:
    """Values that differ from a more common one only in letter case or spaces."""
    spaced = pl.col("text").str.strip_chars().str.replace_all(r"\s{2,}|[^\S ]", " ")
    frame = (
        pl.DataFrame({"text": values, "count": counts}).with_row_index("code").filter(counts > 0)
    )
    frame = frame.with_columns(spaced=spaced, folded=spaced.str.to_lowercase())
    is_untidy = pl.col("text") != pl.col("spaced")
    is_padded = frame.filter(is_untidy)["count"].sum() > counts.sum() / 2
    if is_padded:  # Then spaces are the column's way, and only letter case can vary.
        frame, is_untidy = (
            frame.with_columns(spaced="text", folded=pl.col("text").str.to_lowercase()),
            pl.col("text") == "",
        )
    frame = frame.filter(pl.col("folded").is_duplicated())
    frame = frame.sort(is_untidy, -pl.col("count"), "code").with_columns(
        pl.col("code", "spaced", "count").first().over("folded").name.prefix("anchor_")
    )
    frame = frame.filter(pl.col("code") != pl.col("anchor_code"))
    ratio = (frame["anchor_count"] / frame["count"]).to_numpy()
    # Case can carry meaning in short codes, and people spell their own names as they like.
    is_free = (frame["folded"].str.len_chars() > 2).to_numpy() & (profile.role is Role.CATEGORY)
    case_odds = np.where(is_free, 20 * ratio, ratio / 4)
    is_measure = frame["folded"].str.contains(NUMBER_WITH_UNIT).to_numpy()  # mW is not MW
    case_odds = np.where(is_measure, case_odds.clip(max=0.5), case_odds)
    odds = np.where(
        (frame["spaced"] == frame["anchor_spaced"]).to_numpy(),
        SPACE_ODDS,
        case_odds.clip(max=SPACE_ODDS / 2),
    )
    codes, anchors = (frame[name].to_numpy().astype(np.int64) for name in ("code", "anchor_code"))
    return _Suspects(
        codes, anchors, np.log(odds), np.ones(len(codes)), np.ones(len(codes), np.bool_)
    )


def _typos(values: pl.Series, counts: Ints, ratio: int) -> _Suspects:
    rare = np.flatnonzero((counts > 0) & (counts * ratio <= counts.max()))
    common = np.flatnonzero(counts >= max(ANCHOR_ROWS, ratio))
    common = common[
        np.argsort(-counts[common], kind="stable")[: MOST_COMPARISONS // (len(rare) + 1)]
    ]
    first, second, distances = nearby(
        values.gather(rare).to_list(), values.gather(common).to_list()
    )
    codes, anchors = rare[first], common[second]
    is_rarer = counts[codes] * ratio <= counts[anchors]
    # A typo that repeats is no anchor for other typos.
    is_usable = is_rarer & ~(
        np.isin(anchors, codes[is_rarer & (counts[codes] * 50 <= counts[anchors])])
    )
    weights = (counts[anchors] * 0.01**distances)[is_usable]
    codes, anchors = codes[is_usable], anchors[is_usable]
    order = np.lexsort([-weights, codes])
    best = order[np.unique(codes[order], return_index=True)[1]]
    shares = weights[best] / np.bincount(codes, weights)[codes[best]]
    codes, anchors = codes[best], anchors[best]
    risks = np.array(list(map(neighbour_risk, values.gather(codes), values.gather(anchors))))
    # Random typos seldom repeat, unless the value has many. One that does stands on its own.
    siblings = np.bincount(anchors, minlength=len(counts))[anchors]
    is_scattered = counts[codes] <= np.maximum(siblings, 1 + siblings / 2)
    typos = np.where(is_scattered, max(int(np.sum(is_scattered & (risks < 1))), 1), 1)
    rarity = (counts[anchors] / counts[codes] / 20).clip(max=1) ** np.where(is_scattered, 1, 2)
    true_rare_values = _as_rare(counts, rare, codes)
    log_odds = np.log(typos * rarity / (risks * (1 + true_rare_values)))
    return _Suspects(
        codes,
        anchors,
        np.where(risks < 1, log_odds, log_odds.clip(max=0)),
        shares,
        np.zeros(len(codes), np.bool_),
    )


def _as_rare(counts: Ints, rare: Ints, suspects: Ints) -> Ints:
    """For each suspect, how many values are about as rare and near no common value."""
    others = np.sort(counts[np.setdiff1d(rare, suspects)])
    own = counts[suspects]
    return np.searchsorted(others, 4 * own, side="right") - np.searchsorted(others, own / 4)


def _patterns(dataset: Dataset, items: Codes, anchors: Codes, is_variant: Flags) -> list[Pattern]:
    patterns = []
    for item, anchor, named, meant, variant in zip(
        items,
        anchors,
        dataset.named(items[:, None]),
        dataset.texts_of(anchors),
        is_variant,
        strict=True,
    ):
        ((column, value),) = named.items()
        seen, usual = int(dataset.supports[item]), int(dataset.supports[anchor])
        text = (
            f"{shown(column)}={shown(value)} ({counted(seen, 'row')}) looks like a "
            f"{'variant' if variant else 'misspelling'} of {shown(meant)} ({counted(usual, 'row')})"
        )
        patterns.append(Pattern("spelling", text, (column,), named, seen))
    return patterns
