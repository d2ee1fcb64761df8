"""One letter case for a column of names that mixes them."""

from collections.abc import Iterator

from lowlift.domains.words import Words
from lowlift.phrases import shown
from lowlift.proposals.bench import Bench, share_matching
from lowlift.proposals.proposal import Idea
from lowlift.steps import Recase
from lowlift.text.searching import contains

FEWEST_VALUES = 10
LEAST_SHARE, NEARLY_ALL = 0.05, 0.85
# A lone word in capitals may be an acronym, so only texts of several words show a style.
_NAME = r"^\pL\pL+(?:[ ,.&'/-]+\pL+)+\.?$"
_STYLES = {
    "title": r"^(?:\p{Lu}\p{Ll}*(?:\PL+|$)|(?:of|and|the|for|de|la) )+$",
    "upper": r"^[^\p{Ll}]+$",
    "lower": r"^[^\p{Lu}]+$",
}


def one_letter_case(bench: Bench) -> Iterator[Idea]:
    for name, column in bench.open_columns():
        if not isinstance(column.profile.domain, Words) or len(column.values) < FEWEST_VALUES:
            continue
        if not _may_mix_cases(set(column.sample)):
            continue
        texts = bench.texts(column).unique()
        names = texts.filter(contains(texts, _NAME))
        names = names.filter(names.str.to_uppercase() != names.str.to_lowercase())
        if len(names) < max(FEWEST_VALUES, len(texts) / 2):
            continue
        title, upper, lower = (share_matching(names, one) for one in _STYLES.values())
        if title + upper + lower < NEARLY_ALL or max(title, upper, lower) > 1 - LEAST_SHARE:
            continue
        if sorted([title, upper, lower])[1] >= LEAST_SHARE:
            case = "upper" if upper > 2 / 3 else "lower" if lower > 2 / 3 else "title"
            yield Idea((Recase(name, case),), f"write all of {shown(name)} in {case} case", (name,))


def _may_mix_cases(texts: set[str]) -> bool:
    """A quick test. Of two styles, one is upper or lower case, but not nearly all are in it."""
    names = [text for text in texts if not text.isalnum()]
    cases = [sum(map(is_in_case, names)) for is_in_case in (str.isupper, str.islower)]
    return any(LEAST_SHARE * len(texts) / 4 <= count < len(names) for count in cases)
