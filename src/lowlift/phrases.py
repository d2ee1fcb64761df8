"""Plain words for values and counts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache

lazy from rapidfuzz.distance import Prefix

LONGEST_VALUE = 60
CONTEXT = 12  # characters that are kept before what matters in a long text

_HARD_TO_SEE = re.compile(r"^\s|\s\s|\s$|[^\S ]|\ufffd")
# Persian, Indic scripts and emoji are written with these.
_JOINER = re.compile(r"(?<=[^\0-\u052f])[\u200c\u200d]")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def past(verb: str) -> str:
    return verb.removesuffix("e") + "ed"


def roughly(number: float) -> str:
    """A number to two significant digits."""
    rounded = float(f"{number:.2g}")
    return f"{rounded:,.0f}" if rounded >= 10 else f"{rounded:g}"


def share(part: int, whole: int) -> str:
    """A percentage that is 0% or 100% only if it is exactly so."""
    percent = 100 * part / whole
    if 0 < percent < 0.1:
        return "<0.1%"
    if 99 < percent < 100:
        return ">99%"
    return f"{percent:.1f}%" if 0 < percent < 9.95 else f"{percent:.0f}%"


def cut(text: str, longest: int, at: int = 0) -> str:
    """As much of a text as fits, with the character `at` in view."""
    if len(text) <= longest:
        return text
    if at >= longest - CONTEXT:
        text = "…" + text[min(at - CONTEXT, len(text) - longest + 1) :]
    return text if len(text) <= longest else text[: longest - 1] + "…"


@lru_cache(maxsize=1 << 12)
def shown(value: str) -> str:
    """A cell's text on one short line, quoted where it would otherwise be hard to see."""
    if not value:
        return "(blank)"
    if len(value) > LONGEST_VALUE:
        flaw = _HARD_TO_SEE.search(value)
        value = cut(value, LONGEST_VALUE, flaw.start() if flaw else 0)
    is_plain = _JOINER.sub("", value).isprintable() and value == value.strip() and "  " not in value
    return value if is_plain else repr(value)


def shown_apart(one: str, other: str) -> tuple[str, str]:
    """Two texts as `shown`. If either is long, both are cut to where they first differ."""
    longest = LONGEST_VALUE
    if max(len(one), len(other)) <= longest:
        return shown(one), shown(other)
    at = Prefix.similarity(one, other)
    if at >= longest - CONTEXT:
        start = min(at - CONTEXT, max(len(one), len(other)) - longest + 1)
        one, other = "…" + one[start:], "…" + other[start:]
    return shown(cut(one, longest)), shown(cut(other, longest))


def nearest(word: str, valid: Iterable[str]) -> str:
    """The valid word that is most like a mistyped one, in whatever letter case."""
    by_lowered = {one.lower(): one for one in valid}
    return by_lowered[get_close_matches(word.lower(), by_lowered, n=1, cutoff=0)[0]]


def name_items(items: Mapping[str, str]) -> str:
    first, *others = (f"{shown(column)}={shown(value)}" for column, value in items.items())
    return f"{first} with {' and '.join(others)}" if others else first


def describe_itemset(items: Mapping[str, str], seen: int, expected: float) -> str:
    counts = f"{counted(seen, 'row')}, where about {roughly(expected)} were expected"
    return f"{name_items(items)}: {counts}"


def some_values(values: Sequence[str], most: int = 3) -> str:
    more = f" and {len(values) - most:,} more" * (len(values) > most)
    return ", ".join(map(shown, values[:most])) + more


def in_rows_with(cells: Mapping[str, str]) -> str:
    return f", where {name_items(cells)}" if cells else ""
