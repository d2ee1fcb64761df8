"""What is worth a look but has no plain fix: stray text and other formats."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from lowlift.arrays import Ints
from lowlift.detectors.suspects import Suspect, by_column, one_pattern
from lowlift.domains.column import ProfiledColumn
from lowlift.phrases import shown
from lowlift.scoring.verdicts import Verdict
from lowlift.text.searching import contains
from lowlift.text.shapes import mask_of, outline_of, outline_pattern

USUAL_SHAPE_SHARE = 0.9
LONGEST_SHAPED = 80
SECOND_FORMAT, MOST_OUTLINED = 10, 1000  # different values
_THOUSANDS = r"\d+(?:,\d{2,3})*"  # 1,200 ft has the outline of 900 ft.


@by_column
def find_oddities(column: ProfiledColumn) -> Iterator[Suspect]:
    if column.profile.domain.is_self_checking:
        return
    is_quantity = column.profile.is_quantity
    found = _among_quantities(column) if is_quantity else {"format": _other_outlines(column)}
    found = {kind: codes[~column.is_placeholder[codes]] for kind, codes in found.items()}
    if not any(map(len, found.values())):
        return
    usual_counts = column.known_counts * ~column.is_placeholder
    usual_counts[np.concatenate(list(found.values()))] = 0
    usual = shown(str(column.texts.filter(usual_counts == usual_counts.max()).min()))
    faults = {
        "text": f"text among values such as {usual}",
        "format": f"another format than {usual}",
    }
    for kind, codes in found.items():
        suspects = dict.fromkeys(codes.tolist())
        yield from one_pattern(
            column, kind, faults[kind], suspects, verdict=_verdict(column, codes)
        )


def _verdict(column: ProfiledColumn, codes: Ints) -> Verdict:
    """Many odd values of one outline are a second format, which is often as valid as the first."""
    outlines = Counter[str]()
    for mask, values in Counter(
        map(mask_of, column.texts[codes[:MOST_OUTLINED]].to_list())
    ).items():
        outlines[outline_of(mask)] += values
    return Verdict.POSSIBLE if max(outlines.values(), default=0) >= SECOND_FORMAT else Verdict.ODD


def _among_quantities(column: ProfiledColumn) -> dict[str, Ints]:
    unread = np.flatnonzero(np.isnan(column.parsed) & ~column.is_missing)
    has_digit = contains(column.values[unread], r"\d").to_numpy()
    return {"text": unread[~has_digit], "format": unread[has_digit]}


def _other_outlines(column: ProfiledColumn) -> Ints:
    """Return the codes of rare values that lack the outline of nearly all the others.

    The outline must have digits, as the `(9) 9-9` of phone numbers does.
    """
    counts = column.known_counts
    if len(counts) < 10 or (outline := _usual_outline(column.sample)) is None:
        return np.empty(0, np.int64)
    is_rare = (counts > 0) & (counts <= 10 + counts.sum() / 1000)
    pattern = f"^{outline_pattern(outline, digits=_THOUSANDS)}$"
    return np.flatnonzero(~contains(column.texts, pattern).to_numpy() & is_rare)


def _usual_outline(sample: list[str]) -> str | None:
    """The outline of nearly all the texts. For most columns, the first few show that none is."""
    needed, left = USUAL_SHAPE_SHARE * len(sample), len(sample)
    outlines, most = Counter[str](), 0
    for mask, rows in Counter(map(mask_of, sample)).items():
        left -= rows
        if len(mask) <= LONGEST_SHAPED and re.search(r"\d", mask):
            outline = outline_of(re.sub(_THOUSANDS, "9", mask))
            outlines[outline] += rows
            if (most := max(most, outlines[outline])) >= needed:
                return outline
        if most + left < needed:
            break
    return None
