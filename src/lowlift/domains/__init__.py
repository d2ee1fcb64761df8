"""What a column holds, and how its values are read and written."""

from lowlift.domains.categories import Categories
from lowlift.domains.codes import Codes
from lowlift.domains.dates.domain import Dates
from lowlift.domains.domain import Domain
from lowlift.domains.names import Names
from lowlift.domains.numbers.amounts import Amounts
from lowlift.domains.numbers.digit_codes import DigitCodes
from lowlift.domains.numbers.plain import Numbers
from lowlift.domains.prose import Prose

DOMAINS: list[type[Domain]] = [
    Dates,
    DigitCodes,
    Numbers,
    Amounts,
    Prose,
    Codes,
    Categories,
    Names,
]
"""Every domain. A column gets the first that recognises its cells, and the last takes any."""

__all__ = [
    "DOMAINS",
    "Amounts",
    "Categories",
    "Codes",
    "Dates",
    "DigitCodes",
    "Domain",
    "Names",
    "Numbers",
    "Prose",
]
