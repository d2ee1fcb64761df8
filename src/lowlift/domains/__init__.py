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
from lowlift.domains.unknown import Unknown

DOMAINS: list[type[Domain]] = [
    Dates,
    Lists,
    DigitCodes,
    Numbers,
    Amounts,
    Markup,
    Emails,
    Links,
    Sequences,
    Prose,
    Codes,
    Identifiers,
    Abbreviations,
    Categories,
    Names,
    Unknown,
]
"""Every domain. A column gets the first that recognises its cells, and the last takes any."""

__all__ = [
    "DOMAINS",
    "Abbreviations",
    "Amounts",
    "Categories",
    "Codes",
    "Dates",
    "DigitCodes",
    "Domain",
    "Emails",
    "Identifiers",
    "Links",
    "Lists",
    "Markup",
    "Names",
    "Numbers",
    "Prose",
    "Sequences",
    "Unknown",
]
