"""Giving many values of a column each their own new text."""

import polars as pl

from lowlift.phrases import shown
from lowlift.steps.fix import Fix
from lowlift.steps.step import Pairs


class Map(Fix, frozen=True, tag="map"):
    """`pairs` has each old value with its new one. All change at once, so two can be exchanged."""

    pairs: Pairs

    quotes_cells = True

    def _words(self) -> str:
        old, new = self.pairs[0]
        more = f", and change {len(self.pairs) - 1:,} more" * (len(self.pairs) > 1)
        return f"write {shown(new)} for {shown(old)}{more}"

    def _lacks(self) -> str | None:
        is_valid = 0 < len(self.pairs) == len(dict(self.pairs))
        return None if is_valid else "'pairs' of an old value and a new one, with each old one once"

    def _rewrite(self, texts: pl.Series) -> pl.Series:
        return texts.replace(dict(self.pairs))
