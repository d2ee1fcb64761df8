"""Phone numbers."""

from collections.abc import Collection
from typing import Self

lazy import phonenumbers

from lowlift.domains.cells import Cells
from lowlift.domains.codes import Codes
from lowlift.domains.headings import has_word
from lowlift.domains.numbers.digit_codes import DigitCodes

FITTING_SHARE = 0.7
EXTENSION = r"(?i:[ ,;]*(?:ext|extension|x)[ .:=]*)\d{1,6}"
PHONE = rf"^\(?\+?(?:[-. ()/]*\d){{7,15}}(?:{EXTENSION})?$"
# No other code is written so, whatever the column's name.
_PLAINLY_PHONE = r"^(?:\+\d[-. ()\d]{9,}|\(\d{3}\) ?\d{3}-\d{4}$)"
_HEADINGS = r"\w*phone|tel|tel[eé]fon[eo]?|mobile|fax"
# Tried in turn for numbers with no country code. To load every region's plan takes too long.
_REGIONS = ("US", "GB", "FR", "ES", "AU", "NL", "CH", "BR", "MX", "IN", "CN", "JP", "IT", "DE")


class Phones(Codes, frozen=True, tag="phones"):
    """Numbers such as (202) 555-0141. Those of digits alone are `PhoneDigits`."""

    @classmethod
    def recognise(cls, cells: Cells) -> Self | None:
        is_plain = cells.has_share(_PLAINLY_PHONE, FITTING_SHARE)
        return cls() if is_plain or _are_headed_phones(cells) else None


class PhoneDigits(DigitCodes, frozen=True, tag="phone digits"):
    """Phone numbers such as 2025550141."""

    @classmethod
    def recognise(cls, cells: Cells) -> Self | None:
        return super().recognise(cells) if _are_headed_phones(cells) else None


def parse_phone(text: str, region: str | None) -> phonenumbers.PhoneNumber | None:
    try:
        return phonenumbers.parse(text, region)
    except phonenumbers.NumberParseException:
        return None


def region_of(texts: Collection[str]) -> str | None:
    """The region in which most of these numbers can be dialled as they stand, if there is one."""

    def valid_in(region: str) -> int:
        numbers = filter(None, (parse_phone(text, region) for text in texts))
        return sum(map(phonenumbers.is_valid_number, numbers))

    best, most = None, FITTING_SHARE * len(texts)
    for region in _REGIONS:
        if (valid := valid_in(region)) > most:
            best, most = region, valid
        if most >= 0.95 * len(texts):
            break
    return best


def _are_headed_phones(cells: Cells) -> bool:
    return has_word(cells.name, _HEADINGS) and cells.has_share(PHONE, FITTING_SHARE)
