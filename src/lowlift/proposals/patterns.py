"""Choosing a pattern that is as short as a person would write it."""

import re
from collections.abc import Callable, Iterable

import polars as pl

from lowlift.domains.column import ProfiledColumn

MOST_VALUES = 20_000  # that are looked at


def literal(text: str) -> str:
    """A pattern for a text, with no needless escapes."""
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text).replace("\n", r"\n")


def shortest(
    exact: str,
    simpler: Iterable[str],
    column: ProfiledColumn,
    effect: Callable[[pl.Series, str], pl.Series],
) -> str:
    """The shortest pattern that has the same effect on the column as the `exact` one."""
    values = column.values[:MOST_VALUES]
    wanted = effect(values, exact)
    shorter = sorted((one for one in simpler if len(one) < len(exact)), key=len)
    return next((one for one in shorter if effect(values, one).equals(wanted)), exact)


def groups(texts: pl.Series, pattern: str) -> pl.Series:
    return texts.str.extract_groups(pattern)


def removal(texts: pl.Series, pattern: str) -> pl.Series:
    return texts.str.replace_all(pattern, "")
