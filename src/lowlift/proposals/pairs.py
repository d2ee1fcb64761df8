"""Taking two numbers out of one text: a range, a size, or a point on the map."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from lowlift.domains import Numbers
from lowlift.domains.headings import has_word
from lowlift.domains.numbers.grammar import CURRENCY_SIGNS, EXTRAS, Grammar
from lowlift.domains.profiles import Role
from lowlift.phrases import shown, some_values
from lowlift.proposals.bench import Bench, share_matching
from lowlift.proposals.proposal import Idea
from lowlift.steps import Extract, ReadNumber

NEARLY_ALL = 0.9
FEWEST_VALUES = 5
_NUMBER = r"(?:0|[1-9]\d*(?:,\d{3})*)(?:\.\d+)?"
_AMOUNT = rf"[{CURRENCY_SIGNS}]?{_NUMBER}[kKM]?"
_RANGE = rf"^\s*({_AMOUNT}) ?(?:[-–]|to) ?({_AMOUNT})(?:[\s(]\D*)?$"
_SIZE = rf"^[^\d]*(?:\d\pL\D*)?\b({_NUMBER}) ?[x×] ?({_NUMBER})\s*$"
_POINT = r"^\s*[(\[]?(-?[1-8]?\d\.\d{3,}), ?(-?1?\d?\d\.\d{3,})[)\]]?\s*$"
_WORDS = {_RANGE: ("min", "max"), _SIZE: ("width", "height"), _POINT: ("latitude", "longitude")}


def pairs_of_numbers(bench: Bench) -> Iterator[Idea]:
    for name, column in bench.open_columns():
        if (
            column.profile.is_quantity
            or isinstance(column.profile.domain, Numbers)
            or len(column.values) < FEWEST_VALUES
        ):
            continue
        texts = bench.texts(column)
        if share_matching(texts, "[0-9][^0-9]+[0-9]") < NEARLY_ALL:
            continue
        pattern = next((one for one in _WORDS if share_matching(texts, one) >= NEARLY_ALL), None)
        if pattern is None or (pattern == _POINT and _has_coordinates(bench)):
            continue
        are_dressed = share_matching(texts, rf"[{CURRENCY_SIGNS}]|\d[,kKM]") > 0
        may_be_codes = column.profile.role is Role.KEY and not are_dressed
        if pattern == _RANGE and (may_be_codes or not _are_ranges(texts)):
            continue
        names = bench.new_names(name, _WORDS[pattern], are_clear=pattern == _POINT)
        steps = (Extract(name, pattern, names), *map(ReadNumber, names))
        yield Idea(steps, f"take {some_values(names)} out of {shown(name)}", (name,))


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
