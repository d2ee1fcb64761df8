"""One column's distinct values with its profile, and the facts that detectors derive from them."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Floats, Ints
from lowlift.domains import Dates, Numbers
from lowlift.domains.cells import Cells, sample_by_rows
from lowlift.domains.codes import usual_masks
from lowlift.domains.dates.formats import in_one_century
from lowlift.domains.numbers.style import NumberStyle
from lowlift.domains.placeholders import find_placeholders
from lowlift.domains.profiles import Profile, Role
from lowlift.domains.roles import text_role
from lowlift.domains.sentinels import find_sentinels
from lowlift.table.dataset import Dataset
from lowlift.text.rewritings import Rewriting
from lowlift.text.searching import contains
from lowlift.text.shapes import fit_masks
from lowlift.text.words import WordList

MARGIN_SHARE = 0.9
FEW_CODES = 40  # To fetch so many texts one by one costs as much as a gather.
_NEEDS_QUOTES = r'[,;"\n]'
# All that is not plain ASCII text with single spaces, or that may be an escape.
_UNUSUAL = r"[^ -~]|^ | $|  |\\|&|''|_x0"


class Margins(NamedTuple):
    """The padding around each cell, in a file that puts a space beside every separator."""

    left: str = ""
    right: str = ""


class SomeTexts(NamedTuple):
    """The few texts of a column that several searches need to look at, with their codes."""

    codes: Ints
    texts: pl.Series

    def narrowed(self, pattern: str) -> SomeTexts:
        """Those in which a regular expression finds a match."""
        if not len(self.codes):
            return self
        is_match = contains(self.texts, pattern)
        return SomeTexts(self.codes[is_match.to_numpy()], self.texts.filter(is_match))

    def matching(self, pattern: str) -> dict[int, str]:
        return self.narrowed(pattern).by_code()

    def by_code(self) -> dict[int, str]:
        return dict(zip(self.codes.tolist(), self.texts.to_list(), strict=True))


@dataclass(frozen=True, eq=False)
class ProfiledColumn:
    """A column's distinct `values`, the number of rows that hold each, and its profile.

    A value's *code* is its index in `values`. Its *text* is the value without the margins.
    """

    profile: Profile
    values: pl.Series
    counts: Ints
    margins: Margins
    notes: dict[object, Any] = field(default_factory=dict, init=False)  # a cache for detectors

    @cached_property
    def texts(self) -> pl.Series:
        if not any(self.margins):
            return self.values
        return self.values.str.strip_prefix(self.margins.left).str.strip_suffix(self.margins.right)

    @cached_property
    def lowered(self) -> pl.Series:
        return self.texts.str.to_lowercase()

    def as_value(self, code: int, text: str) -> str:
        """Pad a replacement text with the margins of the value that it replaces."""
        if not any(self.margins):
            return text
        value, (left, right) = self.values[code], self.margins
        return left * value.startswith(left) + text + right * value.endswith(right)

    @cached_property
    def is_missing(self) -> Flags:
        if not self.profile.missing:
            return np.zeros(len(self.values), np.bool_)
        return self.values.is_in(list(self.profile.missing)).to_numpy()

    @cached_property
    def known_counts(self) -> Ints:
        """The number of rows that hold each value, with 0 for the missing markers."""
        return self.counts * ~self.is_missing if self.profile.missing else self.counts

    @cached_property
    def known_rows(self) -> int:
        return int(self.known_counts.sum())

    @cached_property
    def sample(self) -> list[str]:
        """The texts of some cells that are not missing."""
        return sample_by_rows(self.texts, self.known_counts).to_list()

    @cached_property
    def parsed(self) -> Floats:
        """Each value as a number or as seconds; NaN for a missing one, and for other text."""
        return np.where(self.is_missing, np.nan, self.profile.domain.parse(self.values))

    @cached_property
    def sentinels(self) -> Ints:
        return find_sentinels(self.parsed, self.profile.domain)

    @cached_property
    def is_placeholder(self) -> Flags:
        """Whether each value seems to stand for a missing one, as -1, Unknown or ??? may."""
        flags = np.zeros(len(self.values), np.bool_)
        if self.profile.role is not Role.IGNORED:
            flags[find_placeholders(self.texts, ~self.is_missing)] = True
        if self.profile.is_quantity:
            flags[self.sentinels] = True
        return flags

    @cached_property
    def quantities(self) -> Floats:
        """Each value as a number, or as days since 1970; NaN if missing, text or a sentinel."""
        quantities = self.parsed / self.profile.domain.scale
        quantities[self.sentinels] = np.nan
        domain = self.profile.domain
        has_short_years = isinstance(domain, Dates) and domain.has_short_years
        return in_one_century(quantities) if has_short_years else quantities

    @cached_property
    def number_style(self) -> NumberStyle | None:
        """How the column writes its numbers, if it holds any."""
        domain = self.profile.domain
        return NumberStyle(domain.grammar, self.sample) if isinstance(domain, Numbers) else None

    @property
    def decimals(self) -> int:
        """The number of decimal places that 95% of the column's numbers do not exceed."""
        return self.number_style.decimals if self.number_style else 0

    @cached_property
    def holds_years(self) -> bool:
        years = self.quantities[~np.isnan(self.quantities)]
        is_year = (years % 1 == 0) & (years > 1500) & (years < 2200)
        return bool(len(years) > 4 and is_year.mean() > 0.9)

    @cached_property
    def words(self) -> WordList:
        return WordList.fitting(set(self.sample))

    @property
    def is_text(self) -> bool:
        return self.profile.domain.is_text and self.profile.role is not Role.IGNORED

    def can_differ_in(self, rewriting: Rewriting) -> bool:
        """Whether two texts of its domain can differ so, and still mean the same."""
        return rewriting in self.profile.domain.proofs

    @cached_property
    def spelling_role(self) -> Role:
        """The role by which spelling is judged. Amounts are mined in bins, but spelt as texts."""
        if not (self.is_text and self.profile.is_binned):
            return self.profile.role
        is_known = ~self.is_missing
        cells = Cells(self.values.filter(is_known), self.counts[is_known], int(self.counts.sum()))
        return text_role(cells)[0]

    @cached_property
    def is_serial(self) -> bool:
        """Whether this is a key of unpadded whole numbers that vary in width: 1, 2, ..., 100."""
        if self.profile.role is not Role.KEY:
            return False
        widths = Counter(len(text) for text in self.sample if text.isdecimal())
        usual = [width for width, rows in widths.items() if rows > 0.02 * len(self.sample)]
        return len(usual) > 1 and widths.total() > 0.9 * len(self.sample)

    @cached_property
    def masks(self) -> list[str]:
        """The few masks that cover nearly all of a column of codes, or [] for other columns."""
        return [] if self.is_serial else usual_masks(self.sample, len(self.values))

    def fits(self, masks: Collection[str]) -> Flags:
        """Whether each text has one of the masks. Several detectors ask this of a long column."""
        if (key := (fit_masks, frozenset(masks))) not in self.notes:
            self.notes[key] = fit_masks(self.texts, masks).to_numpy()
        return self.notes[key]

    @cached_property
    def unusual(self) -> SomeTexts:
        """The texts with odd spaces, escapes or characters beyond ASCII."""
        is_unusual = contains(self.texts, _UNUSUAL)
        return SomeTexts(np.flatnonzero(is_unusual.to_numpy()), self.texts.filter(is_unusual))

    @cached_property
    def beyond_ascii(self) -> SomeTexts:
        return self.unusual.narrowed(r"[^\x00-\x7f]")

    def texts_by_code(self, codes: Ints) -> dict[int, str]:
        return dict(zip(codes.tolist(), self.texts_at(codes), strict=True))

    def texts_at(self, codes: Ints) -> list[str]:
        if len(codes) > FEW_CODES:
            return self.texts[codes].to_list()
        return [self.texts[code] for code in codes.tolist()]

    def held_among(self, texts: Sequence[str]) -> set[str]:
        """Return those of the given texts that occur in the column."""
        return set(self.texts.filter(self.texts.is_in(texts))) if texts else set()


def find_margins(dataset: Dataset) -> list[Margins]:
    """Find each column's margins, as in a CSV file written `a, b, c`.

    Some writers leave the space out before a quote, so a column of quoted cells may have none.
    """

    def rows_matching(at: int, pattern: str) -> int:
        return int(dataset.counts[at][contains(dataset.values[at], pattern).to_numpy()].sum())

    def is_spaced(at: int, pattern: str) -> bool:
        if not (spaced := rows_matching(at, pattern)):
            return False
        filled = rows_matching(at, "(?s).")
        if spaced <= (1 - MARGIN_SHARE) * filled:
            return False
        return rows_matching(at, f"{pattern}|{_NEEDS_QUOTES}") >= MARGIN_SHARE * filled

    names, width = dataset.names, len(dataset.names)
    left = {at for at in range(1, width) if is_spaced(at, "^ ")}
    # Spaces in only a few columns are stray, unless the header has them too.
    if left and 2 * len(left) <= sum(rows_matching(at, ".") > 0 for at in range(1, width)):
        left = {at for at in left if names[at].startswith(" ")}
    # Text that is padded to its column's width has spaces after it, but not in every column.
    right = all(
        rows_matching(at, " $|^$") >= MARGIN_SHARE * dataset.height for at in range(width - 1)
    )
    return [Margins(" " * (at in left), " " * (right and at < width - 1)) for at in range(width)]
