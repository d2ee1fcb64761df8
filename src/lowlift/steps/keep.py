"""Keeping one part of a text: `12 oz` becomes `12`."""

import re
from collections import defaultdict
from collections.abc import Iterator

import polars as pl
from msgspec import field

from lowlift.domains.codes import LONGEST_CODE
from lowlift.domains.numbers.grammar import (
    CURRENCY_SIGNS,
    DECIMAL_MARKS,
    EXTRAS,
    MULTIPLES,
    WITHIN_TEXT,
    Grammar,
    any_of,
    read,
)
from lowlift.phrases import shown
from lowlift.steps.changes import Changes
from lowlift.steps.fix import Corrections, Fix, Program, only, rewritten
from lowlift.steps.fractions import DropNoise, DropZeros
from lowlift.steps.numbers import ReformatNumbers
from lowlift.text.shapes import outline_of, outline_pattern

NUMBER = "number"
_SIGN_OR_BRACKET = f"[{Grammar(extras=EXTRAS).signs}(]"
# Beside a number, these are part of what it says: 5-10, <5, 1.5 million.
_OF_THE_NUMBER = rf"\d|^[\p{{Pd}}\p{{Sm}}]|[\p{{Pd}}\p{{Sm}}]$|^{any_of(MULTIPLES)}\b"


class Keep(Fix, frozen=True, tag="keep"):
    """`old` is the outline of the part to keep, such as 9:9 a, or else `NUMBER`."""

    old: str = field(name="from")
    beside: tuple[str, ...] = ()  # each is all that may be dropped on one side of the kept part

    quotes_cells = True

    def _words(self) -> str:
        beside = f", beside {' or '.join(map(shown, self.beside))}" * bool(self.beside)
        return f"keep only the {shown(self.old)}{beside}"

    def _lacks(self) -> str | None:
        is_valid = self.old == NUMBER or self.old == outline_of(self.old) != ""
        return None if is_valid else "'from' as number, or such as 9:9 a"

    def _changes(self, texts: pl.Series, witnesses: pl.Series) -> Changes:
        """A person who dropped `mg` from `5 mg` may not want `g`, `mg/kg` or `mg x 3` dropped."""
        kept, before, after = _around_kept(texts, self.old)
        is_shown = self._may_drop(before) & self._may_drop(after)
        is_partial = before.str.contains(_OF_THE_NUMBER) | after.str.contains(_OF_THE_NUMBER)
        suggestions = only(~is_partial, kept) if self.old == NUMBER else kept
        fault = "other additions than the examples dropped"
        return Changes(kept).doubting(fault, ~is_shown, suggestions)

    def _may_drop(self, wordings: pl.Series) -> pl.Series:
        shown_wordings = _wording(pl.Series(["", *self.beside])).str.replace_all(" ", "")
        return wordings.str.replace_all(" ", "").is_in(shown_wordings.implode())

    @classmethod
    def guess(cls, column: str, corrections: Corrections) -> Iterator[Program]:
        """One step for each outline, with all that was dropped, and steps that tidy the rest."""
        by_outline = defaultdict(list)
        for old, new in corrections:
            if re.search(r"\d", new) and len(new) < min(len(old), LONGEST_CODE):
                outline = NUMBER if re.fullmatch(WITHIN_TEXT, new) else outline_of(new)
                by_outline[outline].append((old, new))
        for outline, own in by_outline.items():
            olds, news = (pl.Series(texts) for texts in zip(*own, strict=True))
            parts = _around_kept(olds, outline).with_columns(new=news).drop_nulls()
            for tidying in _tidyings(column, parts["kept", "new"].rows()):
                is_kept = pl.col("new") == pl.col("kept")
                fitting = parts.filter(
                    is_kept | (rewritten(parts["kept"], tidying) == parts["new"])
                )
                if beside := tuple(sorted({*fitting["before"], *fitting["after"]} - {""})):
                    yield Program((cls(column, outline, beside), *tidying))


def _tidyings(column: str, corrections: Corrections) -> list[tuple[Fix, ...]]:
    """The steps that might follow, to turn each kept part into what the person wrote."""
    zeros, noise = DropZeros(column), DropNoise(column)
    restylings = dict.fromkeys(one.steps for one in ReformatNumbers.guess(column, corrections))
    return [(), (zeros,), (noise,), (zeros, noise), *restylings]


def _around_kept(texts: pl.Series, outline: str) -> pl.DataFrame:
    """Split each text into the columns `kept`, `before` and `after`.

    `kept` is the first part that matches the outline: `12` in `12 oz`. The other two are the
    wording of all that stands on each side of it.
    """
    kept = WITHIN_TEXT if outline == NUMBER else outline_pattern(outline)
    pattern = rf"(?s)^(?<before>.*?)(?<kept>{kept})(?i:(?:st|nd|rd|th)\b)?(?<after>.*)$"
    parts = texts.str.extract_groups(pattern).struct.unnest()
    if outline == NUMBER:
        may_be_signed = parts["before"].str.contains(_SIGN_OR_BRACKET).arg_true()
        signed = [(at, *found) for at in may_be_signed if (found := _around_signed(texts[at]))]
        schema = {"index": pl.get_index_type(), **parts.schema}
        parts = parts.with_row_index().update(
            pl.DataFrame(signed, schema, orient="row"), on="index"
        )
    return parts.select("kept", before=_wording(parts["before"]), after=_wording(parts["after"]))


def _around_signed(text: str) -> tuple[str, str, str] | None:
    """Split an amount such as `-$5` or `($5)` so that its sign stays with its digits."""
    number = next(filter(None, (read(text.strip(), mark) for mark in DECIMAL_MARKS)), None)
    if not number or re.search(r"\w-", number.before):  # The hyphen of INV-123 is no sign.
        return None
    is_money = any(sign in text for sign in CURRENCY_SIGNS) or number.prefix
    if "brackets" in number.extras and not is_money:  # (5 mg) is an aside, and not a debt.
        return None
    if not re.fullmatch(WITHIN_TEXT, number.digits):  # 1 500 may be two numbers.
        return None
    return number.prefix, number.sign + number.digits, number.after.removesuffix(")")


def _wording(texts: pl.Series) -> pl.Series:
    """The texts in lower case, with a 9 for each number, and no full stop after a last word."""
    words = texts.str.to_lowercase().str.replace_all(r"\s+", " ").str.strip_chars()
    return words.str.replace_all(r"\d+", "9").str.replace(r"(\pL)\.$", "$1")
