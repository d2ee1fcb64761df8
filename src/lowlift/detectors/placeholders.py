"""Placeholders, such as -1, Unknown and ???. To accept one empties its cell."""

import numpy as np

from lowlift.detectors.suspects import Suspect, by_column, for_review, one_pattern
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.placeholders import WORDS
from lowlift.domains.profiles import Role
from lowlift.scoring.verdicts import Verdict

ANSWER_SHARE = 0.01  # of the rows. An Unknown this common was probably one of the choices.


@by_column
def find_placeholder_cells(column: ProfiledColumn) -> list[Suspect]:
    emptied = dict.fromkeys(np.flatnonzero(column.is_placeholder).tolist(), "")
    if not emptied:
        return []
    fault = "a value that seems to stand for a missing one"
    return for_review(one_pattern(column, "sentinel", fault, emptied, "replace", _verdict(column)))


def _verdict(column: ProfiledColumn) -> Verdict:
    if len(column.sentinels):  # 999 may be a true size.
        return Verdict.ODD
    is_answer = (
        column.profile.role is Role.CATEGORY
        and column.counts[column.is_placeholder].sum() >= ANSWER_SHARE * column.known_rows
        and column.texts.filter(column.is_placeholder).str.contains(WORDS).all()
    )
    return Verdict.POSSIBLE if is_answer else Verdict.LIKELY
