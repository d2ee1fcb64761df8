"""Values that are a few keystrokes from another value of their column."""

from functools import partial

import numpy as np
from rapidfuzz.distance import OSA

from lowlift.columns.column import ProfiledColumn
from lowlift.columns.profiles import Role
from lowlift.detection.arithmetic import chance_from_odds
from lowlift.detection.candidates import LEAST_LISTED, Candidates
from lowlift.detection.company import company_odds
from lowlift.detection.profiled import ProfiledTable
from lowlift.detection.typos.neighbours import Neighbours, find_neighbours
from lowlift.detection.typos.spellings import better_spellings, misspelt_words
from lowlift.detection.validity import Validity
from lowlift.detection.values import LIKELY, Suspect, cells_of, variant_pattern

ANCHOR_RATIOS = {Role.CATEGORY: 3, Role.NAME: 20}
NO_WORD_LOG_ODDS = 1.0
OPEN_ENDED_SHARE = 0.08  # of rows with a value of their own, as in names and free text


def find_typos(table: ProfiledTable) -> Candidates:
    by_column = [
        table.cached_for([at], _neighbours, partial(_neighbours, column))
        for at, column in enumerate(table.columns)
    ]
    offsets = table.dataset.offsets
    found = Neighbours.concatenate(map(Neighbours.shifted, by_column, offsets))
    company = company_odds(table, found.values, found.anchors, found.log_odds > 0)
    confidences = chance_from_odds(found.log_odds + company) * found.shares
    garbled = chance_from_odds(found.log_odds + company + NO_WORD_LOG_ODDS) * found.shares
    columns, suspects = table.dataset.columns_of(found.values), []
    for at, column in enumerate(table.columns):
        by_word_list = table.cached_for([at], _by_word_list, partial(_by_word_list, column))
        own = {suspect.code: suspect for suspect in by_word_list}
        validity = Validity(column)
        for one in np.flatnonzero((columns == at) & (garbled >= LEAST_LISTED)):
            code, anchor = (
                int(found.values[one] - offsets[at]),
                int(found.anchors[one] - offsets[at]),
            )
            text, meant = column.texts[code], column.texts[anchor]
            if (
                code in own
                or text.lower() == meant.lower()
                or validity.is_known_misspelling(meant, text)
            ):
                continue
            pattern = variant_pattern(column, code, "misspelling", anchor)
            if validity.is_garbled(text, meant, is_confirmed=False):
                own[code] = Suspect(code, pattern, meant, "respell", garbled[one])
            elif (
                confidences[one] >= LEAST_LISTED
                and OSA.distance(text, meant) <= 1 + len(meant) // 8
            ):
                own[code] = Suspect(code, pattern, meant, "replace", min(confidences[one], LIKELY))
        suspects.append(list(own.values()))
    return cells_of(table, suspects)


def _neighbours(column: ProfiledColumn) -> Neighbours:
    role, counts = column.profile.role, column.known_counts
    is_open_ended = role is Role.NAME and np.sum(counts == 1) > OPEN_ENDED_SHARE * counts.sum()
    if role not in ANCHOR_RATIOS or is_open_ended or not column.is_text:
        return Neighbours.concatenate([])
    return find_neighbours(column.texts, counts, ANCHOR_RATIOS[role])


def _by_word_list(column: ProfiledColumn) -> list[Suspect]:
    return [*misspelt_words(column), *better_spellings(column)] if column.is_text else []
