"""Codes that a spreadsheet took for numbers, and wrote with an exponent: 1E5 as 1.00E+05."""

from decimal import Decimal

import numpy as np

from lowlift.detectors.suspects import Suspect, by_column, for_review, one_pattern
from lowlift.domains.column import ProfiledColumn
from lowlift.scoring.verdicts import Verdict
from lowlift.text.searching import contains
from lowlift.text.shapes import mask_of

MOST_SHARE = 0.2  # of the distinct values. With more, exponents are the column's own notation.
MOST_DIGITS = 6  # before the E of a short code
_AS_SHOWN = r"^[1-9](?:[.,][0-9]+)?E\+[0-9]{2,3}$"
_AS_TYPED = r"^[1-9](?:[.,][0-9]+)?E\+?[0-9]{1,3}$"


@by_column
def find_exponents(column: ProfiledColumn) -> list[Suspect]:
    # Among codes with letters, 1E5 is as good as 1F5.
    is_exponent = contains(column.texts, _AS_SHOWN if column.is_text else _AS_TYPED).to_numpy()
    if not 0 < is_exponent.sum() <= max(MOST_SHARE * len(is_exponent), 1):
        return []
    if column.profile.domain.is_quantity:
        return []
    masks = set(map(mask_of, column.sample))
    texts = column.texts_by_code(np.flatnonzero(is_exponent))
    codes = {code: _only_code(text, masks) for code, text in texts.items()}
    fault = "a code that a spreadsheet seems to have made a number"
    return for_review(one_pattern(column, "format", fault, codes, "replace", Verdict.LIKELY))


def _only_code(text: str, masks: set[str]) -> str | None:
    """The code with an E that is this number, if just one has a mask of the column's."""
    _, digits, power = Decimal(text.replace(",", ".")).normalize().as_tuple()
    start, power = "".join(map(str, digits)), int(power)
    codes = {
        f"{start}{'0' * zeros}E{power - zeros:0{width}}"
        for zeros in range(min(power, MOST_DIGITS) + 1)
        for width in (1, 2)
    }
    fitting = [code for code in codes if mask_of(code) in masks and code != text]
    return fitting[0] if len(fitting) == 1 else None
