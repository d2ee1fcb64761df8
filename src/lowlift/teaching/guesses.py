"""Guessing *programs*: short sequences of steps that might turn a text into its correction."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import permutations, product
from typing import NamedTuple

import numpy as np
import polars as pl
from rapidfuzz.distance import Postfix, Prefix

from lowlift.domains.masks import LONGEST_CODE, mask_of
from lowlift.domains.parsing import date_notations, parse_exactly
from lowlift.steps.text_steps import (
    CASES,
    NUMBER,
    NUMBER_STYLES,
    Action,
    Step,
    around_kept,
    outline_of,
    rewritten,
)

_TIDYING: list[Action] = ["trim", "drop zeros", "drop noise"]
_TOKEN = re.compile(r"[^\W_]+|.", re.DOTALL)
_PLAIN_NUMBER = re.compile(r"-?(\d+|\d*\.\d+)")


class Program(NamedTuple):
    """A sequence of steps, and how many different corrections it must explain to be adopted.

    One that could do harm, or fit by chance, needs several.
    """

    steps: tuple[Step, ...]
    examples_needed: int = 1


def guess_programs(name: str, changes: Iterable[tuple[str, str]]) -> list[Program]:
    changes = [(old, new) for old, new in changes if old.strip() and new.strip()]
    guessed = [Program((Step(name, action),)) for action in _TIDYING]
    guessed += _keeps(name, changes)
    guessed += [Program((Step(name, "case", new=case),), 3) for case in CASES]
    for guess in (_dates, _numbers, _layouts, _cuts, _replacements):
        guessed += [program for change in changes for program in guess(name, *change)]
    return list(dict.fromkeys(guessed))


def _dates(name: str, old: str, new: str) -> Iterator[Program]:
    readings = [_as_dates(text) for text in (old, new)]
    alike = [pair for pair in product(*readings) if readings[0][pair[0]] == readings[1][pair[1]]]
    # 03/03/2014 does not show which part is the day.
    for first, second in alike if len({readings[0][first] for first, _ in alike}) == 1 else ():
        if sum(own == first for own, _ in alike) == len(alike):
            for padded in (second, re.sub("%([dm])", r"%-\1", second)):
                yield Program((Step(name, "date", first, padded),))


@cache
def _as_dates(text: str) -> dict[str, float]:
    if len(re.findall(r"\d+", text)) < 2:
        return {}
    texts = pl.Series([text])
    readings = {notation: parse_exactly(texts, notation)[0] for notation in date_notations(texts)}
    return {notation: seconds for notation, seconds in readings.items() if not np.isnan(seconds)}


def _numbers(name: str, old: str, new: str) -> Iterator[Program]:
    marks = [set(re.sub(r"[-+\d]", "", text)) for text in (old, new)]
    if re.sub(r"\D", "", old) != re.sub(r"\D", "", new) or not re.search(r"\d", old):
        return
    for styles in permutations(NUMBER_STYLES, 2):
        # Take only styles that have the example's marks, and no thousands separator that it lacks.
        if all(
            own <= set(NUMBER_STYLES[style]) and NUMBER_STYLES[style][0] in {"", *own}
            for own, style in zip(marks, styles, strict=True)
        ):
            yield Program((Step(name, "number", *styles),))


def _layouts(name: str, old: str, new: str) -> Iterator[Program]:
    if len(old) > LONGEST_CODE or not re.search(r"\d", old) or not (old + new).isascii():
        return
    bare_old, bare_new = (re.sub(r"[\W_]", "", text) for text in (old, new))
    zeros = len(bare_new) - len(bare_old)
    has_decimal_mark = any(re.fullmatch(r"-?\d*[.,]\d+|-\d+", text) for text in (old, new))
    if zeros >= 0 and bare_new == "0" * zeros + bare_old and not has_decimal_mark:
        layout = mask_of(new).replace("9", "0", zeros)
        yield Program((Step(name, "layout", mask_of(old), layout),))


def _keeps(name: str, changes: list[tuple[str, str]]) -> Iterator[Program]:
    """Guess `keep` steps (`12 oz` to `12`): one for each outline, with all dropped neighbours."""
    olds_by_outline = defaultdict(list)
    for old, new in changes:
        if re.search(r"\d", new) and len(new) < min(len(old), LONGEST_CODE):
            olds_by_outline[NUMBER if _PLAIN_NUMBER.fullmatch(new) else outline_of(new)].append(
                (old, new)
            )
    for outline, own in olds_by_outline.items():
        olds, news = (pl.Series(texts) for texts in zip(*own, strict=True))
        parts = around_kept(olds, outline)
        tidying = Step(name, "drop zeros"), Step(name, "drop noise")
        is_kept = (parts["kept"] == news) | (rewritten(parts["kept"], tidying) == news)
        parts = parts.filter(is_kept.fill_null(False))
        if beside := tuple(sorted({*parts["before"], *parts["after"]} - {""})):
            keep = Step(name, "keep", outline, beside=beside)
            for after in ((), tidying[:1], tidying[1:], tidying):
                yield Program((keep, *after))


def _cuts(name: str, old: str, new: str) -> Iterator[Program]:
    """Guess `cut` steps, as for `Paris, France` to `Paris`.

    The cut at `, France` is tried first, so the cut at any comma needs examples with other words.
    """
    tail = re.match(r"\s*(([^\w\s])\W*\w+)", old[len(new) :])
    if old.startswith(new) and tail:
        yield from (Program((Step(name, "cut", start),), 2) for start in tail.groups())


def _replacements(name: str, old: str, new: str) -> Iterator[Program]:
    """Guess `replace` steps from what differs between the texts' common first and last tokens."""
    olds, news = _TOKEN.findall(old), _TOKEN.findall(new)
    start = Prefix.similarity(olds, news)
    end = Postfix.similarity(olds[start:], news[start:])
    lost, added = ("".join(tokens[start : len(tokens) - end]) for tokens in (olds, news))
    if lost.strip() and (start or end) and not re.search(r"\d", lost + added):
        is_stray = not added and not (start and end) and not re.search(r"[\w.,]", lost)
        needed = 1 if is_stray and len(lost) > 1 else 2
        if not (start and end):  # The St of Main St says nothing about St Johns Road.
            action: Action = "replace end" if start else "replace start"
            yield Program((Step(name, action, lost, added),), needed)
        yield Program((Step(name, "replace", lost, added),), needed)
