"""Values that differ from another only in letter case. The form in the column's style wins."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lowlift.detectors.suspects import Suspect, by_column, variant
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.text.folding import have_twins
from lowlift.text.forms import Merit, merit_of
from lowlift.text.rewritings import Rewriting
from lowlift.text.words import TOKEN

# A form this many times commoner than the one in the column's style is taken to be deliberate.
DELIBERATE_RATIO = 5
LONGEST_ACRONYM = 4
# With so many, some source writes every name in capitals. Fewer may be namesakes: CORAL and Coral.
FEWEST_SHOUTED, SHOUTED_SHARE = 5, 0.02
_CAPITALISED_CONTRACTION = re.compile(r"\w['’](S|T|D|M|Re|Ll|Ve)\b")  # as `str.title` leaves it


class Style(Enum):
    """A style of letter case. Where a column favours none, the earlier one is preferred."""

    TITLE = auto()  # New York, Bank of England
    SENTENCE = auto()  # Some college
    UPPER = auto()
    LOWER = auto()


class Form(NamedTuple):
    """One spelling among a set of values that differ only in case, and its number of rows."""

    code: int
    text: str
    rows: int


@by_column
def find_case_variants(column: ProfiledColumn) -> Iterator[Suspect]:
    if not column.is_text:
        return
    groups = _forms_by_folded_text(column)
    if not groups:
        return
    shares = _style_shares(column.sample)
    pairs = [
        (form, best)
        for forms in groups
        for best in [_preferred(forms, shares)]
        for form in forms
        if form is not best
    ]
    shouted = {form.code for form, best in pairs if _is_shouted(form.text, best.text)}
    has_habit = len(shouted) >= max(FEWEST_SHOUTED, SHOUTED_SHARE * len(column.values))
    for form, best in pairs:
        is_habit = has_habit and form.code in shouted
        yield variant(
            column, form.code, Rewriting.CAPITALS if is_habit else Rewriting.CASE, best.code
        )


def _is_shouted(text: str, other: str) -> bool:
    """Whether a name is in capitals, and too long to be an acronym."""
    longest = max(map(len, TOKEN.findall(text)), default=0)
    return text.isupper() and other[0].isupper() and longest > LONGEST_ACRONYM


def _forms_by_folded_text(column: ProfiledColumn) -> list[list[Form]]:
    if column.spelling_role is Role.KEY and column.counts.max() == 1:
        return []  # To merge two of its values would spoil the key.
    has_twin = have_twins(column.lowered) & ~column.is_missing
    groups = defaultdict(list)
    for code, text in column.texts_by_code(np.flatnonzero(has_twin)).items():
        groups[text.lower()].append(Form(code, text, int(column.counts[code])))
    return [forms for forms in groups.values() if len({form.text for form in forms}) > 1]


@lru_cache(maxsize=1 << 12)
def _styles(text: str) -> Set[Style]:
    """The styles that a text fits. One capitalised word fits two."""
    if text.islower():
        return {Style.LOWER}
    if text.isupper():
        return {Style.UPPER}
    if _CAPITALISED_CONTRACTION.search(text):
        return set()
    first, *later = [word for word in TOKEN.findall(text) if word[0].isalpha()] or [""]
    styles = set()
    if not first.islower():
        if not any(word.islower() and len(word) > 3 for word in later):
            styles.add(Style.TITLE)
        if not any(word.istitle() for word in later):
            styles.add(Style.SENTENCE)
    return styles


def _style_shares(sample: list[str]) -> dict[Style, float]:
    """How much of the column fits each style. A very common value counts less than its rows."""
    counts = Counter(text for text in sample if text.lower() != text.upper())
    folded = Counter(text.lower() for text in counts.elements())
    weights = {text: rows / math.sqrt(folded[text.lower()]) for text, rows in counts.items()}
    shares, total = dict.fromkeys(Style, 0.0), sum(weights.values())
    for text, weight in weights.items():
        for style in _styles(text):
            shares[style] += weight / total
    return shares


def _preferred(forms: list[Form], shares: dict[Style, float]) -> Form:
    """Choose the form that best fits the column's style, unless the commonest is deliberate."""

    def fit(form: Form) -> tuple[float, ...]:
        styles = _styles(form.text)
        share = max((shares[style] for style in styles), default=0)
        # Careless typing gives lower case too, so it wins only if it is clearly the style.
        share /= 2 if Style.LOWER in styles else 1
        return round(share, 2), form.rows, -min((style.value for style in styles), default=9)

    forms = sorted(forms, key=lambda form: form.text)
    styled = max(forms, key=fit)
    commonest = max(forms, key=lambda form: (not form.text.islower(), form.rows))
    is_worse = merit_of(Rewriting.CASE, commonest.text, styled.text) is Merit.LOSES
    return commonest if is_worse or _is_deliberate(commonest, styled) else styled


def _is_deliberate(common: Form, styled: Form) -> bool:
    """Whether a common form departs from the style on purpose: USA, eBay, or Master's degree."""
    if common.text.islower() or styled.text.islower():
        return False
    if common.text.isupper():
        letters = max(map(len, TOKEN.findall(common.text)), default=0)
        needed = 1 if letters <= 3 else DELIBERATE_RATIO if letters <= 6 else math.inf
        return common.rows > needed * styled.rows
    has_own_capitals = re.search(r"\w[A-Z]", common.text) and not styled.text.isupper()
    return common.rows > (1 if has_own_capitals else DELIBERATE_RATIO) * styled.rows
