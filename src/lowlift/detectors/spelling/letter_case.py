"""Values that differ from another only in letter case. The form in the column's style wins."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from lowlift.detectors.suspects import Suspect, by_column, variant_pattern
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.scoring.verdicts import Verdict
from lowlift.text.words import TOKEN

# A form this many times commoner than the one in the column's style is taken to be deliberate.
DELIBERATE_RATIO = 5
RARE_RATIO = 3
CLEAR_SHARE, UNIFORM_SHARE = 0.6, 0.85
_UNIT = re.compile(r"(^|\d ?|/)(m|M|p|P|k|K|G)(W|V|A|Pa|J|Hz|b|B|g|m|l|L|M|Ω)\w{0,2}\b")
_PATH = re.compile(r"[/~]|\w+://")
_CAPITALISED_CONTRACTION = re.compile(r"\w['’](S|T|D|M|Re|Ll|Ve)\b")  # as `str.title` leaves it
_INNER_CAPITAL = re.compile(r"[a-z]\d*[A-Z]|[A-Z]\d*[A-Z]\d*[a-z]")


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
    for forms in groups:
        best = _preferred(forms, shares)
        for form in (one for one in forms if one is not best):
            pattern = variant_pattern(column, form.code, "variant", best.code)
            if _case_may_matter(form, best, shares, column.spelling_role):
                yield Suspect(form.code, pattern, best.text, "replace", Verdict.POSSIBLE)
            else:
                is_clear = _is_clear_winner(best, form, shares, column.spelling_role)
                yield Suspect(
                    form.code,
                    pattern,
                    best.text,
                    "respell",
                    Verdict.PLAIN if is_clear else Verdict.LIKELY,
                )


def _forms_by_folded_text(column: ProfiledColumn) -> list[list[Form]]:
    if column.spelling_role is Role.KEY and column.counts.max() == 1:
        return []
    hashes = column.texts.str.to_lowercase().hash().to_numpy()
    ordered = np.sort(hashes)
    has_twin = np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]]) & ~column.is_missing
    groups = defaultdict(list)
    for code, text in column.texts_by_code(np.flatnonzero(has_twin)).items():
        groups[text.lower()].append(Form(code, text, int(column.counts[code])))
    return [forms for forms in groups.values() if len({form.text for form in forms}) > 1]


def _styles(text: str) -> set[Style]:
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
    shares = dict.fromkeys(Style, 0.0)
    for text, weight in weights.items():
        for style in _styles(text):
            shares[style] += weight / sum(weights.values())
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
    return commonest if _is_deliberate(commonest, styled) else styled


def _is_clear_winner(best: Form, other: Form, shares: dict[Style, float], role: Role) -> bool:
    """Whether `best` is surely the right form. Of two rare names in mixed styles, neither is."""
    share = max((shares[style] for style in _styles(best.text)), default=0)
    if _INNER_CAPITAL.search(best.text) and other.rows > DELIBERATE_RATIO * best.rows:
        return False
    if share >= CLEAR_SHARE or best.rows >= RARE_RATIO * other.rows:
        return True
    return role is Role.CATEGORY and best.rows + other.rows >= 10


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


def _case_may_matter(form: Form, best: Form, shares: dict[Style, float], role: Role) -> bool:
    """Whether the two forms may mean different things.

    Case tells apart units (mW), codes (aB3x), paths, symbols (Co, CO) and names (DeWitt).
    """
    texts = form.text, best.text
    if all(_UNIT.search(text) for text in texts) and _UNIT.findall(texts[0]) != _UNIT.findall(
        texts[1]
    ):
        return True
    is_uniform = max(shares.values()) >= UNIFORM_SHARE
    is_mixed = not (form.text.islower() or form.text.isupper())
    is_irregular = [bool(_INNER_CAPITAL.search(text)) for text in texts]
    if " " not in form.text and re.search(r"\d", form.text):
        return is_irregular[1] or is_mixed
    if _PATH.match(form.text) or (
        all(is_irregular) and " " not in form.text and best.rows > 10 * form.rows and not is_uniform
    ):
        return True
    if sum(map(str.isalpha, form.text)) <= 2 and len(form.text) <= 3:
        return not is_uniform or best.rows < RARE_RATIO * form.rows
    differ_within = TOKEN.sub(_rest, form.text) != TOKEN.sub(_rest, best.text)
    return role is not Role.CATEGORY and is_mixed and differ_within and any(is_irregular)


def _rest(word: re.Match[str]) -> str:
    return word[0][1:]
