"""Writing a text from elsewhere as a column writes its own: in its case, accents and marks."""

import re
from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

from lowlift.text.folding import without_accents

type _Rewrite = Callable[[str], str]

_CASES: list[_Rewrite] = [str, str.lower, str.upper, str.title]
_MARKS: list[_Rewrite] = [
    str,
    lambda text: re.sub(r"[^\w\s]", "", text),
    lambda text: re.sub(r"\W+", " ", text).strip(),
    lambda text: re.sub(r"\W", "", text),
]


class Style(NamedTuple):
    accents: _Rewrite
    case: _Rewrite
    marks: _Rewrite

    @classmethod
    def fitting(cls, examples: Sequence[tuple[str, str]]) -> Style:
        """The style that turns most of these foreign texts into their own."""
        # Whoever has recased every text, and shows no accent, has probably dropped accents too.
        is_bare = all(own.isascii() for _, own in examples) and any(
            foreign != own for foreign, own in examples
        )
        accents: list[_Rewrite] = [without_accents, str] if is_bare else [str, without_accents]
        return max(
            map(cls._make, product(accents, _CASES, _MARKS)),
            key=lambda style: sum(style.write(foreign) == own for foreign, own in examples),
        )

    def write(self, text: str) -> str:
        return self.marks(self.case(self.accents(text)))
