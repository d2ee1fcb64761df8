"""What a column holds, and how its values are read and written."""

from lowlift.domains.abbreviations import Abbreviations
from lowlift.domains.categories import Categories
from lowlift.domains.codes import Codes
from lowlift.domains.dates.domain import Dates
from lowlift.domains.domain import Domain
from lowlift.domains.emails import Emails
from lowlift.domains.identifiers import Identifiers
from lowlift.domains.links import Links
from lowlift.domains.lists import Lists
from lowlift.domains.markup import Markup
from lowlift.domains.names import Names
from lowlift.domains.numbers.amounts import Amounts
from lowlift.domains.numbers.digit_codes import DigitCodes
from lowlift.domains.numbers.plain import Numbers
from lowlift.domains.prose import Prose
from lowlift.domains.sequences import Sequences
from lowlift.domains.standards.check_digits import CheckedCodes, CheckedDigits
from lowlift.domains.standards.coordinates import Latitudes, Longitudes
from lowlift.domains.standards.listed import (
    Countries,
    CountryCodes,
    Currencies,
    CurrencyCodes,
    LanguageCodes,
    Languages,
    MonthCodes,
    Months,
    StateCodes,
    States,
)
from lowlift.domains.standards.phones import PhoneDigits, Phones
from lowlift.domains.standards.postal_codes import PostalCodes, PostalDigits
from lowlift.domains.unknown import Unknown

DOMAINS: list[type[Domain]] = [
    Dates,
    Lists,
    CheckedDigits,
    PhoneDigits,
    PostalDigits,
    DigitCodes,
    Latitudes,
    Longitudes,
    Numbers,
    Amounts,
    Markup,
    Emails,
    Links,
    Sequences,
    Prose,
    CheckedCodes,
    Phones,
    PostalCodes,
    Codes,
    Identifiers,
    CountryCodes,
    StateCodes,
    LanguageCodes,
    CurrencyCodes,
    MonthCodes,
    Abbreviations,
    Countries,
    States,
    Languages,
    Currencies,
    Months,
    Categories,
    Names,
    Unknown,
]
"""Every domain. A column gets the first that recognises its cells, and the last takes any.

One with a standard stands just before the plain domain that it narrows, and has its proofs.
"""

__all__ = [
    "DOMAINS",
    "Abbreviations",
    "Amounts",
    "Categories",
    "CheckedCodes",
    "CheckedDigits",
    "Codes",
    "Countries",
    "CountryCodes",
    "Currencies",
    "CurrencyCodes",
    "Dates",
    "DigitCodes",
    "Domain",
    "Emails",
    "Identifiers",
    "LanguageCodes",
    "Languages",
    "Latitudes",
    "Links",
    "Lists",
    "Longitudes",
    "Markup",
    "MonthCodes",
    "Months",
    "Names",
    "Numbers",
    "PhoneDigits",
    "Phones",
    "PostalCodes",
    "PostalDigits",
    "Prose",
    "Sequences",
    "StateCodes",
    "States",
    "Unknown",
]
