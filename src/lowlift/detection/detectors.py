"""Every detector, in the order in which they run.

A detector is a function from the profiled table to candidates. It knows no other detector.
"""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from lowlift.detection.accents import find_dropped_accents
from lowlift.detection.candidates import Candidates
from lowlift.detection.combinations.detector import find_combinations
from lowlift.detection.duplicates import find_duplicates
from lowlift.detection.encoding import find_damaged_characters
from lowlift.detection.formats.codes import find_code_formats
from lowlift.detection.formats.dates import find_date_formats
from lowlift.detection.formats.numbers import find_number_formats
from lowlift.detection.groups.detector import find_group_dissent
from lowlift.detection.letter_case import find_case_variants
from lowlift.detection.oddities import find_oddities
from lowlift.detection.profiled import ProfiledTable
from lowlift.detection.sources import find_outvoted_sources
from lowlift.detection.spaces import find_spaces
from lowlift.detection.typos.detector import find_typos
from lowlift.options import EvidenceName


class Stage(Enum):
    """Which table a detector sees. The first two stages repeat until nothing is left to respell."""

    WRITING = auto()  # Its respellings follow from the text alone, so they are never taken back.
    SPELLING = auto()  # Its respellings are inferred from other values.
    RESPELLED = auto()  # It sees the table with every respelling made.
    MEANING = auto()  # It also sees the confident fills and replacements of the others.


class Detector(NamedTuple):
    propose: Callable[[ProfiledTable], Candidates]
    stage: Stage
    kinds: tuple[EvidenceName, ...]


DETECTORS = [
    Detector(find_damaged_characters, Stage.WRITING, ("spelling",)),
    Detector(find_spaces, Stage.WRITING, ("spelling",)),
    Detector(find_case_variants, Stage.WRITING, ("spelling",)),
    Detector(find_dropped_accents, Stage.WRITING, ("spelling",)),
    Detector(find_date_formats, Stage.WRITING, ("format",)),
    Detector(find_number_formats, Stage.WRITING, ("format",)),
    Detector(find_code_formats, Stage.WRITING, ("format",)),
    Detector(find_typos, Stage.SPELLING, ("spelling",)),
    Detector(find_group_dissent, Stage.SPELLING, ("group",)),
    Detector(find_outvoted_sources, Stage.RESPELLED, ("group",)),
    Detector(find_oddities, Stage.RESPELLED, ("sentinel", "text", "format")),
    Detector(find_duplicates, Stage.RESPELLED, ("duplicate",)),
    Detector(find_combinations, Stage.MEANING, ("combination",)),
]
