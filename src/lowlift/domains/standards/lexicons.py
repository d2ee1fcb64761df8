"""A *lexicon* is all the names of one kind of thing, such as countries."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial

from rapidfuzz import process
from rapidfuzz.distance import OSA

from lowlift.domains.cells import Cells
from lowlift.domains.headings import has_word
from lowlift.domains.standards import iso, other_names
from lowlift.domains.standards.synonyms import Standard, bare, standard_of
from lowlift.text.folding import without_accents
from lowlift.text.words import TOKEN

LISTED_ROWS, LISTED_VALUES = 0.75, 0.5  # the shares of a column that ISO's list must cover
LONGEST_CODE = 3
GLANCED = 20  # cells
# The different things that a column must hold. Short codes are in some list by chance.
FEWEST_HEADED, FEWEST_NAMED, FEWEST_CODED = 3, 5, 10
LETTERS_A_SLIP, MOST_SLIPS = 5, 2
# Words for a group of things, or for none of them.
_GROUPS = """
    all total other others rest unknown none various multiple mixed world worldwide global national
    nationwide international overseas foreign abroad income countries region area developed average
    annual year quarter unspecified specified stated applicable available stateless ocean sea
"""
_LINKING_WORDS = {"and", "the", "des", "del", "der", "und", "van", "new", "city"}


@dataclass(frozen=True, eq=False)
class Lexicon:
    """ISO's `things`, which are quick to load, and the `other_names` that are right as well."""

    noun: str
    headings: str  # a regular expression for a word in the name of such a column
    things: Callable[[], iso.Things]
    other_names: Callable[[], Iterable[str]]
    needs_heading: bool = False

    @cached_property
    def standard(self) -> Standard:
        return standard_of(self.things())

    def knows(self, text: str) -> bool:
        """Whether the text is a name or a code of any kind."""
        return bare(text) in self.standard or bare(text) in self._other_names

    def mentions(self, text: str) -> bool:
        """Whether the text has a word of a name, as `Korea, South` has, or a word for a group."""
        words = _words(text)
        return not self._name_words.isdisjoint(words) or any(map(self.knows, words))

    def nearest(self, text: str) -> str | None:
        """The name that the text misspells, if only one thing has a name so near."""
        letters = bare(text)
        slips = min((len(letters) + 1) // LETTERS_A_SLIP, MOST_SLIPS)
        near = process.extract(letters, list(self._names), scorer=OSA.distance, score_cutoff=slips)
        best = [name for name, distance, _ in near if distance == near[0][1]]
        if len({self.standard[name] for name in best}) != 1:
            return None
        # Republic of Ireland is no slip for Iceland's name, and neither is Colorado CO a slip.
        differing = set(_words(text)) - set(_words(name := self._names[best[0]]))
        return name if any(len(word) > 2 and not self.knows(word) for word in differing) else None

    @cached_property
    def _names(self) -> dict[str, str]:
        names = (name for thing in self.things() for name in thing if not name.isupper())
        return {bare(name): name for name in names if len(name) > LONGEST_CODE}

    @cached_property
    def _other_names(self) -> dict[str, str]:
        return {bare(name): name for name in self.other_names()}

    @cached_property
    def _name_words(self) -> set[str]:
        names = [*self._names.values(), *self._other_names.values(), _GROUPS]
        return {word for word in _words(" ".join(names)) if len(word) > 2} - _LINKING_WORDS


COUNTRIES = Lexicon(
    "country", "country|countries|nation|land|pays|pa[ií]s", iso.countries, other_names.of_countries
)
STATES = {
    country: Lexicon(
        "state",
        "state|st|province|estado|uf|bundesland",
        partial(iso.states, country),
        other_names.of_states,
    )
    for country in iso.FEDERATIONS
}
# French and Thai may as well be nationalities or cuisines.
LANGUAGES = Lexicon(
    "language",
    "languages?|lang|langue|sprache|idioma",
    iso.languages,
    other_names.of_languages,
    needs_heading=True,
)
CURRENCIES = Lexicon(
    "currency", "currency|curr?|ccy|devise|moneda", iso.currencies, other_names.of_currencies
)
MONTHS = Lexicon("month", "month|mon", iso.months, other_names.of_months)
_LEXICONS = [MONTHS, *STATES.values(), COUNTRIES, LANGUAGES, CURRENCIES]


def lexicon_of(cells: Cells) -> Lexicon | None:
    """The lexicon that covers most of the cells, if any covers enough."""
    return cells.cached(_best_lexicon)


def _may_be_listed(cells: Cells) -> bool:
    """A glance at a few cells, which rules out most columns."""
    if len(cells.values) < FEWEST_HEADED:
        return False
    texts = cells.tally.texts
    few = list(map(bare, sorted(texts)[:: len(texts) // GLANCED + 1]))
    return any(2 * sum(map(one.standard.__contains__, few)) >= len(few) for one in _LEXICONS)


def _best_lexicon(cells: Cells) -> Lexicon | None:
    if not _may_be_listed(cells):
        return None
    rows = Counter(map(bare, cells.tally.texts))
    fits = {}
    for lexicon in _LEXICONS:
        listed = rows.keys() & lexicon.standard.keys()
        covered = sum(rows[name] for name in listed)
        if covered < LISTED_ROWS * rows.total() or len(listed) < LISTED_VALUES * len(rows):
            continue
        is_headed = has_word(cells.name, lexicon.headings)
        if (is_headed or not lexicon.needs_heading) and _are_enough(listed, lexicon, is_headed):
            fits[lexicon] = is_headed, covered
    return max(fits, key=fits.__getitem__, default=None)


def _are_enough(names: set[str], lexicon: Lexicon, is_headed: bool) -> bool:
    things = {lexicon.standard[name] for name in names}
    named = {lexicon.standard[name] for name in names if len(name) > LONGEST_CODE}
    return len(named) >= FEWEST_NAMED or len(things) >= (
        FEWEST_HEADED if is_headed else FEWEST_CODED
    )


def _words(text: str) -> list[str]:
    return TOKEN.findall(without_accents(text).lower())
