"""What is worth a look but has no plain fix: sentinels, stray text and other formats."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from lowlift.arrays import Ints
from lowlift.detectors.suspects import Suspect, by_column, one_pattern
from lowlift.domains.column import ProfiledColumn
from lowlift.phrases import shown
from lowlift.scoring.verdicts import Verdict

USUAL_SHAPE_SHARE = 0.9
LONGEST_SHAPED = 80


@by_column
def find_oddities(column: ProfiledColumn) -> Iterator[Suspect]:
    is_quantity = column.profile.is_quantity
    found = _among_quantities(column) if is_quantity else {"format": _other_shapes(column)}
    if not any(map(len, found.values())):
        return
    usual_counts = column.known_counts.copy()
    usual_counts[np.concatenate(list(found.values()))] = 0
    usual = shown(str(column.texts.filter(usual_counts == usual_counts.max()).min()))
    faults = {
        "sentinel": "a value that seems to stand for a missing one",
        "text": f"text among values such as {usual}",
        "format": f"another format than {usual}",
    }
    for kind, codes in found.items():
        suspects = dict.fromkeys(codes.tolist())
        yield from one_pattern(column, kind, faults[kind], suspects, verdict=Verdict.ODD)


def _among_quantities(column: ProfiledColumn) -> dict[str, Ints]:
    unread = np.flatnonzero(np.isnan(column.parsed) & ~column.is_missing)
    has_digit = column.values.gather(unread).str.contains(r"\d").to_numpy()
    return {"sentinel": column.sentinels, "text": unread[~has_digit], "format": unread[has_digit]}


def _other_shapes(column: ProfiledColumn) -> Ints:
    """Return the codes of rare values that lack the shape of nearly all the others.

    The shape must have digits, as the `(9) 9-9` of phone numbers does.
    """
    sample, counts = column.sample, column.known_counts
    shaped = Counter(
        text for text in sample if len(text) <= LONGEST_SHAPED and re.search(r"\d", text)
    )
    if len(counts) < 10 or shaped.total() < USUAL_SHAPE_SHARE * len(sample):
        return np.empty(0, np.int64)
    ((shape, count),) = Counter(map(_shape, shaped.elements())).most_common(1)
    if count < USUAL_SHAPE_SHARE * len(sample):
        return np.empty(0, np.int64)
    is_rare = (counts > 0) & (counts <= 10 + counts.sum() / 1000)
    return np.flatnonzero(~column.texts.str.contains(f"^{shape}$").to_numpy() & is_rare)


def _shape(text: str) -> str:
    """A regular expression for all texts with the same runs of digits and letters."""
    runs = re.finditer(r"(\d+(?:,\d{2,3})*)|([^\W\d_]+)|(.)", text, re.DOTALL)
    return "".join(
        r"\d+(,\d{2,3})*" if run[1] else r"\p{L}+" if run[2] else rf"\x{{{ord(run[3]):x}}}"
        for run in runs
    )
