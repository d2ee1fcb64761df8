"""What a step makes of a column's texts: the changes that are sure, and those in doubt."""

from typing import NamedTuple, Self

import polars as pl


class Doubt(NamedTuple):
    """Texts that a step leaves for a person to judge. Each series has an entry for every text."""

    fault: str  # It ends the sentence "The column has ...".
    is_doubted: pl.Series
    suggestions: pl.Series


class Changes(NamedTuple):
    sure: pl.Series  # the new texts, with null for each that is left
    doubts: tuple[Doubt, ...] = ()

    def doubting(
        self, fault: str, is_doubted: pl.Series, suggestions: pl.Series | None = None
    ) -> Self:
        """List some of the sure changes instead of making them, perhaps with other suggestions."""
        is_doubted = is_doubted.fill_null(False) & self.sure.is_not_null()
        doubt = Doubt(fault, is_doubted, self.sure if suggestions is None else suggestions)
        return self._replace(sure=self.sure.set(is_doubted, None), doubts=(*self.doubts, doubt))

    def among(self, is_open: pl.Series) -> Self:
        """Leave the other texts as they are, and unlisted."""
        doubts = (one._replace(is_doubted=one.is_doubted & is_open) for one in self.doubts)
        return self._replace(sure=self.sure.set(~is_open, None), doubts=tuple(doubts))

    def without_unchanged(self, texts: pl.Series) -> Self:
        """Neither change nor list a text that is already as it would be written."""
        doubts = (
            one._replace(is_doubted=one.is_doubted & one.suggestions.ne_missing(texts))
            for one in self.doubts
        )
        is_same = self.sure.eq_missing(texts)
        return self._replace(sure=self.sure.set(is_same, None), doubts=tuple(doubts))
