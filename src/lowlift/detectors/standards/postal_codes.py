"""Postal codes that lack their country's format."""

import numpy as np

from lowlift.detectors.suspects import Suspect, by_column, one_pattern
from lowlift.domains import PostalCodes, PostalDigits
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.standards.postal_codes import FORMATS, have_format
from lowlift.scoring.verdicts import Verdict

ONE_COUNTRY_SHARE = 0.9
FOREIGN_SHARE = 0.01  # With more in other formats, the column is not of one country.


@by_column
def find_malformed_postal_codes(column: ProfiledColumn) -> list[Suspect]:
    """In a column of one country's codes, find those of another form."""
    if not isinstance(column.profile.domain, PostalCodes | PostalDigits):
        return []
    fits = [have_format(column.texts, one).to_numpy() for one in FORMATS]
    is_usual = max(fits, key=lambda fit: column.known_counts[fit].sum())
    if column.known_counts[is_usual].sum() < ONE_COUNTRY_SHARE * column.known_rows:
        return []
    is_odd = ~is_usual & ~column.is_missing
    is_foreign = is_odd & np.any(fits, axis=0)
    if column.counts[is_foreign].sum() > FOREIGN_SHARE * column.known_rows:
        is_odd &= ~is_foreign
    odd = dict.fromkeys(np.flatnonzero(is_odd).tolist())
    fault = "postal codes of the wrong form"
    return one_pattern(column, "junk", fault, odd, "replace", Verdict.LIKELY)
