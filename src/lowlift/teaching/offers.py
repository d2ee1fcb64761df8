"""What else a person may mean by a correction: the steps that would make it, and others like it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import polars as pl

from lowlift.errors import LowliftError
from lowlift.phrases import shown
from lowlift.steps import FIXES, Fix, Rename, ReplacePattern
from lowlift.steps.fix import Corrections, rewritten
from lowlift.text.shapes import mask_of, mask_pattern

MOST_OFFERS = 3
FEW_VALUES = 5
MOST_CORRECTIONS = 12
_CODED_ENDING = re.compile(r"\W+[A-Z\d][A-Z\d\W]{1,9}")


class Offer(NamedTuple):
    text: str
    steps: tuple[Fix, ...]


def offers_after(column: str, values: pl.Series, corrections: Corrections) -> list[Offer]:
    """Steps that explain some corrections, and would change more of the column's `values`.

    A person sees what each does before it is made, so one correction is enough. None may change a
    text that the person has written.
    """
    corrections = corrections[:: len(corrections) // MOST_CORRECTIONS + 1]
    olds, news = (pl.Series(texts, dtype=pl.String) for texts in zip(*corrections, strict=True))
    explained = {}
    for offer in dict.fromkeys(_guesses(column, corrections)):
        count = (rewritten(olds, offer.steps) == news).sum()
        if count and (rewritten(news, offer.steps) == news).all():
            explained[offer] = count
    offers: list[Offer] = []
    results = [values]
    for offer in sorted(explained, key=lambda one: -explained[one]):
        result = rewritten(values, offer.steps)
        if not any(map(result.equals, results)):
            offers.append(offer)
            results.append(result)
        if len(offers) == MOST_OFFERS:
            break
    # Only the first may be in view, and a step for a few values saves little work.
    reach = {
        offer: (result != values).sum() for offer, result in zip(offers, results[1:], strict=True)
    }
    return sorted(offers, key=lambda one: reach[one] < FEW_VALUES and not _is_rename(one))


def _is_rename(offer: Offer) -> bool:
    return isinstance(offer.steps[0], Rename)


def _guesses(column: str, corrections: Corrections) -> Iterator[Offer]:
    """Of those that explain as much, the earlier is offered first."""
    name = shown(column)
    for old, new in corrections:
        yield Offer(
            f"{name}: change {shown(old)} to {shown(new)} in every row",
            (Rename(column, (old,), new),),
        )
    filled = [(old, new) for old, new in corrections if old.strip() and new.strip()]
    for old, new in filled:
        # The MA of `Boston, MA` is one of many such codes, where a word would stand for itself.
        if old.startswith(new) and _CODED_ENDING.fullmatch(ending := old[len(new) :]):
            step = ReplacePattern(column, rf"(\S){mask_pattern(mask_of(ending))}$", "$1")
            yield Offer(f"{name}: drop every ending like “{ending}”", (step,))
    for kind in FIXES:
        with suppress(LowliftError):
            for steps, _ in kind.guess(column, filled):
                yield Offer("; ".join(step.describe() for step in steps), steps)
