"""Phone numbers that cannot be dialled, or that are written unlike their column."""

import re
from collections import Counter
from functools import cached_property

import numpy as np
import polars as pl
lazy import phonenumbers

from lowlift.detectors.suspects import Suspect, by_column, one_pattern
from lowlift.domains import PhoneDigits, Phones
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.standards.phones import EXTENSION, PHONE, parse_phone, region_of
from lowlift.scoring.verdicts import Verdict
from lowlift.text.shapes import mask_of

USUAL_SHARE = 0.5
ONE_LAYOUT_SHARE = 0.95
RARE_SHARE = 0.05
TRIED_NUMBERS = 40
_ENDING = rf"(?:{EXTENSION})$"


@by_column
def find_phone_notations(column: ProfiledColumn) -> list[Suspect]:
    if not isinstance(column.profile.domain, Phones | PhoneDigits):
        return []
    book = _PhoneBook(column)
    if book.notation is None:
        return []
    is_other = (_notations(column.texts) != book.notation) & column.texts.str.contains(PHONE)
    others = column.texts_by_code(np.flatnonzero(is_other.to_numpy()))
    rewritten = {
        code: book.written(digits, text)
        for code, text in others.items()
        if (digits := book.usual_digits(text))
    }
    fault = "phone numbers in another notation"
    # A country code may be lost, so this is more than a respelling.
    return one_pattern(column, "format", fault, rewritten, "replace", Verdict.LIKELY)


@by_column
def find_impossible_phones(column: ProfiledColumn) -> list[Suspect]:
    """Find the numbers with too few or too many digits. Which are in use changes too often."""
    if not isinstance(column.profile.domain, Phones | PhoneDigits):
        return []
    book, lengths = _PhoneBook(column), _lengths(column.texts).to_numpy()
    is_rare = np.bincount(lengths, column.known_counts)[lengths] <= RARE_SHARE * column.known_rows
    is_one_number = column.texts.str.contains(rf"^[-+. ()\d]+(?:{EXTENSION})?$").to_numpy()
    texts = column.texts_by_code(np.flatnonzero(is_rare & is_one_number & ~column.is_missing))
    impossible = [code for code, text in texts.items() if book.is_impossible(text)]
    fault = "phone numbers with too few or too many digits"
    return one_pattern(column, "junk", fault, dict.fromkeys(impossible), "replace", Verdict.LIKELY)


class _PhoneBook:
    """How a column writes its phone numbers, and where they are dialled."""

    def __init__(self, column: ProfiledColumn) -> None:
        self.sample = pl.Series(column.sample, dtype=pl.String).str.strip_chars()
        notations = _notations(self.sample)
        self.notation = _commonest(notations.to_list(), USUAL_SHARE)
        self.usual = self.sample.filter(notations.eq_missing(self.notation)).to_list()
        self.numbers = [re.sub(_ENDING, "", text) for text in self.usual]

    @cached_property
    def region(self) -> str | None:
        distinct = self.sample.unique().sort()
        return region_of(distinct.gather_every(len(distinct) // TRIED_NUMBERS + 1).to_list())

    @cached_property
    def layouts(self) -> dict[int, str | None]:
        """The mask for each usual count of digits. None where the groups vary, as in Britain."""
        masks: dict[int, list[str]] = {}
        for mask in map(mask_of, self.numbers):
            masks.setdefault(mask.count("9"), []).append(mask)
        return {
            length: _commonest(own, ONE_LAYOUT_SHARE)
            for length, own in masks.items()
            if len(own) > RARE_SHARE * len(self.numbers)
        }

    @cached_property
    def extension_mark(self) -> str | None:
        endings = filter(None, (re.search(_ENDING, text) for text in self.usual))
        return _commonest([ending[0].rstrip("0123456789") for ending in endings], USUAL_SHARE)

    def is_impossible(self, text: str) -> bool:
        if self.region is None:
            return False
        # A foreign number may lack its plus.
        readings = filter(None, (parse_phone(text, self.region), parse_phone(f"+{text}", None)))
        return not any(
            phonenumbers.is_valid_number(one)
            or (one.country_code == self._country_code and phonenumbers.is_possible_number(one))
            or (text.startswith("+") and phonenumbers.is_possible_number(one))
            for one in readings
        )

    def usual_digits(self, text: str) -> str | None:
        """The digits as the column would have them. A foreign number needs its own notation."""
        own = _digits(re.sub(_ENDING, "", text))
        is_international = "+" in (self.notation or "")
        if ("+" in text) == is_international and len(own) in self.layouts:
            return own
        number = self.region and parse_phone(text, self.region)
        if not number or number.country_code != self._country_code:
            return None
        styles = phonenumbers.PhoneNumberFormat
        style = styles.E164 if is_international else styles.NATIONAL
        digits = _digits(re.sub(_ENDING, "", phonenumbers.format_number(number, style)))
        return digits if len(digits) in self.layouts else None

    def written(self, digits: str, text: str) -> str | None:
        """The digits in the column's layout, with the extension that the text has."""
        if not (layout := self.layouts[len(digits)]):
            return None
        ending = found[0] if (found := re.search(_ENDING, text)) else ""
        if ending and self.extension_mark:
            ending = self.extension_mark + _digits(ending)
        left = iter(digits)
        return "".join(next(left) if mark == "9" else mark for mark in layout) + ending

    @property
    def _country_code(self) -> int:
        return phonenumbers.country_code_for_region(self.region or "")


def _notations(texts: pl.Series) -> pl.Series:
    """The marks of each number, without their places: `+` and a space for +33 1 23 45 67 89."""
    numbers = texts.str.strip_chars().str.replace(_ENDING, "").alias("number").to_frame()
    marks = (
        pl.when(pl.col("number").str.contains(mark, literal=True)).then(pl.lit(mark))
        for mark in "+(-. /"
    )
    return numbers.select(pl.concat_str(marks, ignore_nulls=True)).to_series()


def _lengths(texts: pl.Series) -> pl.Series:
    return texts.str.replace(_ENDING, "").str.count_matches(r"\d")


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _commonest(texts: list[str], least_share: float) -> str | None:
    counts = Counter(sorted(texts)).most_common(1)
    return next((text for text, count in counts if count >= least_share * len(texts)), None)
