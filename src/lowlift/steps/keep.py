"""Keeping one part of a text: `12 oz` becomes `12`."""

import re
from collections import defaultdict
from collections.abc import Iterator

import polars as pl
from msgspec import field

from lowlift.domains.codes import LONGEST_CODE
from lowlift.domains.numbers.grammar import PLAIN, WITHIN_TEXT
from lowlift.phrases import shown
from lowlift.steps.fractions import DropNoise, DropZeros
from lowlift.steps.step import Corrections, Program, Step, only, rewritten
from lowlift.text.shapes import outline_of, outline_pattern

NUMBER = "number"


class Keep(Step, frozen=True, tag="keep"):
    """`old` is the outline of the part to keep, such as 9:9 a, or else `NUMBER`."""

    old: str = field(name="from")
    beside: tuple[str, ...] = ()  # what may be dropped next to the kept part

    quotes_cells = True

    def _words(self) -> str:
        beside = f", beside {' or '.join(map(shown, self.beside))}" * bool(self.beside)
        return f"keep only the {shown(self.old)}{beside}"

    def _lacks(self) -> str | None:
        is_valid = self.old == NUMBER or self.old == outline_of(self.old) != ""
        return None if is_valid else "'from' as number, or such as 9:9 a"

    def _rewrite(self, texts: pl.Series) -> pl.Series:
        parts, known = _around_kept(texts, self.old), ["", *self.beside]
        return only(parts["before"].is_in(known) & parts["after"].is_in(known), parts["kept"])

    def guessed_changes(self, texts: pl.Series) -> pl.Series:
        """A person who dropped `oz` from `12 oz` may not want `lb` or `k` dropped."""
        kept = _around_kept(texts, self.old)["kept"]
        return only((kept != texts) & self.rewritten(texts).is_null(), kept)

    @classmethod
    def guess(cls, column: str, corrections: Corrections) -> Iterator[Program]:
        """One step for each outline, with all the neighbours that were dropped."""
        by_outline = defaultdict(list)
        for old, new in corrections:
            if re.search(r"\d", new) and len(new) < min(len(old), LONGEST_CODE):
                outline = NUMBER if re.fullmatch(PLAIN, new) else outline_of(new)
                by_outline[outline].append((old, new))
        tidying = DropZeros(column), DropNoise(column)
        for outline, own in by_outline.items():
            olds, news = (pl.Series(texts) for texts in zip(*own, strict=True))
            parts = _around_kept(olds, outline)
            is_kept = (parts["kept"] == news) | (rewritten(parts["kept"], tidying) == news)
            parts = parts.filter(is_kept.fill_null(False))
            if beside := tuple(sorted({*parts["before"], *parts["after"]} - {""})):
                for after in ((), tidying[:1], tidying[1:], tidying):
                    yield Program((cls(column, outline, beside), *after))


def _around_kept(texts: pl.Series, outline: str) -> pl.DataFrame:
    """Split each text into the columns `kept`, `before` and `after`.

    `kept` is the first part that matches the outline: `12` in `12 oz`. The other two are its
    neighbours: the nearest word or sign, or a prefix such as `A-`, in lower case. A 9 is appended
    to a neighbour if there are more digits on that side.
    """
    kept = WITHIN_TEXT if outline == NUMBER else outline_pattern(outline)
    parts = texts.str.extract_groups(rf"(?s)^(?<before>.*?)(?<kept>{kept})(?<after>.*)$")
    before, after = (pl.col(side).str.to_lowercase() for side in ("before", "after"))
    after = after.str.replace(r"^(st|nd|rd|th)\b", "")

    def neighbour(side: pl.Expr, pattern: str) -> pl.Expr:
        more = pl.when(side.str.contains(r"\d")).then(pl.lit("9")).otherwise(pl.lit(""))
        return side.str.extract(pattern).fill_null("") + more

    return parts.struct.unnest().select(
        "kept",
        before=neighbour(before, r"(\pL+[^\pL\s\d]?|[^\pL\s\d])[\s\d]*$"),
        after=neighbour(after, r"^\s*(\pL+|[^\pL\s\d])"),
    )
