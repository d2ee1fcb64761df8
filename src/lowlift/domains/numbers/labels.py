"""Whether a column's numbers name things, so that they must stay as they are written."""

from lowlift.domains.cells import Cells
from lowlift.domains.headings import has_word, heads_labels
from lowlift.domains.numbers.amounts import has_true_unit
from lowlift.domains.numbers.digit_codes import DigitCodes
from lowlift.domains.numbers.grammar import read
from lowlift.text.searching import contains

FITTING_SHARE = 0.85
SHORTEST_CODE = 5  # digits, if nothing but their fixed width shows it
_CODES = "zip|postal|post ?code|phone|telephone|tel|mobile|fax|isbn|ean|upc"
_QUANTITIES = "amount|count|total|sum|price|cost|salary|wage|income|revenue|value|population"
_DIGITS = r"^(?:[0-9]{4,}(?:\.0)?|[0-9.]+[eE]\+[12][0-9])$"  # perhaps by way of a float
_PADDED = r"^0[0-9]"
_LONG = r"^(?:[0-9]{16,}|[0-9.]+[eE]\+(?:1[5-9]|2[0-9]))$"  # as it is, or as a spreadsheet left it
# Phone numbers with a country or in groups, and decades.
LABEL_SHAPES = r"^(?:\+[0-9 ]{8,}|[0-9]{3}(?:[ .][0-9]{3}){2,}|(?:1[0-9]|20)[0-9]0s)$"


def are_labels(cells: Cells) -> bool:
    return (
        heads_labels(cells.name)
        or bool(contains(cells.values, _PADDED).any())
        or cells.share_matching(LABEL_SHAPES) > FITTING_SHARE
        or _are_digit_codes(cells)
        or _are_versions(cells)
        or _have_odd_letters(cells)
    )


def _are_digit_codes(cells: Cells) -> bool:
    if cells.share_matching(_DIGITS) <= 0.5 or has_word(cells.name, _QUANTITIES):
        return False
    if has_word(cells.name, _CODES) or contains(cells.values, _LONG).any():
        return True
    # A scan also takes ranks and counters for codes, but those vary in width.
    width = cells.sample.str.len_bytes().mode().max()
    is_fixed = cells.share_matching(f"^.{{{width!r}}}$") > FITTING_SHARE
    is_long = cells.share_matching(f".{{{SHORTEST_CODE}}}") > FITTING_SHARE
    return is_fixed and is_long and DigitCodes.recognise(cells) is not None


def _are_versions(cells: Cells) -> bool:
    """After 1.9 comes 1.10, which as a number would be 1.1."""
    if has_word(cells.name, "version"):
        return True
    is_dotted = cells.share_matching(r"^[0-9]{1,2}(?:\.(?:0|[1-9][0-9]?))?$") == 1
    return is_dotted and all(cells.share_matching(end) for end in (r"\.[1-9]0$", r"\.[0-9]$"))


def _have_odd_letters(cells: Cells) -> bool:
    """Whether most numbers touch letters that are no unit, as in INV12 and 12A."""
    numbers = [one for text in cells.sample.unique() if (one := read(text, "."))]
    return sum(not has_true_unit(one) for one in numbers) > len(numbers) / 2
