"""Countries, states, languages, currencies and months that are in no list."""

import re

import numpy as np

from lowlift.detectors.suspects import Suspect, by_column, one_pattern
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.standards.lexicons import LONGEST_CODE, Lexicon
from lowlift.domains.standards.listed import Listed
from lowlift.domains.standards.synonyms import bare
from lowlift.domains.validity import EVERYDAY_WORD
from lowlift.findings.patterns import Pattern
from lowlift.phrases import counted, shown
from lowlift.scoring.verdicts import Verdict
from lowlift.steps import Rename

MOST_VALUES = 5_000
# With more strangers than these, the column follows another list, such as that of a sport.
FEW_STRANGERS, STRANGE_SHARE = 2, 0.05


@by_column
def find_misspelt_names(column: ProfiledColumn) -> list[Suspect]:
    """Find what is a slip away from a listed name, however many rows have it."""
    if not isinstance(domain := column.profile.domain, Listed):
        return []
    strangers = _strangers(column, domain.lexicon)
    meant = {code: _meant(text, domain.lexicon, column) for code, text in strangers.items()}
    return [_misspelling(column, code, name) for code, name in meant.items() if name]


@by_column
def find_unlisted_values(column: ProfiledColumn) -> list[Suspect]:
    """Find the few values that have nothing to do with the column's list."""
    if not isinstance(domain := column.profile.domain, Listed):
        return []
    lexicon = domain.lexicon
    unlisted = [
        code
        for code, text in _strangers(column, lexicon).items()
        if not lexicon.mentions(text) and not _meant(text, lexicon, column)
    ]
    if len(unlisted) > max(FEW_STRANGERS, STRANGE_SHARE * len(column.values)):
        return []
    fault = f"values that are no known {lexicon.noun}"
    # What many rows have is more often a name that the list lacks.
    are_slips = column.counts[unlisted].sum() <= FEW_STRANGERS
    verdict = Verdict.ODD if are_slips else Verdict.POSSIBLE
    return one_pattern(column, "junk", fault, dict.fromkeys(unlisted), "replace", verdict)


def _strangers(column: ProfiledColumn, lexicon: Lexicon) -> dict[int, str]:
    """The texts that the lexicon lacks, by code. It cannot judge other scripts than Latin."""
    if len(column.values) > MOST_VALUES:
        return {}
    texts = column.texts_by_code(np.flatnonzero(column.known_counts))
    return {
        code: text
        for code, text in texts.items()
        if re.fullmatch("[a-z0-9]+", bare(text)) and not lexicon.knows(text)
    }


def _meant(text: str, lexicon: Lexicon, column: ProfiledColumn) -> str | None:
    letters = bare(text)
    if len(letters) <= LONGEST_CODE or not (name := lexicon.nearest(text)):
        return None
    # Siberia and Indian are words in their own right.
    return None if column.words.zipf(text.strip()) >= EVERYDAY_WORD else name


def _misspelling(column: ProfiledColumn, code: int, meant: str) -> Suspect:
    name, value, seen = column.profile.name, column.values[code], int(column.counts[code])
    meant = _as_the_column_writes(meant, column)
    text = (
        f"{shown(name)}={shown(value)} ({counted(seen, 'row')}) "
        f"looks like a misspelling of {shown(meant)}"
    )
    step = Rename(name, (column.texts[code],), meant)
    pattern = Pattern("spelling", text, (name,), {name: value}, seen, steps=(step,))
    return Suspect(code, pattern, meant, "replace", Verdict.LIKELY)


def _as_the_column_writes(name: str, column: ProfiledColumn) -> str:
    held = [text.strip() for text in sorted(column.sample) if bare(text) == bare(name)]
    return max(held, key=held.count) if held else _in_usual_case(name, column.sample)


def _in_usual_case(name: str, sample: list[str]) -> str:
    words = [text for text in sample if len(text) > LONGEST_CODE]
    for case in (str.upper, str.lower):
        if sum(text == case(text) for text in words) > len(words) / 2:
            return case(name)
    return name
