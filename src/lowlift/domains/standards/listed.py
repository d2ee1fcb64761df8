"""The domains whose values are in a list: countries, states, languages, currencies and months.

Each has one domain for names, and one for short codes, which are not respelled as words are.
"""

from typing import Self

from lowlift.domains.abbreviations import Abbreviations
from lowlift.domains.cells import Cells
from lowlift.domains.domain import Domain
from lowlift.domains.standards import lexicons
from lowlift.domains.standards.iso import FEDERATIONS, Federation
from lowlift.domains.standards.lexicons import Lexicon, lexicon_of
from lowlift.domains.words import Words, are_words


class Listed(Domain, frozen=True):
    """What the domains have in common that have a lexicon."""

    @property
    def lexicon(self) -> Lexicon:
        raise NotImplementedError

    @classmethod
    def recognise(cls, cells: Cells) -> Self | None:
        if (lexicon := lexicon_of(cells)) is None:
            return None
        domain = next((one for one in cls._variants() if one.lexicon is lexicon), None)
        fits = Abbreviations.recognise if issubclass(cls, Abbreviations) else are_words
        return domain if domain and fits(cells) else None

    def as_written(self, found: Domain) -> Domain:
        return found if isinstance(found, Listed) and found.lexicon is self.lexicon else self

    @classmethod
    def _variants(cls) -> list[Self]:
        return [cls()]


class _OfCountries(Listed, frozen=True):
    @property
    def lexicon(self) -> Lexicon:
        return lexicons.COUNTRIES


class Countries(_OfCountries, Words, frozen=True, tag="countries"):
    """Names such as France and Ivory Coast."""


class CountryCodes(_OfCountries, Abbreviations, frozen=True, tag="country codes"):
    """Codes such as FR and FRA."""


class _OfStates(Listed, frozen=True):
    country: Federation

    @property
    def lexicon(self) -> Lexicon:
        return lexicons.STATES[self.country]

    @classmethod
    def _variants(cls) -> list[Self]:
        return list(map(cls, FEDERATIONS))


class States(_OfStates, Words, frozen=True, tag="states"):
    """Names such as Ohio and Quebec."""


class StateCodes(_OfStates, Abbreviations, frozen=True, tag="state codes"):
    """Codes such as OH and QC."""


class _OfLanguages(Listed, frozen=True):
    @property
    def lexicon(self) -> Lexicon:
        return lexicons.LANGUAGES


class Languages(_OfLanguages, Words, frozen=True, tag="languages"):
    """Names such as French and Hindi."""


class LanguageCodes(_OfLanguages, Abbreviations, frozen=True, tag="language codes"):
    """Codes such as fr and hin."""


class _OfCurrencies(Listed, frozen=True):
    @property
    def lexicon(self) -> Lexicon:
        return lexicons.CURRENCIES


class Currencies(_OfCurrencies, Words, frozen=True, tag="currencies"):
    """Names such as Euro and Yen."""


class CurrencyCodes(_OfCurrencies, Abbreviations, frozen=True, tag="currency codes"):
    """Codes such as EUR and JPY."""


class _OfMonths(Listed, frozen=True):
    @property
    def lexicon(self) -> Lexicon:
        return lexicons.MONTHS


class Months(_OfMonths, Words, frozen=True, tag="months"):
    """Names such as January and May."""


class MonthCodes(_OfMonths, Abbreviations, frozen=True, tag="month codes"):
    """Codes such as Jan and Feb."""
