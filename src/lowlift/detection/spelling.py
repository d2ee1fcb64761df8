"""Evidence from a column's own values: variants and misspellings of its common ones."""

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Flags, Ints
from lowlift.columns.profiles import Profile, Role
from lowlift.columns.view import View
from lowlift.detection.candidates import LEAST_LISTED, Evidence, Pattern, Suspects, chance_from_odds
from lowlift.detection.company import company_odds
from lowlift.detection.typos.neighbours import find_typos
from lowlift.detection.variants import find_variants
from lowlift.phrases import counted, shown
from lowlift.table.dataset import Dataset

ANCHOR_RATIOS = {Role.CATEGORY: 3, Role.NAME: 20}
OPEN_ENDED_SHARE = 0.08  # of rows with a value of their own, as in names and free text
VARIANT_COMPANY = -1.5  # A variant's rows often come from one source, so company says little.


def find_spellings(view: View, missing: Flags) -> Evidence:
    dataset, variants, typos = view.source, [], []
    for column, is_missing in enumerate(np.split(missing, dataset.offsets[1:-1])):
        if view.profiles[column].role in ANCHOR_RATIOS:
            counts = dataset.counts[column] * ~is_missing
            found = _suspects(view.profiles[column], dataset.values[column], counts)
            variants.append(found[0].shifted(dataset.offsets[column]))
            typos.append(found[1].shifted(dataset.offsets[column]))
    items, anchors, log_odds, shares = Suspects.concatenate([*variants, *typos])
    is_variant = np.arange(len(items)) < sum(len(one.values) for one in variants)
    company = company_odds(view, items, anchors, log_odds > 0)
    company = np.where(is_variant, company.clip(VARIANT_COMPANY), company)
    confidence = chance_from_odds(log_odds + company) * shares
    listed = confidence >= LEAST_LISTED
    patterns = _patterns(dataset, items[listed], anchors[listed], is_variant[listed])
    return Evidence.of_items(dataset, patterns, items[listed], anchors[listed], confidence[listed])


def _suspects(profile: Profile, values: pl.Series, counts: Ints) -> tuple[Suspects, Suspects]:
    is_category = profile.role is Role.CATEGORY
    is_open_ended = not is_category and bool(np.sum(counts == 1) > OPEN_ENDED_SHARE * counts.sum())
    variants = find_variants(values, counts, is_category, is_open_ended)
    if is_open_ended or profile.notation is not None:
        return variants, Suspects.concatenate([])
    merged = counts.copy()
    np.add.at(merged, variants.anchors, counts[variants.values])
    merged[variants.values] = 0
    typos = find_typos(values, merged, ANCHOR_RATIOS[profile.role])
    return variants.where(~np.isin(variants.anchors, typos.values[typos.log_odds > 0])), typos


def _patterns(dataset: Dataset, items: Codes, anchors: Codes, is_variant: Flags) -> list[Pattern]:
    patterns, meant = [], dataset.texts_of(anchors).to_list()
    for at, named in enumerate(dataset.named(items[:, None])):
        ((column, value),) = named.items()
        seen, usual = int(dataset.supports[items[at]]), int(dataset.supports[anchors[at]])
        kind = "variant" if is_variant[at] else "misspelling"
        text = (
            f"{shown(column)}={shown(value)} ({counted(seen, 'row')}) looks like a {kind} of "
            f"{shown(meant[at])} ({counted(usual, 'row')})"
        )
        patterns.append(Pattern("spelling", text, (column,), named, seen))
    return patterns
