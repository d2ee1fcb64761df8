"""Codes with a check digit: IBAN, ISBN, ISSN, EAN and the numbers of payment cards."""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple, Self

lazy from stdnum import ean, iban, isbn, issn, luhn

from lowlift.domains.cells import Cells
from lowlift.domains.codes import Codes
from lowlift.domains.headings import has_word
from lowlift.domains.numbers.digit_codes import DigitCodes

SchemeName = Literal["IBAN", "ISBN", "ISSN", "EAN", "card number"]
VALID_SHARE = 0.7
FEWEST_VALID = 5  # One code in ten has the right digit by chance.
MOST_TRIED = 40


class Scheme(NamedTuple):
    """A column is tried only if it has one of the `headings`, or codes of the `telling_shape`."""

    headings: str
    telling_shape: str
    accepts: Callable[[str], bool]

    def is_valid(self, text: str) -> bool:
        return self.accepts(re.sub(r"[\s\u2010-\u2015-]|\.0$", "", text))

    def holds_valid_codes(self, text: str) -> bool:
        """Whether the text is one valid code, or a list of them."""
        return self.is_valid(text) or all(map(self.is_valid, re.split(r"[,;|/\s]+", text.strip())))


SCHEMES: dict[SchemeName, Scheme] = {
    "IBAN": Scheme(
        "iban",
        r"^[A-Z]{2}\d\d( ?[A-Z\d]){11,30}$",
        lambda code: iban.is_valid(code, check_country=False),
    ),
    "ISBN": Scheme(
        "isbn", r"^97[89](-?\d){10}$|^\d-\d+-\d+-[\dX]$", lambda code: isbn.is_valid(code)
    ),
    "ISSN": Scheme("[epl]?issnl?", r"^\d{4}-\d{3}[\dX]$", lambda code: issn.is_valid(code)),
    # Its lengths differ only by leading zeros.
    "EAN": Scheme(
        "ean|gtin|upc|bar ?code",
        r"^[02-9]\d{12}$",
        lambda code: len(code) >= 8 and ean.is_valid(code.zfill(14)),
    ),
    "card number": Scheme(
        "card|cc|pan",
        r"^[3-6]\d{3}([ -]?\d{4}){3}$",
        lambda code: 12 <= len(code) <= 19 and luhn.is_valid(code),
    ),
}


class CheckedCodes(Codes, frozen=True, tag="checked codes"):
    """Codes such as the ISSN 0317-8471. Those of digits alone are `CheckedDigits`."""

    scheme: SchemeName

    is_self_checking = True

    @classmethod
    def recognise(cls, cells: Cells) -> Self | None:
        scheme = _scheme_of(cells)
        return cls(scheme) if scheme else None


class CheckedDigits(DigitCodes, frozen=True, kw_only=True, tag="checked digits"):
    """Codes such as the EAN 4006381333931."""

    scheme: SchemeName

    is_self_checking = True

    @classmethod
    def recognise(cls, cells: Cells) -> Self | None:
        scheme = _scheme_of(cells)
        plain = DigitCodes.recognise(cells) if scheme else None
        return cls(plain.decimal_mark, plain.extras, scheme=scheme) if scheme and plain else None


def _scheme_of(cells: Cells) -> SchemeName | None:
    if not cells.has_share(r"[0-9][0-9 -]{6}", VALID_SHARE):
        return None
    for name, scheme in SCHEMES.items():
        is_headed = has_word(cells.name, scheme.headings)
        if is_headed or cells.has_share(scheme.telling_shape, VALID_SHARE):
            distinct = cells.sample.unique().sort()
            tried = distinct.gather_every(len(distinct) // MOST_TRIED + 1)
            if sum(map(scheme.is_valid, tried)) >= max(VALID_SHARE * len(tried), FEWEST_VALID):
                return name
    return None
