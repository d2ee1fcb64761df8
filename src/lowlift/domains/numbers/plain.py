"""Numbers without a unit."""

from typing import Self

import numpy as np
import polars as pl
from msgspec.structs import replace

from lowlift.arrays import Floats
from lowlift.domains.cells import PARSED_SHARE, Cells
from lowlift.domains.dates.formats import usual_date_notations
from lowlift.domains.domain import Domain
from lowlift.domains.numbers.grammar import DECIMAL_MARKS, DecimalMark, Extra, Grammar
from lowlift.domains.numbers.sql import number_steps
from lowlift.domains.sentinels import SENTINEL_NUMBERS
from lowlift.domains.sql import SqlSteps
from lowlift.text.rewritings import Proof, Rewriting
from lowlift.text.searching import contains

FEWEST_EXTRAS = 2  # A single (12) among plain numbers may be anything.
FEWEST_TEXTS = 3


class Numbers(Domain, frozen=True, tag="numbers"):
    """Numbers such as -1234.5, 1.234,5 and 1e6, and the `extras` that the column has too."""

    decimal_mark: DecimalMark = "."
    extras: tuple[Extra, ...] = ()

    is_text = False
    is_quantity = True
    proofs = Domain.proofs | {Rewriting.FORMAT: Proof.TEXT, Rewriting.TYPO: Proof.WITNESS}

    @classmethod
    def recognise(cls, cells: Cells) -> Self | None:
        found = cells.cached(_find_grammar)
        return found and cls(found.decimal_mark, tuple(found.extras))

    @property
    def notation(self) -> str:
        return self.decimal_mark

    @property
    def grammar(self) -> Grammar:
        return Grammar(self.decimal_mark, self.extras)

    def parse(self, texts: pl.Series) -> Floats:
        return self.grammar.parse(texts)

    def as_written(self, found: Domain) -> Domain:
        if not isinstance(found, Numbers) or found.is_text != self.is_text:
            return self
        extras = tuple(sorted({*self.extras, *found.extras}))
        return replace(self, decimal_mark=found.decimal_mark, extras=extras)

    def sql_steps(self) -> SqlSteps:
        return number_steps(self.grammar)


def _find_grammar(cells: Cells) -> Grammar | None:
    # With three groups, as in 612 345 678, a text is as likely to be a phone number.
    if not cells.has_share(r"\d", PARSED_SHARE) or usual_date_notations(cells.tally):
        return None
    sample, unread = cells.sample, {}
    for mark in DECIMAL_MARKS:
        unread[mark] = sample.filter(np.isnan(Grammar(mark).parse(sample)))
        if unread[mark].is_empty():
            return Grammar(mark)
    mark = min(unread, key=lambda mark: len(unread[mark]))
    if 1 - len(unread[mark]) / len(sample) < PARSED_SHARE:
        return None
    if _are_all_stand_ins(sample, unread[mark]):
        return None
    tried: tuple[Extra, ...] = ("brackets", "lakhs")
    extras = [
        extra
        for extra in tried
        if contains(unread[mark], Grammar(mark, [extra]).pattern).sum() >= FEWEST_EXTRAS
    ]
    return Grammar(mark, extras)


def _are_all_stand_ins(sample: pl.Series, unread: pl.Series) -> bool:
    """Whether the only number is one such as -1, which fills the gaps in a column of texts."""
    if unread.n_unique() < FEWEST_TEXTS:
        return False
    numbers = sample.filter(~sample.is_in(unread.implode())).cast(pl.Float64, strict=False)
    return set(numbers) <= set(SENTINEL_NUMBERS)
