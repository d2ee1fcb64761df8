"""Plain words for values and counts."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

LONGEST_VALUE = 60


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def roughly(number: float) -> str:
    """A number to two significant digits."""
    rounded = float(f"{number:.2g}")
    return f"{rounded:,.0f}" if rounded >= 10 else f"{rounded:g}"


@lru_cache(maxsize=1 << 12)
def shown(value: str) -> str:
    """A cell's text on one short line, quoted where it would otherwise be hard to see."""
    if not value:
        return "(blank)"
    if len(value) > LONGEST_VALUE:
        value = value[: LONGEST_VALUE - 1] + "…"
    is_plain = value.isprintable() and value == value.strip() and "  " not in value
    return value if is_plain else repr(value)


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
