"""The names and codes that stand for one thing, such as a country, a state or a month."""

import calendar
import re
from collections.abc import Iterable
from functools import cache

from lowlift.domains.standards import iso
from lowlift.text.folding import without_accents

Standard = dict[str, str]
"""For the bare letters of each name or code, the one thing that it stands for."""

LISTED_SHARE = 0.6
_NO_LETTERS = re.compile(r"[\W_]+")


def bare(text: str) -> str:
    text = without_accents(text).lower()
    return text if text.isalnum() else _NO_LETTERS.sub("", text)


def standard_names(names: list[str], rows: list[int]) -> list[str | None]:
    """Return what each bare name stands for, in the standard list that covers the most rows.

    A name that the list lacks gives None. So do all names, if the list covers too few rows.
    """

    def rows_in(standard: Standard) -> int:
        return sum(count for name, count in zip(names, rows, strict=True) if name in standard)

    best = max(standards(), key=rows_in)
    is_listed = rows_in(best) >= LISTED_SHARE * sum(rows)
    return [best.get(name) if is_listed else None for name in names]


@cache
def standards() -> list[Standard]:
    days = zip(calendar.day_name, calendar.day_abbr, strict=True)
    lists = [
        iso.countries(),
        iso.languages(),
        *map(iso.states, iso.FEDERATIONS),
        iso.months(),
        days,
    ]
    answers = [("yes", "y", "true"), ("no", "n", "false")]
    sexes = [("female", "f"), ("male", "m")]
    return list(map(standard_of, [*lists, answers, sexes]))


def standard_of(things: Iterable[Iterable[str]]) -> Standard:
    return {bare(name): first for first, *others in things for name in (first, *others) if name}
