"""Codes whose check digit does not fit."""

import numpy as np

from lowlift.detectors.suspects import Suspect, by_column, one_pattern
from lowlift.domains import CheckedCodes, CheckedDigits
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.standards.check_digits import SCHEMES
from lowlift.scoring.verdicts import Verdict


@by_column
def find_wrong_check_digits(column: ProfiledColumn) -> list[Suspect]:
    """There is no suggestion, since any of the digits may be the wrong one."""
    if not isinstance(domain := column.profile.domain, CheckedCodes | CheckedDigits):
        return []
    scheme = SCHEMES[domain.scheme]
    texts = column.texts_by_code(np.flatnonzero(column.known_counts))
    invalid = [code for code, text in texts.items() if not scheme.holds_valid_codes(text)]
    fault = f"values that are no valid {domain.scheme}"
    return one_pattern(column, "junk", fault, dict.fromkeys(invalid), "replace", Verdict.LIKELY)
