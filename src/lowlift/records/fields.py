"""The columns by which records are compared, each in the form that its domain suggests."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Floats
from lowlift.domains.codes import Codes as CodeTexts
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.emails import Emails
from lowlift.domains.headings import heading_words, heads_labels
from lowlift.domains.numbers.digit_codes import DigitCodes
from lowlift.domains.numbers.plain import Numbers
from lowlift.domains.personal import are_names_of_people
from lowlift.domains.profiles import Role
from lowlift.domains.standards.coordinates import Coordinates
from lowlift.domains.standards.phones import PhoneDigits, Phones
from lowlift.domains.standards.postal_codes import PostalCodes, PostalDigits

MOST_FIELDS = 24
LONGEST_TEXT = 300  # characters; the start of a longer text stands for all of it
PHONE_DIGITS = 9  # The last ones are the same with or without a country's code.
FEWEST_NAMES = 0.05  # values for each filled row. With fewer, they are sorts of thing.
ABSENT = -1
_GIVEN_NAME = re.compile(r"\b(?:(?:first|given|fore|christian) ?name|vorname|pr[eé]nom|voornaam)$")


class Measure(IntEnum):
    """How two values are compared."""

    TEXT = 0  # by typing errors, or by the rare runs of letters that they share
    CODE = 1  # by typing errors alone
    AMOUNT = 2  # by their ratio


@dataclass(frozen=True, eq=False)
class Field:
    """A column's distinct `texts`, folded and sorted, and each row's code among them."""

    column: ProfiledColumn
    measure: Measure
    texts: pl.Series
    numbers: Floats  # for each text of an amount
    codes: Codes  # `ABSENT` where the cell is missing

    @property
    def name(self) -> str:
        return self.column.profile.name

    @property
    def is_date(self) -> bool:
        return self.column.profile.domain.is_date

    @property
    def is_quantity(self) -> bool:
        """Whether it says when or how much, which is what sets one event apart from the next."""
        return self.is_date or self.measure is Measure.AMOUNT

    @property
    def is_identifying(self) -> bool:
        """Whether it may name a thing, as a title, an address or a number on a card does."""
        profile = self.column.profile
        if self.is_quantity or isinstance(profile.domain, PostalCodes | PostalDigits | Coordinates):
            return False
        is_varied = len(self.texts) > FEWEST_NAMES * self.column.known_rows
        return profile.role in (Role.NAME, Role.KEY) or (is_varied and len(self.texts) > 2)

    @property
    def is_email(self) -> bool:
        return isinstance(self.column.profile.domain, Emails)

    @property
    def is_given_name(self) -> bool:
        return bool(_GIVEN_NAME.search(heading_words(self.name)))

    @cached_property
    def holds_full_names(self) -> bool:
        if self.measure is not Measure.TEXT or not self.is_identifying:
            return False
        texts = sorted({text.strip() for text in self.column.sample})
        return sum(" " in text for text in texts) > len(texts) / 2 and are_names_of_people(texts)

    @property
    def is_issued(self) -> bool:
        """Whether it holds codes that few rows share, as a customer's number is. Not phones."""
        is_phone = isinstance(self.column.profile.domain, Phones | PhoneDigits)
        is_rare = len(self.texts) > 0.3 * self.column.known_rows
        return self.measure is Measure.CODE and self.is_identifying and is_rare and not is_phone


def fields_of(
    columns: Sequence[ProfiledColumn], codes: Sequence[Codes], are_chosen: bool
) -> list[Field]:
    """Unless a person has chosen the columns, those in which no two rows can agree are left out."""
    fields = [one for one in map(_field, columns, codes, strict=True) if len(one.texts)]
    if not are_chosen:
        fields = [one for one in fields if len(one.texts) > 1 and not _numbers_the_rows(one)]
    ranked = sorted(fields, key=lambda one: (not one.is_identifying, -len(one.texts)))
    return [one for one in fields if one in ranked[:MOST_FIELDS]]


def _numbers_the_rows(field: Field) -> bool:
    if len(field.texts) < len(field.codes):
        return False
    return field.is_issued or bool(field.measure is Measure.AMOUNT and not field.column.decimals)


def _field(column: ProfiledColumn, codes: Codes) -> Field:
    measure = _measure(column)
    is_missing = column.is_missing | column.is_placeholder
    if isinstance(column.profile.domain, Coordinates):
        is_missing = is_missing | (column.parsed == 0)
    folded = _folded(column, measure)
    folded = folded.set(pl.Series(is_missing) | (folded == ""), None)
    places = (folded.rank("dense").cast(pl.Int32) - 1).fill_null(ABSENT).to_numpy()
    texts = folded.drop_nulls().unique().sort()
    numbers = np.full(len(texts), np.nan)
    if measure is Measure.AMOUNT:
        numbers[places[places != ABSENT]] = column.parsed[places != ABSENT]
    return Field(column, measure, texts, numbers, places[codes])


def _measure(column: ProfiledColumn) -> Measure:
    domain = column.profile.domain
    if domain.is_date or isinstance(domain, CodeTexts | DigitCodes | Coordinates):
        return Measure.CODE
    if not isinstance(domain, Numbers):
        return Measure.TEXT
    return (
        Measure.CODE if column.holds_years or heads_labels(column.profile.name) else Measure.AMOUNT
    )


def _folded(column: ProfiledColumn, measure: Measure) -> pl.Series:
    """Each value in lower case, without accents, and with single spaces for its punctuation."""
    domain = column.profile.domain
    plain = column.values.str.head(LONGEST_TEXT).str.normalize("NFKD").str.to_lowercase()
    words = plain.str.replace_all(r"[\u0300-\u036f'’]", "").str.replace_all(r"[\W_]+", " ")
    words = words.str.strip_chars()
    if measure is Measure.TEXT:
        return words
    code = words.str.replace_all(" ", "", literal=True)
    if isinstance(domain, Phones | PhoneDigits):
        return code.str.tail(PHONE_DIGITS)
    if domain.is_date:
        moments = (pl.Series(column.parsed, nan_to_null=True) * 1000).cast(pl.Int64)
        digits = moments.cast(pl.Datetime("ms")).dt.to_string("%Y%m%d%H%M%S")
        return digits.str.strip_suffix("000000").fill_null(code)
    if measure is Measure.AMOUNT or isinstance(domain, Coordinates):
        return pl.Series(column.parsed, nan_to_null=True).cast(pl.String).fill_null(code)
    return code
