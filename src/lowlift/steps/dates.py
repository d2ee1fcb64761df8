"""Writing dates in another format."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np
import polars as pl
from msgspec import field

from lowlift.domains.dates.centuries import full_years_in, to_centuries
from lowlift.domains.dates.formats import (
    TIME_OF_DAY,
    date_notations,
    is_date_format,
    parse_exactly,
)
from lowlift.phrases import shown
from lowlift.steps.changes import Changes
from lowlift.steps.fix import Corrections, Fix, Program, only
from lowlift.steps.rivals import Votes, against_rival

_NUMERIC_FIELD = "%-?[dmyY]"


class ReformatDates(Fix, frozen=True, tag="date"):
    """`old` and `new` are formats for `strftime`, such as %d/%m/%Y."""

    old: str = field(name="from")
    new: str = field(name="to")
    years: tuple[int, ...] = ()  # the first and last that examples wrote for two-digit years

    is_respelling = True
    is_conversion = True

    def _words(self) -> str:
        return f"rewrite dates from {shown(self.old)} to {shown(self.new)}"

    def _lacks(self) -> str | None:
        if can_write(self.old) and can_write(self.new):
            return lack_of_years(self.years)
        return "'from' and 'to' as date formats such as %Y-%m-%d"

    def _changes(self, texts: pl.Series, witnesses: pl.Series) -> Changes:
        written, has_sure_century = self._converted(texts, self.old, witnesses)
        changes, fault = Changes(written), "dates whose order of day and month is in doubt"
        days = witnesses.str.strip_chars().str.replace(TIME_OF_DAY, "").unique()
        for rival in (self.new, *_other_orders(self.old)):
            changes = against_rival(
                changes,
                self._converted(texts, rival, witnesses)[0],
                _votes(days, self.old, rival),
                fault,
                needs_proof=rival == self.new,
            )
        return changes.doubting("dates whose century is in doubt", ~has_sure_century)

    def _converted(
        self, texts: pl.Series, notation: str, witnesses: pl.Series
    ) -> tuple[pl.Series, pl.Series]:
        """The texts that fit the notation, in the new one; and whether each century is sure."""
        moments = _moments(texts, notation)
        is_sure = moments.is_not_null()
        if _adds_century(notation, self.new) and is_sure.any():
            moments, is_sure = self._in_centuries(moments, notation, witnesses)
        written = moments.dt.strftime(self.new)
        # Rewrite a date only if the new format loses neither its time of day nor its century.
        return only(_moments(written.fill_null(""), self.new) == moments, written), is_sure

    def _in_centuries(
        self, moments: pl.Series, notation: str, witnesses: pl.Series
    ) -> tuple[pl.Series, pl.Series]:
        years = pl.concat([moments, _moments(witnesses, notation)]).dt.year()
        known = np.array([*self.years, *full_years_in(witnesses)], np.int64)
        return to_centuries(moments, years, known)

    @classmethod
    def guess(cls, column: str, corrections: Corrections) -> Iterator[Program]:
        years: dict[tuple[str, str], list[int]] = defaultdict(list)
        for old, new in corrections:
            olds, news = _readings(old), _readings(new)
            alike = [(one, other) for one, other in product(olds, news) if olds[one] == news[other]]
            # 03/03/2014 does not show which part is the day.
            for first, second in alike if len({first for first, _ in alike}) == 1 else ():
                years[first, second] += full_years_in(pl.Series([new])).tolist()
        for (first, second), shown_years in years.items():
            is_needed = shown_years and _adds_century(first, second)
            ends = tuple(sorted({min(shown_years), max(shown_years)})) if is_needed else ()
            for padded in (second, re.sub("%([dm])", r"%-\1", second)):
                if can_write(first) and can_write(padded):
                    yield Program((cls(column, first, padded, ends),))


def lack_of_years(years: tuple[int, ...]) -> str | None:
    return None if all(0 < year < 10_000 for year in years) else "'years' such as [1955, 2005]"


def _moments(texts: pl.Series, notation: str) -> pl.Series:
    seconds = pl.Series(parse_exactly(texts, notation), nan_to_null=True)
    return (seconds * 1000).round().cast(pl.Int64).cast(pl.Datetime("ms"))


def _adds_century(old: str, new: str) -> bool:
    return "%y" in old and "%y" not in new


def _other_orders(notation: str) -> list[str]:
    """The formats that differ from this one only in the order of day, month and year."""
    fields = re.findall(_NUMERIC_FIELD, notation)
    by_letter = {one[-1].lower(): one for one in fields}
    if len(fields) != 3 or len(by_letter) != 3 or fields[0] == "%Y":
        return []
    template = re.sub(_NUMERIC_FIELD, "{}", notation.replace("{", "{{").replace("}", "}}"))
    orders = ("dmy", "mdy", "ymd") if "%y" in fields else ("dmy", "mdy")
    formats = (template.format(*(by_letter[letter] for letter in order)) for order in orders)
    return [one for one in formats if one != notation]


def _votes(days: pl.Series, *notations: str) -> Votes:
    """Dates that are punctuated like the notations vote. If none of them can, all dates do."""
    formats = [re.sub("[ T]%-?[HI].*", "", notation) for notation in notations]
    votes = Votes.of(*(parse_exactly(days, one) for one in formats))
    if any(votes):
        return votes
    days = days.str.replace_all("[-.]", "/").str.replace(r"^(\d\d?/\d\d?/)\d\d(\d\d)$", "$1$2")
    formats = [re.sub("(?<!%)[-.]", "/", one).replace("%Y", "%y") for one in formats]
    return Votes.of(*(parse_exactly(days, one) for one in formats))


@cache
def can_write(notation: str) -> bool:
    try:
        pl.Series([0], dtype=pl.Datetime("ms")).dt.strftime(notation)
    except pl.exceptions.PolarsError:
        return False
    return is_date_format(notation)


@cache
def _readings(text: str) -> dict[str, str]:
    """The moment that the text stands for, but for its century, in each format that it fits."""
    if len(re.findall(r"\d+", text)) < 2:
        return {}
    texts = pl.Series([text])
    moments = {notation: _moments(texts, notation)[0] for notation in date_notations(texts)}
    return {notation: f"{one:%y-%m-%d %T.%f}" for notation, one in moments.items() if one}
