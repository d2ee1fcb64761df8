"""Codes that are punctuated unlike the rest of their column, such as AB12 among AB-12."""

import re
from collections import Counter, defaultdict

import numpy as np

from lowlift.detectors.suspects import Suspect, by_column, one_pattern
from lowlift.domains.codes import LONGEST_CODE
from lowlift.domains.column import ProfiledColumn
from lowlift.steps import Layout
from lowlift.text.rewritings import Rewriting
from lowlift.text.shapes import mask_of, without_widths

USUAL_SHARE = 0.7
FEWEST_ROWS = 10
_PUNCTUATION = " ./()_-"
_NO_PUNCTUATION = str.maketrans("", "", _PUNCTUATION)


@by_column
def find_code_formats(column: ProfiledColumn) -> list[Suspect]:
    profile = column.profile
    is_plain_quantity = profile.domain.is_date or (profile.is_quantity and not column.is_text)
    if is_plain_quantity or not any(map(str.isdigit, "".join(column.sample[::10]))):
        return []
    laid_out = _in_usual_layout(column)
    masks = {(mask_of(column.texts[code]), mask_of(new)) for code, new in laid_out.items()}
    steps = [Layout(profile.name, *pair) for pair in sorted(masks)]
    return one_pattern(
        column,
        "format",
        "codes in another format",
        laid_out,
        steps=steps,
        rewriting=Rewriting.FORMAT,
    )


def _in_usual_layout(column: ProfiledColumn) -> dict[int, str]:
    layouts = _usual_layouts(column.sample)
    if not layouts:
        return {}
    is_odd = ~column.fits(layouts.values()) & ~column.is_missing
    laid_out = {}
    for code, text in column.texts_by_code(np.flatnonzero(is_odd)).items():
        mask = mask_of(text)
        layout = layouts.get(_bare(mask))
        # Spaces that are still around a text are its indentation.
        if layout and text == text.strip() and _is_same_code(mask, layout):
            characters = iter(_bare(text))
            laid_out[code] = "".join(next(characters) if one.isalnum() else one for one in layout)
    return laid_out


def _usual_layouts(sample: list[str]) -> dict[str, str]:
    """Map each common mask without its punctuation, such as AA99, to its usual layout: AA-99."""
    masks = Counter(mask_of(text) for text in sample if len(text) <= LONGEST_CODE)
    by_bare_mask: dict[str, Counter[str]] = defaultdict(Counter)
    for mask, rows in masks.items():
        if "9" in mask and set(mask) <= {*"9Aa", *_PUNCTUATION}:
            by_bare_mask[_bare(mask)][mask] = rows
    layouts = {
        bare: layout
        for bare, own in by_bare_mask.items()
        for layout, rows in own.most_common(1)
        if rows >= max(USUAL_SHARE * own.total(), FEWEST_ROWS)
    }
    # Require one dominant form, since model names such as B-737 and KC-135 follow no one format.
    forms = Counter(without_widths(mask) for mask in masks.elements() if "9" in mask)
    usual = {form for form, rows in forms.items() if rows >= len(sample) / 2}
    # In 192.168.1.11 the parts vary in width, so 192.168.111 reads in two ways.
    varied = Counter(
        mask.count("9")
        for mask in masks
        if without_widths(mask) in usual and without_widths(mask).count("9") > 1
    )
    return {
        bare: layout
        for bare, layout in sorted(layouts.items())
        if without_widths(layout) in usual and varied[layout.count("9")] < 2
    }


def _bare(text: str) -> str:
    return text.translate(_NO_PUNCTUATION)


def _is_same_code(mask: str, layout: str) -> bool:
    """Whether a code with this mask keeps its meaning when rewritten in the layout.

    1-23 is not 12-3, nor is 1.5 the range 1-5.
    """
    bare = _bare(mask)
    if re.search(r"^[-.]|[-.]$", mask) or re.search(r"^[-.]|[-.]$", layout):
        return False
    own = _gaps(mask)
    usual = _gaps(layout)
    if (
        "." in mask + layout
        and max(len(own), len(usual)) == 1
        and re.search(r"9\.9", mask + layout)
    ):
        return False  # It may be a decimal point.
    if bare.isdigit() and len(bare) < (5 if usual else 7):
        return False
    # Between a letter and a digit there is a gap anyway.
    natural = {at for at in range(1, len(bare)) if (bare[at - 1] == "9") != (bare[at] == "9")}
    is_long_number = bare.isdigit() and not usual
    # A code with some of the usual gaps may have a longer part, as K30-44100 has beside K30-4410-0.
    is_alike = (own <= usual or usual <= own) and own ^ usual <= natural
    return not own or is_alike or is_long_number


def _gaps(mask: str) -> set[int]:
    """Return the position of each inner run of punctuation, counted in letters and digits."""
    lengths = [len(run) for run in re.findall("[9Aa]+", mask)]
    return set(np.cumsum(lengths[:-1], dtype=int).tolist())
