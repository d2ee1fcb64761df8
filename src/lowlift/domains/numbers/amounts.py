"""Amounts: numbers with a currency, a unit or a multiple."""

from collections import Counter
from typing import Self

from lowlift.domains.cells import Cells
from lowlift.domains.numbers.grammar import (
    CURRENCY_SIGNS,
    DECIMAL_MARKS,
    MULTIPLES,
    DecimalMark,
    Extra,
    Grammar,
    Reading,
    read,
)
from lowlift.domains.numbers.plain import FEWEST_EXTRAS, Numbers
from lowlift.text.rewritings import Proof, Rewriting

UNIT_SHARE = 0.8  # With fewer cells in one unit, as in 4 WEEKS and 2 YEARS, a column is text.
FEWEST_MULTIPLIED = 10  # different values
_CURRENCIES = (
    "AED ARS AUD BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR JPY KES KRW MXN "
    "MYR NGN NOK NZD PKR PLN RMB RON RUB SAR SEK SGD THB TWD UAH USD VND ZAR Rs Rs."
)
_SYMBOLS = (
    "mg mcg µg g kg t lb lbs oz ml cl l mm cm m km in ft yd mi m² km² ha sqft ms s sec min h hr "
    "hrs yr yrs kb mb gb tb hz khz mhz ghz kw mw kwh mah hp cc mph kph mpg rpm kcal px"
)
CURRENCY_CODES = set(_CURRENCIES.split())
# Other letters that touch a number make a code of it, as in 12A, 5th and INV123.
KNOWN_UNITS = {*CURRENCY_CODES, *_SYMBOLS.split()}
_LONGEST = 40  # characters
_ALWAYS: tuple[Extra, ...] = ("brackets", "lakhs", "typographic")


class Amounts(Numbers, frozen=True, tag="amounts"):
    """Numbers such as $1,234.56, ($12.50), 5 kg, 12% and 19M, that all have one unit.

    The unit is a `prefix`, a `suffix`, or neither. A number in another unit is not parsed.
    """

    extras: tuple[Extra, ...] = _ALWAYS
    prefix: str = ""
    suffix: str = ""

    is_text = True
    proofs = Numbers.proofs | {  # for the unit
        Rewriting.SPACING: Proof.TEXT,
        Rewriting.STOCK_WORD: Proof.TEXT,
        Rewriting.CASE: Proof.MAJORITY,
        Rewriting.TYPO: Proof.MAJORITY,
    }

    @classmethod
    def recognise(cls, cells: Cells) -> Self | None:
        if not cells.has_share(rf"^\D{{0,6}}\d.{{0,{_LONGEST}}}$", UNIT_SHARE):
            return None
        texts = cells.tally.counts
        in_one_unit = {mark: _in_usual_unit(texts, mark) for mark in DECIMAL_MARKS}
        mark = max(in_one_unit, key=lambda mark: in_one_unit[mark].total())
        readings = in_one_unit[mark]
        if readings.total() < UNIT_SHARE * texts.total() or not _are_amounts(list(readings)):
            return None
        multiplied = sum(rows for one, rows in readings.items() if one.multiple)
        extras = (*_ALWAYS, "multiples") if multiplied >= FEWEST_EXTRAS else _ALWAYS
        usual = next(iter(readings))
        return cls(mark, extras, usual.prefix, usual.suffix)

    @property
    def grammar(self) -> Grammar:
        return Grammar(self.decimal_mark, self.extras, self.prefix, self.suffix)


def _in_usual_unit(texts: Counter[str], mark: DecimalMark) -> Counter[Reading]:
    """Read the texts, and count the cells of each reading that has the commonest unit."""
    by_unit: dict[tuple[str, str], Counter[Reading]] = {}
    for text, rows in texts.items():
        if (one := read(text, mark)) and has_true_unit(one):
            by_unit.setdefault((one.prefix, one.suffix), Counter())[one] += rows
    return max((by_unit[unit] for unit in sorted(by_unit)), key=Counter.total, default=Counter())


def has_true_unit(number: Reading) -> bool:
    prefix, suffix = number.prefix, number.suffix.partition("/")[0]
    if prefix and prefix not in KNOWN_UNITS and prefix[-1] not in CURRENCY_SIGNS:
        return False
    if not suffix[:1].isalpha() or suffix in KNOWN_UNITS:
        return True
    return len(suffix) > 1 and (number.after[0].isspace() or suffix.lower() in KNOWN_UNITS)


def _are_amounts(readings: list[Reading]) -> bool:
    if sum(len(one.whole) > 1 and one.whole[0] == "0" for one in readings) > len(readings) / 20:
        return False  # Codes are padded with zeros.
    if readings[0].has_unit:
        return True
    # 1B, 2B and 3B are codes, where 19M and 137K, or 1.5M, are amounts.
    if multiplied := [one for one in readings if one.multiple]:
        powers = {MULTIPLES[one.multiple] for one in multiplied}
        is_varied = len(powers) > 1 or any(one.fraction for one in multiplied)
        if is_varied and len(multiplied) >= FEWEST_MULTIPLIED:
            return True
    return sum(bool(one.extras - {"multiples"}) for one in readings) >= FEWEST_EXTRAS
