"""What the constraints have in common that judge each value of one column by itself."""

from collections.abc import Sequence
from typing import Self

from lowlift.arrays import Flags, Ints
from lowlift.constraints.constraint import Constraint, Precedent
from lowlift.constraints.tables import Checked

KIND_ALARMS = 0.0002  # the share of correct rows that may break those learned of one kind


class CellConstraint(Constraint, frozen=True):
    column: str

    @property
    def column_names(self) -> tuple[str, ...]:
        return (self.column,)

    def is_wrong(self, table: Checked) -> Flags:
        """Whether each distinct value of the column breaks it."""
        raise NotImplementedError

    def rows_breaking(self, table: Checked) -> Ints:
        return table.rows_with(self.column, self.is_wrong(table))

    @classmethod
    def learn(cls, precedent: Precedent) -> Sequence[Self]:
        """The guesses that no row breaks, unless that may well be luck.

        A column with few exceptions might have had none, so such columns show how often the
        others will have one in new rows. This is Good and Turing's estimate, smoothed.
        """
        table = precedent.table
        exceptions = {
            one: int(table.counts(one.column)[one.is_wrong(table)].sum())
            for one in cls.guess(precedent)
        }
        near_misses = sum(1 / rows for rows in exceptions.values() if rows)
        if near_misses > KIND_ALARMS * table.dataset.height:
            return []
        return [one for one, rows in exceptions.items() if not rows]
