"""Taking two numbers out of one text: a range, a size, or a point on the map."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from lowlift.domains import Numbers
from lowlift.domains.headings import has_word
from lowlift.domains.numbers.grammar import CURRENCY_SIGNS, EXTRAS, Grammar
from lowlift.domains.profiles import Role
from lowlift.phrases import shown, some_values
from lowlift.proposals.bench import Bench, nearly_all, share_matching
from lowlift.proposals.patterns import groups, literal, shortest
from lowlift.proposals.proposal import Idea
from lowlift.steps import Extract, ReadNumber

NEARLY_ALL = 0.9
FEWEST_VALUES = 5
_NUMBER = r"(?:0|[1-9]\d*(?:,\d{3})*)(?:\.\d+)?"
_AMOUNT = rf"[{CURRENCY_SIGNS}]?{_NUMBER}[kKM]?"
_RANGE = rf"^\s*({_AMOUNT}) ?(?:[-–~]|to) ?({_AMOUNT})(?:[\s(]\D*)?$"
_SIZE = rf"^[^\d]*(?:\d\pL\D*)?\b({_NUMBER}) ?[x×] ?({_NUMBER})\s*$"
_POINT = r"^\s*[(\[]?(-?[1-8]?\d\.\d{3,}), ?(-?1?\d?\d\.\d{3,})[)\]]?\s*$"
_SEPARATOR = r"[0-9][kKM]?( ?(?:[-–~x×]|to) ?|, ?(?=-?[0-9]+\.[0-9]{3}))"
_GAP = re.compile(rf"{_SEPARATOR}[-{CURRENCY_SIGNS}]?[0-9]")
_WORDS = {_RANGE: ("min", "max"), _SIZE: ("width", "height"), _POINT: ("latitude", "longitude")}


def pairs_of_numbers(bench: Bench) -> Iterator[Idea]:
    for name, column in bench.open_columns():
        if (
            column.profile.is_quantity
            or isinstance(column.profile.domain, Numbers)
            or len(column.values) < FEWEST_VALUES
        ):
            continue
        figures = bench.figures(column)
        if not nearly_all(figures, _GAP.search, NEARLY_ALL):
            continue
        texts = pl.Series(figures)
        pattern = next((one for one in _WORDS if share_matching(texts, one) >= NEARLY_ALL), None)
        if pattern is None or (pattern == _POINT and _has_coordinates(bench)):
            continue
        are_dressed = share_matching(texts, rf"[{CURRENCY_SIGNS}]|\d[,kKM]") > 0
        may_be_codes = column.profile.role is Role.KEY and not are_dressed
        if pattern == _RANGE and (may_be_codes or not _are_ranges(texts)):
            continue
        names = bench.new_names(name, _WORDS[pattern], are_clear=pattern == _POINT)
        short = shortest(pattern, _simpler(pattern, figures), column, groups)
        steps = (Extract(name, short, names), *map(ReadNumber, names))
        yield Idea(steps, f"take {some_values(names)} out of {shown(name)}", (name,))


def _simpler(pattern: str, texts: list[str]) -> Iterator[str]:
    """Patterns with only the separators that occur. None can match a mere part of a number."""
    gaps = {found[1] for found in map(_GAP.search, texts) if found}
    signs = "".join(sorted(set("".join(texts)) & set(CURRENCY_SIGNS)))
    prices = [rf"({literal(sign)}\d+{multiple})" for sign in signs for multiple in "kKM"]
    parts = {
        _RANGE: [r"(\S+)", *prices, rf"([{signs}\d.,]+[kKM]?)"],
        _SIZE: [r"([\d.,]+)"],
        _POINT: [r"(-?[\d.]+)"],
    }
    marks = "|".join(sorted({gap.strip() for gap in gaps}))
    for gap in (*gaps, f" ?(?:{marks}) ?" if "|" in marks else f" ?{marks} ?"):
        for part in parts[pattern]:
            yield from (part + gap + part, f"^{part}{gap}{part}", f"{part}{gap}{part}$")


def _has_coordinates(bench: Bench) -> bool:
    return any(has_word(name, "lat|latitude") for name in bench.table.dataset.names)


def _are_ranges(texts: pl.Series) -> bool:
    """Ranges rise and overlap. Scores do not always rise; seasons and bands do not overlap."""
    ends = texts.unique().str.extract_groups(_RANGE).struct.unnest().drop_nulls()
    # In 50-70K, the multiple is meant for both ends.
    are_multiplied = [own.str.contains("[kKM]") for own in ends]
    if (are_multiplied[0] != are_multiplied[1]).any():
        return False
    grammar = Grammar(extras=EXTRAS)
    lows, highs = (grammar.parse(own.str.strip_chars_start(CURRENCY_SIGNS)) for own in ends)
    order = np.argsort(lows)
    overlaps = lows[order][1:] < highs[order][:-1]
    return bool(len(lows) >= FEWEST_VALUES and (lows <= highs).all() and overlaps.mean() > 0.5)
