"""Texts made of *runs*, each with a format of its own."""

import re
from html import unescape
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

_SIGNS = "0123456789+-"
_SHIFTED = {"superscript": "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "subscript": "₀₁₂₃₄₅₆₇₈₉₊₋"}
_SHIFT = re.compile(r'<(?:\w+:)?vertAlign val="(superscript|subscript)"\s*/>')
_RUN = re.compile(
    r"<(\w+:|)r>\s*(?P<format><\1rPr>(?:(?!</\1rPr>).)*</\1rPr>|<\1rPr/>|)\s*"
    r"<\1t\b[^>/]*>(?P<text>[^<]*)",
    re.S,
)


class Run(NamedTuple):
    format: str  # the XML of its properties
    text: str


def with_shifted_digits(xml: str) -> str:
    """Spell raised and lowered digits as such, since 10⁶ would otherwise read as 106."""

    def respelt(run: re.Match[str]) -> str:
        pieces = re.split(r"(&#\w+;|_x[0-9A-Fa-f]{4}_)", run["text"])  # The escapes have digits.
        pieces[::2] = (_as_read(Run(run["format"], piece)) for piece in pieces[::2])
        return run[0].removesuffix(run["text"]) + "".join(pieces)

    return _RUN.sub(respelt, xml)


def shifted(text: str, shift: str | None) -> str:
    """Spell a text's digits and signs as "superscript" or "subscript"."""
    return text.translate(str.maketrans(_SIGNS, _SHIFTED[shift])) if shift else text


def runs_in(xml: str) -> list[Run]:
    """The runs of a string's XML. A plain string has none."""
    return [Run(run["format"], unescape(run["text"])) for run in _RUN.finditer(xml)]


def reworded(runs: list[Run], text: str) -> list[Run]:
    """Lay a new text over runs. What remains of the old text keeps its format.

    A new character takes the format of the one at its place, but is neither raised nor lowered.
    """
    read = "".join(map(_as_read, runs))
    formats = [run.format for run in runs for _ in run.text]
    characters: list[Run] = []
    old, new = ([one.lower() for one in each] for each in (read, text))
    for step in Levenshtein.opcodes(old, new):
        own = text[step.dest_start : step.dest_end]
        if step.tag == "equal":
            characters += map(Run, formats[step.src_start : step.src_end], own, strict=True)
        else:
            place = max(step.src_start - (step.tag == "insert"), 0)
            characters.append(Run(_SHIFT.sub("", formats[place]), own))
    groups = groupby((one for one in characters if one.text), key=lambda one: one.format)
    return [_as_stored(Run(own, "".join(one.text for one in group))) for own, group in groups]


def _as_read(run: Run) -> str:
    shift = _SHIFT.search(run.format)
    return shifted(run.text, shift[1] if shift else None)


def _as_stored(run: Run) -> Run:
    if shift := _SHIFT.search(run.format):
        return run._replace(text=run.text.translate(str.maketrans(_SHIFTED[shift[1]], _SIGNS)))
    return run
