"""What a column holds: numbers, amounts, dates, e-mail addresses or the names of a standard."""

import string
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Literal, Self

import numpy as np
from msgspec import structs

from lowlift import domains
from lowlift.arrays import Flags
from lowlift.constraints.cell_constraint import CellConstraint
from lowlift.constraints.constraint import Precedent, Profiles
from lowlift.constraints.sql_row import SqlRow
from lowlift.constraints.tables import Checked
from lowlift.domains import Amounts, Dates, Domain, Emails, Numbers
from lowlift.domains.numbers.grammar import DECIMAL_MARKS, read
from lowlift.domains.profiles import ImpliedProfile, Profile
from lowlift.domains.sql import among, folded
from lowlift.domains.standards.listed import Listed
from lowlift.domains.stated import stated_domain
from lowlift.errors import LowliftError
from lowlift.phrases import shown

Holding = Literal["number", "amount", "date", "email", "country", "language", "currency", "month"]
_PLAIN: dict[Holding, Domain] = {
    "amount": Amounts(),
    "number": Numbers(),
    "date": Dates(),
    "email": Emails(),
    "country": domains.Countries(),
    "language": domains.Languages(),
    "currency": domains.Currencies(),
    "month": domains.Months(),
}
_EMAIL = r"^[^@ ]+@[^@ ]+\.[^@ ]+$"  # as much as SQL can test
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


class InDomain(CellConstraint, frozen=True, tag="domain"):
    """Each cell of the `column` is missing, or is what the column `holds`.

    Attributes
    ----------
    column : str
        The column's name.
    holds : str
        One of number, amount, date, email, country, language, currency and month.
    format : str or None
        For a date, a format such as %d/%m/%Y. For a number or an amount, an example such as
        1.234,5 or £1,234.50. By default, it is as the column is declared, or else plain.
    """

    holds: Holding
    format: str | None = None

    evidence = "format"

    def describe(self, profiles: Profiles) -> str:
        domain = profiles[self.column].domain
        wanted: str = "e-mail address" if self.holds == "email" else self.holds
        if isinstance(domain, Dates):
            wanted = f"date in the format {domain.format}"
        elif isinstance(domain, Amounts) and (unit := domain.prefix or domain.suffix):
            wanted = f"amount in {unit}"
        return f"{shown(self.column)} is no {wanted}"

    def is_wrong(self, table: Checked) -> Flags:
        domain = table.profiles[self.column].domain
        if domain.is_quantity:
            fits = ~np.isnan(table.quantities(self.column))
        else:
            texts = table.values(self.column).str.strip_chars()
            if self.holds == "email":
                fits = texts.str.contains(_EMAIL).to_numpy()
            else:
                fits = texts.str.to_lowercase().is_in(_names(self.holds)).to_numpy()
        return ~fits & ~table.is_missing(self.column)

    def sql(self, row: SqlRow) -> str:
        text = row.text(self.column)
        if row.profiles[self.column].domain.is_quantity:
            fits = f"{row.parsed(self.column)} IS NOT NULL"
        elif self.holds == "email":
            fits = f"{text} LIKE '_%@_%._%' AND {text} NOT LIKE '%@%@%' AND {text} NOT LIKE '% %'"
        else:
            fits = among(folded(text), _names(self.holds))
        return f"NOT {row.is_missing(self.column)} AND NOT ({fits})"

    def reading(self, profile: Profile) -> Profile:
        if isinstance(profile, ImpliedProfile):
            profile = replace(profile, has_open_notation=False)
        if self.format is None and _holding(profile.domain) == self.holds:
            return profile
        domain = stated_domain(self.column, profile.role, self._domain(), None)
        return replace(profile, domain=domain)

    def after_reading(self, profiles: Profiles) -> Self:
        if _holding(profiles[self.column].domain) != self.holds:
            raise LowliftError(f"{self.column!r} is given two domains")
        return self

    def _domain(self) -> Domain:
        plain = _PLAIN[self.holds]
        if self.format is None and self.holds != "amount":
            return plain
        if isinstance(plain, Dates):
            return Dates(str(self.format))
        if not isinstance(plain, Numbers):
            raise LowliftError(f"{self.column!r} holds no numbers or dates, so it has no format")
        for mark in DECIMAL_MARKS:
            if (example := read(self.format or "", mark)) is None:
                continue
            if isinstance(plain, Amounts):
                extras = (*plain.extras, "multiples") if example.multiple else plain.extras
                return Amounts(mark, extras, example.prefix, example.suffix)
            if not (example.has_unit or example.multiple):
                return structs.replace(plain, decimal_mark=mark)
        example_text = "£1,234.50" if self.holds == "amount" else "1.234,5"
        raise LowliftError(
            f"the format of {self.column!r} must be an example such as {example_text}"
        )

    @classmethod
    def guess(cls, precedent: Precedent) -> Iterator[Self]:
        """The names of countries and languages vary too much to be required unasked."""
        for _, column in precedent.columns():
            domain = column.profile.domain
            if (holds := _holding(domain)) and not isinstance(
                domain, domains.Countries | domains.Languages
            ):
                yield cls(column.profile.name, holds)


def _holding(domain: Domain) -> Holding | None:
    for holds, plain in _PLAIN.items():
        if isinstance(domain, Listed) and isinstance(plain, Listed):
            if domain.lexicon is plain.lexicon:
                return holds
        elif isinstance(domain, type(plain)) and domain.is_quantity == plain.is_quantity:
            return holds
    return None


@cache
def _names(holds: Holding) -> list[str]:
    """A standard's names and codes in lower case, also as SQLite gives it, which keeps É."""
    plain = _PLAIN[holds]
    assert isinstance(plain, Listed)
    names = {name for thing in plain.lexicon.things() for name in thing if name}
    partly = {form.translate(_ASCII_LOWER) for name in names for form in (name, name.upper())}
    return sorted(partly | {name.lower() for name in names})
