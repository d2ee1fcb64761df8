"""Telling a person from a twin or a parent, who share a surname, an address and more."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA, JaroWinkler

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.domains.headings import heading_words
from lowlift.records.comparing import CLOSE, EQUAL, MISSING, Levels
from lowlift.records.fields import Field
from lowlift.records.pairs import halves
from lowlift.records.table import Records

GENERATION_YEARS = 15
LEAST_NAME_SIMILARITY = 0.7  # Tom and Thomas pass, and Tom and Theo do not.
_BIRTH = re.compile(r"birth|\bdob\b|\bborn\b|geburt|naissance|nacimiento")


class Relatives:
    """The fields in which relatives differ, and those that only the same person agrees in."""

    def __init__(self, records: Records) -> None:
        self._records = records
        fields = list(enumerate(records.fields))
        self._names = [at for at, one in fields if one.is_given_name]
        self._names = self._names or [at for at, one in fields if one.holds_full_names][:1]
        self._years = {at: years for at, one in fields if (years := _years(one)) is not None}
        self._proofs = [
            at for at, one in fields if at not in self._years and (one.is_issued or one.is_email)
        ]

    def are_apart(self, pairs: Ints, levels: Levels) -> Flags:
        is_open = ~(levels[:, self._proofs] == EQUAL).any(axis=1)
        is_open[is_open] = self.may_be(pairs[is_open], levels[is_open])
        return is_open

    def may_be(self, pairs: Ints, levels: Levels) -> Flags:
        """Whether they differ as relatives do. A couple may even share an e-mail address."""
        is_apart = np.zeros(len(pairs), np.bool_)
        for at in self._names:
            own = np.flatnonzero((levels[:, at] != MISSING) & (levels[:, at] < EQUAL))
            is_apart[own] |= _are_other_people(
                *map(self._records.texts.gather, self._held(pairs[own], at))
            )
        for at, years in self._years.items():
            own = np.flatnonzero((levels[:, at] != MISSING) & (levels[:, at] < CLOSE))
            ones, others = (
                years[one - self._records.offsets[at]] for one in self._held(pairs[own], at)
            )
            is_apart[own] |= abs(ones - others) >= GENERATION_YEARS
        return is_apart

    def _held(self, pairs: Ints, field: int) -> Iterator[Codes]:
        return (self._records.values[half, field] for half in halves(pairs))


def _years(field: Field) -> Floats | None:
    """For each text of a birth date its year, or of an age that age."""
    heading = heading_words(field.name)
    if heading == "age":
        return field.numbers
    if not _BIRTH.search(heading):
        return None
    return field.texts.str.extract(r"^(1[5-9]\d\d|20\d\d)").cast(pl.Float64).to_numpy()


def _are_other_people(ones: pl.Series, others: pl.Series) -> Flags:
    """Whether two names have other first words, or other endings such as Jr and Sr."""
    names = pl.DataFrame({"one": ones, "other": others})
    one, other = (pl.col(side).str for side in names.columns)
    first, other_first = one.extract(r"^(\S+)"), other.extract(r"^(\S+)")
    ending = r" (jr|sr|junior|senior|ii|iii|iv)$"
    parts = names.select(
        first=first,
        other_first=other_first,
        has_initial=one.head(1) == other.head(1),
        # The words may be in another order, or cut short.
        is_shared=one.contains(other_first, literal=True) | other.contains(first, literal=True),
        is_other_generation=(one.extract(ending).str.head(1) != other.extract(ending).str.head(1)),
    )
    firsts = parts["first"].to_list(), parts["other_first"].to_list()
    similarities = process.cpdist(*firsts, scorer=JaroWinkler.similarity)
    is_short_form = (similarities >= LEAST_NAME_SIMILARITY) & parts["has_initial"].to_numpy()
    is_typo = process.cpdist(*firsts, scorer=OSA.normalized_similarity) >= LEAST_NAME_SIMILARITY
    is_other_name = ~(is_short_form | is_typo | parts["is_shared"].to_numpy())
    return is_other_name | parts["is_other_generation"].fill_null(False).to_numpy()
