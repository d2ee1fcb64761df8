"""All that bears on whether two records are one entity, beside the learned weights."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from lowlift.arrays import Flags, Floats, Ints
from lowlift.records.comparing import (
    MISSING,
    Levels,
    Values,
    compare,
)
from lowlift.records.grouping import MOST_SCORE
from lowlift.records.relatives import Relatives
from lowlift.records.table import Records

SIMILARITIES = np.array([0, 0, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 1, 0.9], np.float32)  # by level
BLANK_COST = 0.25  # A blank counts so much of a difference, or two bare records would be alike.
# Weights that are learned with no labels can drift, so a score needs a likeness to go with it.
LEAST_LIKENESS, SCORE_PER_LIKENESS = 0.35, 20


@dataclass(frozen=True, eq=False)
class Judge:
    records: Records
    is_told_fields: bool  # A person has said which fields describe the entity.
    parting: dict[int, int] = field(default_factory=dict)  # by field, the least level of a match

    @cached_property
    def values(self) -> Values:
        return Values.of(self.records)

    @cached_property
    def are_people(self) -> bool:
        """A name that follows a title is an author's or an owner's."""
        fields = self.records.fields
        first = [one for one in fields if one.is_identifying and not one.is_issued][:1]
        has_names = any(one.holds_full_names for one in first)
        return has_names or any(one.is_given_name or one.is_email for one in fields)

    @cached_property
    def relatives(self) -> Relatives:
        return Relatives(self.records)

    @cached_property
    def _information(self) -> Floats:
        """How much each field tells: the surprise that two records agree in it."""
        counts = np.split(self.records.counts, self.records.offsets[1:-1])
        chances = [((own * (own - 1)).sum() + 1) / own.sum() ** 2 for own in counts]
        return 0.01 - np.log(chances)

    def compare(self, pairs: Ints) -> Levels:
        return compare(self.records, self.values, pairs)

    def likeness(self, levels: Levels) -> Floats:
        """The share of two records' information that agrees, from 0 to 1. It needs no learning."""
        agreeing, known = np.zeros(len(levels)), np.zeros(len(levels))
        for own, information in zip(levels.T, self._information, strict=True):
            agreeing += (SIMILARITIES * information)[own]
            known += information * (own != MISSING)
        return agreeing / ((1 - BLANK_COST) * known + BLANK_COST * self._usually_known)

    @cached_property
    def _usually_known(self) -> float:
        filled = np.add.reduceat(self.records.counts, self.records.offsets[:-1]) / len(self.records)
        return float((filled**2 * self._information).sum())

    def ceilings(self, pairs: Ints, levels: Levels) -> Floats:
        """The highest score that each pair may have, whatever the weights say."""
        ceilings = (self.likeness(levels) - LEAST_LIKENESS) * SCORE_PER_LIKENESS
        is_open = ceilings > 0
        is_open[is_open] = self.relatives.are_apart(pairs[is_open], levels[is_open])
        return np.where(is_open, -MOST_SCORE, ceilings)

    def are_parted(self, levels: Levels) -> Flags:
        own = levels[:, list(self.parting)]
        return ((own != MISSING) & (own < list(self.parting.values()))).any(axis=1)
