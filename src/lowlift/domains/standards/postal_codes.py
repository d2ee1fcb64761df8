"""Postal codes."""

from typing import Self

import polars as pl

from lowlift.domains.cells import Cells
from lowlift.domains.codes import Codes
from lowlift.domains.headings import has_word
from lowlift.domains.numbers.digit_codes import DigitCodes
from lowlift.text.searching import contains

FITTING_SHARE = 0.7
_HEADINGS = r"zip|\w*zipcode|post ?code|postal|postalcode|plz|postleitzahl|cep|pin ?code"
FORMATS = [
    r"\d{5}([- ]?\d{4})?|\d{3} \d\d",  # the United States, and much of Europe
    r"([A-Z]{1,2}-)?\d{4}",
    r"\d{3} ?\d{3}",
    r"\d{5}-?\d{3}",  # Brazil
    r"\d{3}-?\d{4}",  # Japan
    r"\d{4}-\d{3}",  # Portugal
    r"\d\d-\d{3}",  # Poland
    r"\d{4} ?[A-Z]{2}",  # the Netherlands
    r"[A-Z]\d[A-Z]([- ]?\d[A-Z]\d)?",  # Canada
    r"[A-Z]{1,2}\d[A-Z\d]?( *\d[A-Z]{2})?",  # the United Kingdom
    r"[A-Z]\d[\dW] ?[A-Z\d]{4}",  # Ireland
]


class PostalCodes(Codes, frozen=True, tag="postal codes"):
    """Codes such as SW1A 1AA and 02134-1001. Those of digits alone are `PostalDigits`."""

    @classmethod
    def recognise(cls, cells: Cells) -> Self | None:
        return super().recognise(cells) if _are_postal(cells) else None


class PostalDigits(DigitCodes, frozen=True, tag="postal digits"):
    """Postal codes such as 02134."""

    @classmethod
    def recognise(cls, cells: Cells) -> Self | None:
        return super().recognise(cells) if _are_postal(cells) else None


def have_format(texts: pl.Series, *formats: str) -> pl.Series:
    """Whether each text has one of the formats. A spreadsheet may have added a .0."""
    return contains(texts, rf"(?i)^\s*(?:{'|'.join(formats)})(\.0)?\s*$")


def _are_postal(cells: Cells) -> bool:
    if not has_word(cells.name, _HEADINGS):
        return False
    return have_format(cells.sample, *FORMATS).sum() >= FITTING_SHARE * len(cells.sample)
