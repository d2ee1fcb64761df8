"""Every detector, in the order in which they run.

A detector is a function from the profiled table to candidates. It knows no other detector, and
sets no confidence. Where two propose the same change, the earlier one gives the reason.
"""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from lowlift.detectors.candidates import Candidates
from lowlift.detectors.dependencies.combinations import find_combinations
from lowlift.detectors.dependencies.contexts import find_context_dissent
from lowlift.detectors.dependencies.groups import find_group_dissent
from lowlift.detectors.dependencies.votes import find_outvoted_sources
from lowlift.detectors.names.detector import find_other_names
from lowlift.detectors.quantities.dates import find_date_formats
from lowlift.detectors.quantities.numbers import find_number_formats
from lowlift.detectors.quantities.oddities import find_oddities
from lowlift.detectors.quantities.outliers.detector import find_outliers
from lowlift.detectors.quantities.relations import blame_one_cell, find_broken_relations
from lowlift.detectors.rows.duplicates import find_duplicates
from lowlift.detectors.rows.misplaced.detector import find_misplaced_cells
from lowlift.detectors.rows.stray_rows import find_stray_rows
from lowlift.detectors.spelling.accents import find_dropped_accents
from lowlift.detectors.spelling.characters import find_damaged_characters
from lowlift.detectors.spelling.codes import find_code_formats
from lowlift.detectors.spelling.junk import find_junk
from lowlift.detectors.spelling.letter_case import find_case_variants
from lowlift.detectors.spelling.punctuation import find_punctuation_variants
from lowlift.detectors.spelling.spaces import find_spaces
from lowlift.detectors.spelling.typos import find_typos
from lowlift.detectors.spelling.words import (
    find_lone_non_words,
    find_misspelt_words,
    find_worse_spellings,
)
from lowlift.detectors.spelling.zeros import find_lost_zeros
from lowlift.evidence.profiled import ProfiledTable
from lowlift.options import EvidenceName
from lowlift.scanning.clusters import gather_clusters


class Stage(Enum):
    """When a detector runs, and how its candidates get their confidences."""

    WRITING = auto()  # Respells by rule, repeatedly, until nothing is left to respell.
    SPELLING = auto()  # Respells in the same loop, by the scorer. Runs again with MEANING.
    LAST_RESORT = auto()  # Respells in the same loop, by rule, the typos that the scorer left.
    MEANING = auto()  # Runs on the respelled table. All its candidates are scored together.
    APART = auto()  # Runs on the respelled table, with its own measurements and forest.
    LISTING = auto()  # Lists oddities of the respelled table, by rule.


class Detector(NamedTuple):
    """A function that proposes candidates, its stage, and the kinds of evidence that it gives.

    `settle` runs after scoring, for a detector whose candidates depend on each other.
    """

    propose: Callable[[ProfiledTable], Candidates]
    stage: Stage
    kinds: tuple[EvidenceName, ...]
    settle: Callable[[Candidates, ProfiledTable], Candidates] | None = None


DETECTORS = [
    Detector(find_damaged_characters, Stage.WRITING, ("spelling",)),
    Detector(find_spaces, Stage.WRITING, ("spelling",)),
    Detector(find_case_variants, Stage.WRITING, ("spelling",)),
    Detector(find_dropped_accents, Stage.WRITING, ("spelling",)),
    Detector(find_punctuation_variants, Stage.WRITING, ("spelling",)),
    Detector(find_date_formats, Stage.WRITING, ("format",)),
    Detector(find_number_formats, Stage.WRITING, ("format",)),
    Detector(find_lost_zeros, Stage.WRITING, ("format",)),
    Detector(find_code_formats, Stage.WRITING, ("format",)),
    Detector(find_worse_spellings, Stage.WRITING, ("spelling",)),
    Detector(find_outvoted_sources, Stage.MEANING, ("group",)),
    Detector(find_combinations, Stage.MEANING, ("combination",)),
    Detector(find_group_dissent, Stage.SPELLING, ("group",)),
    Detector(find_typos, Stage.SPELLING, ("spelling",)),
    Detector(find_lone_non_words, Stage.LAST_RESORT, ("spelling",)),
    Detector(find_misspelt_words, Stage.LAST_RESORT, ("spelling",)),
    Detector(find_context_dissent, Stage.MEANING, ("group",)),
    Detector(find_other_names, Stage.APART, ("name",), gather_clusters),
    Detector(find_outliers, Stage.APART, ("outlier",)),
    Detector(find_broken_relations, Stage.APART, ("relation",), blame_one_cell),
    Detector(find_junk, Stage.APART, ("junk",)),
    Detector(find_misplaced_cells, Stage.APART, ("misplaced",)),
    Detector(find_stray_rows, Stage.LISTING, ("misplaced",)),
    Detector(find_oddities, Stage.LISTING, ("sentinel", "text", "format")),
    Detector(find_duplicates, Stage.LISTING, ("duplicate",)),
]
