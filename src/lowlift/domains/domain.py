"""What every domain can do. Each domain has a file of its own, and a line in `DOMAINS`."""

from collections.abc import Iterable
from typing import ClassVar, Self

import msgspec
import numpy as np
import polars as pl

from lowlift.arrays import Floats
from lowlift.domains.cells import Cells
from lowlift.domains.sql import SqlSteps, session_text
from lowlift.errors import LowliftError
from lowlift.text.rewritings import Proof, Proofs, Rewriting


class Domain(
    msgspec.Struct, frozen=True, tag_field="kind", forbid_unknown_fields=True, omit_defaults=True
):
    """What a column holds, and how it writes it.

    The domains are the classes of `lowlift.domains`: `Numbers`, `Amounts`, `DigitCodes`, `Dates`,
    `Categories`, `Names`, `Prose`, `Codes`, `Identifiers`, `Abbreviations`, `Lists`, `Markup`,
    `Links`, `Emails`, `Sequences` and `Unknown`. Others narrow these to a standard, as
    `Countries`, `Latitudes` and `Phones` do.

    Examples
    --------
    >>> import polars as pl
    >>> from lowlift.domains import Amounts
    >>> dollars = Amounts(prefix="$")
    >>> dollars.kind, dollars.parse(pl.Series(["$1,234.50", "($5)", "€5"])).tolist()
    ('amounts', [1234.5, -5.0, nan])
    """

    is_text: ClassVar[bool] = True  # Its values have words or signs, which can be misspelt.
    is_quantity: ClassVar[bool] = False  # Its values have a size, so they can be put in bins.
    is_date: ClassVar[bool] = False
    is_self_checking: ClassVar[bool] = (
        False  # A value shows whether it is valid, whatever its shape.
    )
    # What `parse` gives is divided by this for relations and SQL, which count dates in days.
    scale: ClassVar[int] = 1
    # The rewritings that can keep the meaning of its values. No other is made unasked.
    proofs: ClassVar[Proofs] = frozendict.fromkeys(
        [Rewriting.TRIMMING, Rewriting.BYTES], Proof.TEXT
    )

    @classmethod
    def recognise(cls, cells: Cells) -> Self | None:
        """Return the domain as these cells write it, or None if they hold something else."""
        raise NotImplementedError

    @property
    def kind(self) -> str:
        """Its name in a rules file, such as numbers or dates."""
        return str(self.__struct_config__.tag)

    @property
    def notation(self) -> str | None:
        """For numbers, the decimal mark. For dates, a format such as %Y-%m-%d."""
        return None

    def parse(self, texts: pl.Series) -> Floats:
        """Return each text as a number, or as seconds since 1970; NaN where it is neither.

        Parameters
        ----------
        texts : Series
            Some of the column's texts.
        """
        return np.full(len(texts), np.nan)

    def spell(self, quantity: float) -> str:
        """Write what `parse` gives independently of any locale, for messages and bins' labels."""
        return f"{quantity:.15g}"

    def stored(self, quantity: float) -> float | str:
        """A bin's edge or a range's bound, as a rules file holds it."""
        return quantity

    def parse_bounds(
        self, column: str, bounds: Iterable[float | str], noun: str = "bin edges"
    ) -> list[float]:
        """The reverse of `stored`, for bounds that a person may have written."""
        try:
            return list(map(self._parse_bound, bounds))
        except ValueError:
            kind = "dates such as 2020-12-31" if self.is_date else "numbers"
            raise LowliftError(f"the {noun} of {column!r} must be {kind}") from None

    def as_written(self, found: Domain) -> Domain:
        """This domain from saved rules, in the notation of the one `found` in a new table."""
        return found if type(found) is type(self) else self

    def sql_text(self, column: str) -> str:
        """SQL for a cell's text."""
        return session_text(column)

    def sql_steps(self) -> SqlSteps:
        """The SQL that gives a cell's `amount`: what `parse` gives, divided by `scale`."""
        raise NotImplementedError

    @property
    def is_parsed_in_sql(self) -> bool:
        """Whether `sql_steps` reads all that `parse` does."""
        return self.is_quantity

    def _parse_bound(self, bound: float | str) -> float:
        return float(bound)
