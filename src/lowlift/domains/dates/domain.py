"""Dates, with or without a time of day."""

from datetime import UTC, datetime, timedelta
from typing import Self

import numpy as np
import polars as pl

from lowlift.arrays import Floats
from lowlift.domains.cells import PARSED_SHARE, Cells
from lowlift.domains.dates.formats import (
    ISO_NOTATIONS,
    SECONDS_A_DAY,
    SECONDS_A_YEAR,
    parse_exactly,
    usual_date_notations,
    with_marks_in,
)
from lowlift.domains.dates.sql import can_parse, date_steps, iso_text
from lowlift.domains.domain import Domain
from lowlift.domains.sql import SqlSteps
from lowlift.text.rewritings import Proof, Rewriting


class Dates(Domain, frozen=True, tag="dates"):
    """`format` is for `strptime`, such as %d/%m/%Y."""

    format: str = "%Y-%m-%d"

    is_text = False
    is_quantity = True
    is_date = True
    proofs = Domain.proofs | dict.fromkeys([Rewriting.FORMAT, Rewriting.SPACING], Proof.TEXT)
    scale = SECONDS_A_DAY

    @classmethod
    def recognise(cls, cells: Cells) -> Self | None:
        """Take the format that parses the most cells. Cells in other formats count as dates too."""
        if not (notations := usual_date_notations(cells.tally)):
            return None
        texts = cells.tally.counts
        readings = {
            one: parse_exactly(cells.sample, one) for one in with_marks_in(texts, notations)
        }
        is_read = ~np.isnan(list(readings.values()))
        if not readings or is_read.any(axis=0).mean() < PARSED_SHARE:
            return None
        counts = is_read.sum(axis=1)
        tied = [one for one, count in zip(readings, counts, strict=True) if count == counts.max()]
        if "%y" not in tied[0]:
            return cls(tied[0])
        # 08-11-16 has three readings. Take the one with the least spread, since days mistaken for
        # years scatter the dates over decades.
        return cls(min(tied, key=lambda one: round(np.nanstd(readings[one]) / SECONDS_A_YEAR)))

    @property
    def notation(self) -> str:
        return self.format

    @property
    def has_short_years(self) -> bool:
        return "%y" in self.format

    def parse(self, texts: pl.Series) -> Floats:
        """An ISO date may come with or without its time, as a timestamp at midnight does."""
        seconds = parse_exactly(texts, self.format)
        if self.format in ISO_NOTATIONS and len(unread := np.flatnonzero(np.isnan(seconds))):
            other = ISO_NOTATIONS[self.format == ISO_NOTATIONS[0]]
            seconds[unread] = parse_exactly(texts.gather(unread), other)
        return seconds

    def spell(self, quantity: float) -> str:
        moment = datetime(1970, 1, 1) + timedelta(seconds=quantity)
        return moment.isoformat(" ").removesuffix(" 00:00:00")

    def stored(self, quantity: float) -> str:
        return self.spell(quantity)

    def sql_text(self, column: str) -> str:
        return iso_text(column)

    def sql_steps(self) -> SqlSteps:
        return date_steps(self.format)

    @property
    def is_parsed_in_sql(self) -> bool:
        return can_parse(self.format)

    def _parse_bound(self, bound: float | str) -> float:
        return datetime.fromisoformat(str(bound)).replace(tzinfo=UTC).timestamp()
