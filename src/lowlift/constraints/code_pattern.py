"""The shapes of a column's codes, such as five digits."""

import re
import string
from collections.abc import Iterator
from typing import Self

from lowlift.arrays import Ints
from lowlift.constraints.constraint import Constraint, Precedent, Profiles
from lowlift.constraints.sql_row import SqlRow
from lowlift.constraints.tables import Checked
from lowlift.domains.profiles import Role
from lowlift.errors import LowliftError
from lowlift.phrases import shown
from lowlift.sql_text import sql
from lowlift.text.shapes import fit_masks, mask_of

_CLASSES = {"9": string.digits, "A": string.ascii_uppercase, "a": string.ascii_lowercase}


class CodePattern(Constraint, frozen=True, tag="pattern"):
    """The shapes that a column's codes may have.

    Attributes
    ----------
    column : str
        The column's name.
    masks : tuple of str
        Each shape, with 9 for a digit, A for a capital and a for a small letter: AA-9999.
    """

    column: str
    masks: tuple[str, ...]

    evidence = "junk"

    @property
    def column_names(self) -> tuple[str, ...]:
        return (self.column,)

    def describe(self, profiles: Profiles) -> str:
        masks = " or ".join(map(shown, self.masks))
        return f"{shown(self.column)} does not have the pattern {masks}"

    def rows_breaking(self, table: Checked) -> Ints:
        fits = fit_masks(table.values(self.column).str.strip_chars(), self.masks).to_numpy()
        return table.rows_with(self.column, ~fits & ~table.is_missing(self.column))

    def sql(self, row: SqlRow) -> str:
        fits = " OR ".join(_has_mask(row.text(self.column), mask) for mask in self.masks)
        return f"NOT {row.is_missing(self.column)} AND NOT ({fits})"

    def after_reading(self, profiles: Profiles) -> Self:
        if not self.masks or any(not mask or mask != mask_of(mask) for mask in self.masks):
            raise LowliftError(
                f"the masks of {self.column!r} must have 9, A and a for digits and letters"
            )
        return self

    @classmethod
    def guess(cls, precedent: Precedent) -> Iterator[Self]:
        """The masks that a column's codes fit, unless they are serial numbers that will grow."""
        for _, column in precedent.columns():
            if (role := column.profile.role) not in (Role.NAME, Role.KEY):
                continue
            masks = sorted({mask.strip() for mask in column.masks})
            widths = {mask.replace("9", ""): mask for mask in masks}
            is_running_out = role is Role.KEY and re.match(r"\D*[89]\d*$", max(column.sample))
            if masks and len(widths) == len(masks) and not is_running_out:
                yield cls(column.profile.name, tuple(masks))


def _has_mask(text: str, mask: str) -> str:
    tests = [f"length({text}) = {len(mask)}"]
    for run in re.finditer(r"(.)\1*", mask, re.DOTALL):
        part = f"substr({text}, {run.start() + 1}, {len(run[0])})"
        tests.append(sql(t"trim({part:sql}, {_CLASSES.get(run[1], run[1])}) = ''"))
    return f"({' AND '.join(tests)})"
