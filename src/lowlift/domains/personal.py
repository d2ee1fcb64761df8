"""Telling the columns that identify a person. Their values are stored or sent on only if asked."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pkgutil import iter_modules, resolve_name

import numpy as np
lazy from faker.providers import person

from lowlift.domains.column import ProfiledColumn
from lowlift.domains.headings import heading_words
from lowlift.domains.profiles import Role
from lowlift.table.dataset import Dataset
from lowlift.table.pairs import count_pairs

MOST_SHARE = 0.6  # of a column's distinct values
FEWEST_PEOPLE = 10  # With fewer values, two columns may pair off by chance.
FEWEST_DIGITS = 9

_PEOPLE = "patient|customer|client|employee|student|member|user|person|contact|owner|staff"
_HEADING = re.compile(
    rf"\b(?:(?:first|last|full|given|family|middle|maiden|sur|fore|nick|{_PEOPLE}) ?name"
    r"|e ?mail|(?:tele|cell)?phone|mobile|ssn|social security|national (?:id|insurance)|passport"
    r"|iban|dni|nino|birth ?(?:date|day)|date of birth|dob|born|geburtsdatum|naissance|nacimiento"
    r"|vorname|nachname|prénom|apellidos?|имя|фамилия|фио|姓名|氏名|이름|성명)"
    r"(?: (?:address|number|no|date|on|\d))?$|^(?:name|nom|nombre|nome|naam)$"
)
_PERSONAL_VALUE = re.compile(
    r"[^@\s]+@[^@\s]+\.\w+"  # an e-mail address
    r"|(?:\d{1,3}[-. ])?(?:\(?\d{3}\)?[-. ]?)?\d{3}[-. ](?:\d\d[- ])?\d{4}"  # a phone or an SSN
    r"|\+\d[-\d .()]{8,}|0\d{1,4}[ /-]\d[\d ]{5,}"  # a phone, in other countries
    r"|(?:\d{1,3}\.){3}\d{1,3}"  # an IP address
    r"|\d+\w? (?:\S+ )+(?i:st|street|ave|avenue|rd|road|lane|ln|drive|dr|way|blvd|court|ct)\b.*"
)
_MANY_DIGITS = re.compile(rf"(?:\D*+\d){{{FEWEST_DIGITS}}}")
_NO_CODE = re.compile(r"^-|^\d*[.,]\d+$|:")
_NAME = re.compile(r"[^\W\d_]+(?:[-'’., ]+[^\W\d_]+){0,4}\.?")
_STARTS = re.compile(r"(?:^|[,.] ?)([^\W\d_]{3,})")


def is_personal(column: ProfiledColumn) -> bool:
    """Whether the heading or the values show names, ways to reach people, or their numbers."""
    texts = list({text.strip() for text in column.sample})
    if len(texts) < 3:
        return False
    if _HEADING.search(heading_words(column.profile.name)):
        return True
    if column.profile.domain.is_date:
        return False
    if _are_most([text for text in texts if _PERSONAL_VALUE.fullmatch(text)], texts):
        return True
    if _are_most([text for text in texts if _is_card_number(text)], texts):
        return True
    return _are_issued_numbers(texts, len(column.values)) or are_names_of_people(texts)


def personal_columns(dataset: Dataset, columns: Sequence[ProfiledColumn]) -> set[int]:
    """The columns that are personal, and those that have one value for each person in them."""
    personal = {at for at, column in enumerate(columns) if is_personal(column)}
    sizes = [len(column.values) for column in columns]

    def are_paired(one: int, other: int) -> bool:
        most = 1.25 * min(sizes[one], sizes[other])
        return max(sizes[one], sizes[other]) <= most and (
            len(count_pairs(dataset, one, other)[0]) <= most
        )

    repeating = [at for at in personal if FEWEST_PEOPLE <= sizes[at] < dataset.height / 2]
    return personal | {
        at
        for at, column in enumerate(columns)
        if column.profile.role in (Role.CATEGORY, Role.DATE)
        and any(are_paired(at, other) for other in repeating)
    }


def _are_most(some: list[str], texts: list[str]) -> bool:
    return len(some) >= MOST_SHARE * len(texts)


def _is_card_number(text: str) -> bool:
    """Whether the text has the length of a payment card's number, and Luhn's check digit."""
    if len(text) < 12 or not re.fullmatch(r"([0-9][ -]?){12,19}", text):
        return False
    digits = [int(digit) for digit in reversed(re.sub("[ -]", "", text))]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _are_issued_numbers(texts: list[str], distinct: int) -> bool:
    """Whether these are long numbers of one width that lie far apart, unlike a table's own ids."""
    long = [text for text in texts if _MANY_DIGITS.match(text)]
    if not _are_most(long, texts):
        return False
    digits = [re.sub(r"\D", "", text) for text in long if not _NO_CODE.search(text)]
    width = max((widths := Counter(map(len, digits))), key=widths.__getitem__, default=0)
    usual = [text for text in digits if len(text) == width and not text.endswith("000")]
    if not FEWEST_DIGITS <= width <= 30 or not _are_most(usual, texts):
        return False
    spread = np.ptp(np.percentile(list(map(float, usual)), [10, 90]))
    return bool(spread > max(10.0 ** (width - 3), 20 * distinct))


def are_names_of_people(texts: list[str]) -> bool:
    names = [text for text in texts if _NAME.fullmatch(text)]
    # One word, such as Victoria or May, is as often something else.
    fewest = 3 if " " in "".join(names) else FEWEST_PEOPLE
    if len(names) < fewest or not _are_most(names, texts):
        return False
    # The given name comes first, or after a comma or a title.
    starts = (_STARTS.findall(name.lower()) for name in names)
    named = [words[0] for words in starts if not _given_names().isdisjoint(words)]
    return len(set(named)) >= fewest and _are_most(named, texts)


@cache
def _given_names() -> frozenset[str]:
    locales = (module.name for module in iter_modules(person.__path__))
    providers = (resolve_name(f"{person.__name__}.{locale}:Provider") for locale in locales)
    lists = (one.first_names for one in providers if not isinstance(one.first_names, property))
    return frozenset(name.lower() for names in lists for name in names)
