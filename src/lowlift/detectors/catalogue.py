"""Every detector, in the order in which they run.

A detector is a function from the profiled table to candidates. It knows no other detector, and
sets no confidence. Where two propose the same change, the earlier one gives the reason.
"""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

import polars as pl

from lowlift.detectors.blocks.blanks_below import find_blanks_below
from lowlift.detectors.blocks.dated_ranges import find_dated_ranges
from lowlift.detectors.blocks.dragged import find_dragged_values
from lowlift.detectors.blocks.reordered.headed import find_rows_under_other_header
from lowlift.detectors.blocks.reordered.unheaded import find_reordered_rows
from lowlift.detectors.blocks.repeated_keys import find_repeated_keys
from lowlift.detectors.candidates import Candidates
from lowlift.detectors.dependencies.combinations import BLAME_FEATURES, find_combinations
from lowlift.detectors.dependencies.contexts import find_context_dissent
from lowlift.detectors.dependencies.groups import find_group_dissent
from lowlift.detectors.dependencies.votes import VOTE_FEATURES, find_outvoted_sources
from lowlift.detectors.known.constraints import find_broken_constraints
from lowlift.detectors.known.references.detector import find_cells_outside_references
from lowlift.detectors.known.steps import find_step_changes
from lowlift.detectors.names.detector import NAME_FEATURES, find_other_names
from lowlift.detectors.placeholders import find_placeholder_cells
from lowlift.detectors.quantities.dates import find_date_formats
from lowlift.detectors.quantities.numbers import find_idle_fractions, find_number_formats
from lowlift.detectors.quantities.oddities import find_oddities
from lowlift.detectors.quantities.outliers.detector import OUTLIER_FEATURES, find_outliers
from lowlift.detectors.quantities.relations import (
    RELATION_FEATURES,
    blame_one_cell,
    find_broken_relations,
)
from lowlift.detectors.rows.duplicates import find_duplicates
from lowlift.detectors.rows.misplaced.borrowed import find_borrowed_pairs, find_borrowed_values
from lowlift.detectors.rows.misplaced.detector import MISPLACED_FEATURES, find_misplaced_cells
from lowlift.detectors.rows.misplaced.places import find_stray_places
from lowlift.detectors.rows.ragged_rows import find_ragged_rows
from lowlift.detectors.rows.same_entities import find_same_entities
from lowlift.detectors.rows.stray_rows import find_stray_rows
from lowlift.detectors.spelling.accents import find_dropped_accents
from lowlift.detectors.spelling.characters import find_damaged_characters
from lowlift.detectors.spelling.codes import find_code_formats
from lowlift.detectors.spelling.exponents import find_exponents
from lowlift.detectors.spelling.junk import JUNK_FEATURES, find_junk
from lowlift.detectors.spelling.letter_case import find_case_variants
from lowlift.detectors.spelling.misspellings import find_misspellings
from lowlift.detectors.spelling.punctuation import find_punctuation_variants
from lowlift.detectors.spelling.spaces import find_spaces
from lowlift.detectors.spelling.typos import TYPO_FEATURES, find_typos
from lowlift.detectors.spelling.words import (
    find_lone_non_words,
    find_misspelt_words,
    find_worse_spellings,
)
from lowlift.detectors.spelling.zeros import find_lost_zeros
from lowlift.detectors.standards.addresses import (
    find_malformed_emails,
    find_malformed_urls,
    find_misspelt_providers,
)
from lowlift.detectors.standards.check_digits import find_wrong_check_digits
from lowlift.detectors.standards.coordinates import (
    find_exchanged_coordinates,
    find_impossible_coordinates,
    find_lost_signs,
)
from lowlift.detectors.standards.listed import find_misspelt_names, find_unlisted_values
from lowlift.detectors.standards.phones import find_impossible_phones, find_phone_notations
from lowlift.detectors.standards.postal_codes import find_malformed_postal_codes
from lowlift.evidence.profiled import ProfiledTable
from lowlift.options import EvidenceName
from lowlift.scoring.features import FeatureNames


class Judging(Enum):
    """What a detector's candidates bring with them, from which they get their confidences."""

    VERDICT = auto()  # The detector's rule says how plain the case is.
    RIVALS = auto()  # Other rows suggest another value, and detectors compete to explain the cell.
    OWN_FOREST = auto()  # The evidence has measurements of its own, and a forest for them.


class Detector(NamedTuple):
    """A function that proposes candidates, and the kinds of evidence that it gives.

    With no `kinds`, it cannot be switched off. `features` names all that it measures. One that
    `respells` runs again after every respelling, so it must never undo another's work. `choose` is
    for candidates that exclude each other: it picks among them once they are scored.
    """

    propose: Callable[[ProfiledTable], Candidates]
    kinds: tuple[EvidenceName, ...]
    judging: Judging = Judging.VERDICT
    features: FeatureNames = ()
    respells: bool = False
    choose: Callable[[pl.DataFrame], pl.DataFrame] | None = None


DETECTORS = [
    Detector(find_step_changes, (), respells=True),
    Detector(find_damaged_characters, ("spelling",), respells=True),
    Detector(find_spaces, ("spelling",), respells=True),
    Detector(find_case_variants, ("spelling",), respells=True),
    Detector(find_dropped_accents, ("spelling",), respells=True),
    Detector(find_punctuation_variants, ("spelling",), respells=True),
    Detector(find_date_formats, ("format",), respells=True),
    Detector(find_number_formats, ("format",), respells=True),
    Detector(find_idle_fractions, ("format",), respells=True),
    Detector(find_lost_zeros, ("format",), respells=True),
    Detector(find_code_formats, ("format",), respells=True),
    Detector(find_worse_spellings, ("spelling",), respells=True),
    Detector(find_outvoted_sources, ("group",), Judging.RIVALS, VOTE_FEATURES),
    Detector(find_combinations, ("combination",), Judging.RIVALS, BLAME_FEATURES),
    Detector(find_group_dissent, ("group",), Judging.RIVALS, respells=True),
    Detector(find_typos, ("spelling",), Judging.RIVALS, TYPO_FEATURES, respells=True),
    Detector(find_lone_non_words, ("spelling",), respells=True),
    Detector(find_misspelt_words, ("spelling",), respells=True),
    Detector(find_context_dissent, ("group",), Judging.RIVALS),
    Detector(find_broken_constraints, ()),
    Detector(find_cells_outside_references, ("reference",)),
    Detector(find_rows_under_other_header, ("misplaced",)),
    Detector(find_reordered_rows, ("misplaced",)),
    Detector(find_dated_ranges, ("format",)),
    Detector(find_dragged_values, ("group",)),
    Detector(find_blanks_below, ("group",)),
    Detector(find_repeated_keys, ("duplicate",)),
    Detector(find_stray_rows, ("misplaced",)),
    Detector(find_placeholder_cells, ("sentinel",)),
    Detector(find_exponents, ("format",)),
    Detector(find_misspelt_names, ("spelling",)),
    Detector(find_unlisted_values, ("junk",)),
    Detector(find_wrong_check_digits, ("junk",)),
    Detector(find_malformed_postal_codes, ("junk",)),
    Detector(find_phone_notations, ("format",)),
    Detector(find_impossible_phones, ("junk",)),
    Detector(find_malformed_emails, ("junk",)),
    Detector(find_misspelt_providers, ("spelling",)),
    Detector(find_malformed_urls, ("junk",)),
    Detector(find_exchanged_coordinates, ("misplaced",)),
    Detector(find_lost_signs, ("outlier",)),
    Detector(find_impossible_coordinates, ("outlier",)),
    Detector(find_misspellings, ("spelling",)),
    Detector(find_borrowed_pairs, ("misplaced",)),
    Detector(find_borrowed_values, ("junk",)),
    Detector(find_stray_places, ("junk",)),
    Detector(find_oddities, ("text", "format")),
    Detector(find_duplicates, ("duplicate",)),
    Detector(find_same_entities, ("duplicate",)),
    Detector(find_ragged_rows, ("misplaced",)),
    Detector(find_other_names, ("name",), Judging.OWN_FOREST, NAME_FEATURES),
    Detector(find_outliers, ("outlier",), Judging.OWN_FOREST, OUTLIER_FEATURES),
    Detector(
        find_broken_relations,
        ("relation",),
        Judging.OWN_FOREST,
        RELATION_FEATURES,
        choose=blame_one_cell,
    ),
    Detector(find_junk, ("junk",), Judging.OWN_FOREST, JUNK_FEATURES),
    Detector(find_misplaced_cells, ("misplaced",), Judging.OWN_FOREST, MISPLACED_FEATURES),
]
