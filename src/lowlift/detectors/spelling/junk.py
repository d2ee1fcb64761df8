"""Junk: values that do not belong among a column's categories, or do not fit its codes' format."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from lowlift.arrays import Ints
from lowlift.detectors.suspects import Suspect, by_column
from lowlift.domains.codes import LONGEST_CODE
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.findings.patterns import Pattern
from lowlift.phrases import shown
from lowlift.scoring.features import declare
from lowlift.text.folding import without_accents
from lowlift.text.searching import contains
from lowlift.text.shapes import mask_of, runs_of, without_widths
from lowlift.text.words import TOKEN

FEWEST_ROWS = 50
RARE_SHARE, ALL_RARE_SHARE = 0.005, 0.1  # of the rows
MOST_FOREIGN = 5000
JUNK_FEATURES = declare("""
    edits foreign_masks has_digits has_letters has_usual_outline is_filler is_key is_scientific
    least_usual_ratio length length_change length_ratio length_spread mask_edits mask_share
    masks outline_share rarest_class_share shared_words suspect_share suspect_values
    usual_length usual_values usual_zipf value_rows zipf
""")
_FILLER = r"^\W*(0\W*){4,}$|^\W*(9\W*){5,}$"


@by_column
def find_junk(column: ProfiledColumn) -> Iterator[Suspect]:
    profile = column.profile
    if column.known_rows < FEWEST_ROWS or profile.is_quantity or profile.domain.is_date:
        return
    if profile.domain.is_self_checking:
        return
    if masks := column.masks:
        yield from _foreign_to_masks(column, masks)
    elif profile.role is Role.CATEGORY:
        yield from _foreign_to_categories(column)


def _foreign_to_masks(column: ProfiledColumn, masks: list[str]) -> Iterator[Suspect]:
    is_foreign = ~column.fits(masks)
    if column.profile.role is not Role.KEY:
        is_foreign |= contains(column.texts, _FILLER).to_numpy()
    codes = np.flatnonzero(is_foreign & ~column.is_missing)
    if not 0 < len(codes) <= MOST_FOREIGN:
        return
    name, texts = column.profile.name, column.texts_by_code(codes)
    example = column.sample[len(column.sample) // 2]
    pattern = Pattern(
        "junk", f"{shown(name)} has codes that are not like {shown(example)}", (name,)
    )
    rows_by_mask: Counter[str] = Counter()
    for code, text in texts.items():
        rows_by_mask[mask_of(text)] += int(column.counts[code])
    runs, forms = set(map(runs_of, masks)), Counter(map(without_widths, masks))
    shared = _measure_suspects(column, codes) | {
        "masks": len(masks),
        "foreign_masks": len(rows_by_mask),
        "usual_length": len(masks[0]),
        "is_key": column.profile.role is Role.KEY,
    }
    by_mask = {
        mask: {
            "mask_share": math.log(rows / column.known_rows),
            "mask_edits": min(OSA.distance(mask[: 2 * LONGEST_CODE], usual) for usual in masks),
            "length_change": min((len(mask) - len(usual) for usual in masks), key=abs),
            "has_usual_outline": runs_of(mask) in runs,
        }
        for mask, rows in rows_by_mask.items()
        # Beside item 27 and item 270, item 2 is only an early one.
        if forms[without_widths(mask)] <= 1 or len(mask) >= min(map(len, masks))
    }
    for code, text in texts.items():
        if of_mask := by_mask.get(mask_of(text)):
            own = _measure(text, column.counts[code]) | {
                "is_filler": bool(re.search(_FILLER, text)),
                "is_scientific": bool(re.fullmatch(r"[\d.,]+[Ee]\+\d+", text)),
            }
            yield Suspect(code, pattern, None, measurements=shared | of_mask | own)


def _foreign_to_categories(column: ProfiledColumn) -> Iterator[Suspect]:
    counts = column.known_counts
    is_rare = (counts > 0) & (counts <= max(RARE_SHARE * column.known_rows, 2))
    if not is_rare.any() or counts[is_rare].sum() > ALL_RARE_SHARE * column.known_rows:
        return
    rare = np.flatnonzero(is_rare)[:MOST_FOREIGN]
    usual = np.flatnonzero((counts > 0) & ~is_rare)
    usual_texts = column.texts_at(usual[np.argsort(-counts[usual], kind="stable")])
    name, texts = column.profile.name, column.texts_by_code(rare)
    examples = ", ".join(map(shown, usual_texts[:3]))
    pattern = Pattern(
        "junk", f"{shown(name)} has rare values that are not like {examples}", (name,)
    )
    shared = _measure_suspects(column, rare)
    lines = _compare(column, list(texts.values()), usual_texts)
    least_usual = counts[usual].min()
    for (code, text), line in zip(texts.items(), lines, strict=True):
        own = _measure(text, counts[code])
        own["least_usual_ratio"] = math.log(least_usual / counts[code])
        yield Suspect(code, pattern, None, measurements=shared | line | own)


def _compare(
    column: ProfiledColumn, texts: list[str], usual: list[str]
) -> Iterator[dict[str, float]]:
    """How each of the rare texts differs from the usual ones."""
    everyone = [*usual, *texts]
    masks = {text: mask_of(without_accents(text)) for text in everyone}
    tokens = {text: set(TOKEN.findall(text.lower())) for text in everyone}
    runs = Counter(map(runs_of, masks.values()))
    classes = Counter(chain.from_iterable(map(set, masks.values())))
    words = Counter(chain.from_iterable(map(tokens.__getitem__, everyone)))
    lengths = np.log(list(map(len, usual)))
    ratios = np.log(list(map(len, texts)))[:, None] - lengths
    nearest = ratios[np.arange(len(texts)), abs(ratios).argmin(axis=1)]
    starts = ([text[:99] for text in some] for some in (texts, usual))
    edits = cdist(*starts, scorer=OSA.normalized_distance, dtype=np.float64).min(axis=1)
    shared = {
        "usual_values": math.log(len(usual)),
        "length_spread": np.ptp(lengths),
        "usual_zipf": min(_zipf(column, text) for text in usual),
    }
    for text, ratio, distance in zip(texts, nearest.tolist(), edits.tolist(), strict=True):
        rarest_class = min(map(classes.__getitem__, masks[text]), default=1)
        yield shared | {
            "outline_share": (runs[runs_of(masks[text])] - 1) / len(everyone),
            "rarest_class_share": (rarest_class - 1) / len(everyone),
            "shared_words": max(map(words.__getitem__, tokens[text]), default=0),
            "length_ratio": ratio,
            "zipf": _zipf(column, text),
            "edits": distance,
        }


def _zipf(column: ProfiledColumn, text: str) -> float:
    """The frequency of the text's rarest word."""
    return min(map(column.words.zipf, re.findall(r"[^\W\d_]+", text)), default=-1)


def _measure_suspects(column: ProfiledColumn, suspects: Ints) -> dict[str, float]:
    return {
        "suspect_values": math.log(len(suspects)),
        "suspect_share": math.log(column.counts[suspects].sum() / column.known_rows),
    }


def _measure(text: str, rows: int) -> dict[str, float]:
    return {
        "value_rows": math.log(rows),
        "length": len(text),
        "has_letters": any(map(str.isalpha, text)),
        "has_digits": any(map(str.isdigit, text)),
    }
