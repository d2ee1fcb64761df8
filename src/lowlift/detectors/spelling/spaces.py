"""Stray, doubled, non-breaking and zero-width spaces."""

import re
from collections import Counter
from collections.abc import Iterable

from lowlift.detectors.suspects import Suspect, by_column, one_pattern
from lowlift.domains import Lists
from lowlift.domains.cells import LONG_TEXT
from lowlift.domains.column import ProfiledColumn
from lowlift.scoring.verdicts import Verdict
from lowlift.steps import Trim
from lowlift.text.rewritings import Rewriting

# The joiners U+200C and U+200D are not among these, since they shape letters and emoji.
_INVISIBLE = "\u00ad\u200b\u2060\ufeff"
# Elsewhere, a soft hyphen stands for a real one, or is a byte of mojibake.
_NEEDLESS = re.compile(f"[{_INVISIBLE[1:]}]|(?<=[A-Za-z])\u00ad(?=[^\\W\\d])")
_BLANKS = " \t\u00a0\u2000-\u200a\u202f\u205f"
_UNTIDY = rf"^\s|\s$|  |[{_BLANKS[1:]}{_INVISIBLE}]"
# Any run between words but a single space.
_INNER_RUN = re.compile(rf"[{_BLANKS}](?<=\S.)(?:[{_BLANKS}]+|(?<! ))(?=\S)")
_OUTER_TAB = re.compile(r"^ *\t|\t\s*$")
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")  # Thai and its kin

INDENTED_SHARE = 0.1
MANY_COPIES = 10


@by_column
def find_spaces(column: ProfiledColumn) -> list[Suspect]:
    untidy = {code: text for code, text in column.unusual.matching(_UNTIDY).items() if text.strip()}
    if isinstance(column.profile.domain, Lists):  # A tab at either end is an empty slot.
        untidy = {code: text for code, text in untidy.items() if not _OUTER_TAB.search(text)}
    keeps_indent = _is_indented(column, untidy)
    # In many of a column's dates, the inner spaces are part of the format.
    is_few = 10 * column.counts[list(untidy)].sum() < column.known_rows
    within = column.can_differ_in(Rewriting.SPACING) and bool(column.is_text or is_few)
    tidied = {code: _tidy(text, keeps_indent, within) for code, text in untidy.items()}
    parted = {
        code: text.replace("\u200b", " ") for code, text in untidy.items() if "\u200b" in text
    }
    twins = column.held_among(list(parted.values()))
    tidied |= {code: text for code, text in parted.items() if text in twins}
    changed = {code: new for code, new in tidied.items() if new.strip() and new != untidy[code]}
    quoted = _quoted_texts(column, {code: untidy[code] for code in changed}, changed)
    stray = {code: new for code, new in changed.items() if code not in quoted}
    inner = {code: new for code, new in stray.items() if _shrinks_within(untidy[code], new)}
    outer = {code: new for code, new in stray.items() if code not in inner}
    steps = [Trim(column.profile.name)]
    return [
        *one_pattern(
            column, "spelling", "stray spaces", outer, steps=steps, rewriting=Rewriting.TRIMMING
        ),
        *one_pattern(
            column, "spelling", "doubled spaces", inner, steps=steps, rewriting=Rewriting.SPACING
        ),
        *one_pattern(
            column,
            "spelling",
            "doubled spaces in every copy of a text",
            quoted,
            "respell",
            Verdict.LIKELY,
            rewriting=Rewriting.SPACING,
        ),
    ]


def _shrinks_within(old: str, new: str) -> bool:
    return len(new.strip()) < len(_tidy(old, keeps_indent=False, within=False))


def _quoted_texts(
    column: ProfiledColumn, old: dict[int, str], new: dict[int, str]
) -> dict[int, str]:
    """Select the fixes to long texts that have the same doubled space in all their many copies.

    Such a text was probably copied faithfully from an original that has the space.
    """
    repeated = {
        code: new[code]
        for code, text in old.items()
        if len(text) > LONG_TEXT
        and column.counts[code] >= MANY_COPIES
        and re.sub(" +", " ", text) == new[code]
    }
    twins = column.held_among(list(repeated.values()))
    return {code: text for code, text in repeated.items() if text not in twins}


def _tidy(text: str, keeps_indent: bool, within: bool) -> str:
    """Remove stray spaces. Inner line breaks, the indentation after them and tabs stay."""
    # In an unspaced script, a zero-width space divides the words.
    if any(map(text.__contains__, _INVISIBLE)) and not _UNSPACED_SCRIPT.search(text):
        text = _NEEDLESS.sub("", text)
    body = text.strip()
    if within:
        body = _INNER_RUN.sub(lambda run: run[0] if "\t" in run[0] else " ", body)
    return _indent(text) + body if keeps_indent else body


def _indent(text: str) -> str:
    return text[: len(text) - len(text.lstrip())]


def _is_indented(column: ProfiledColumn, untidy: dict[int, str]) -> bool:
    """Whether leading spaces show a hierarchy: many values have them, and never occur without."""
    indented = {code: text for code, text in untidy.items() if _indent(text)}
    twins = column.held_among([text.lstrip() for text in indented.values()])
    rows_by_indent: Counter[str] = Counter()
    for code, text in indented.items():
        if text.lstrip() not in twins:
            rows_by_indent[_indent(text)] += int(column.counts[code])
    rows = rows_by_indent.total()
    values = len(indented) - len(twins)
    is_padding = len(rows_by_indent) == 1 and rows == column.known_rows
    if rows < INDENTED_SHARE * column.known_rows or values < 2 or is_padding:
        return False
    if rows >= 5 * values:  # An outline repeats its lines.
        return True
    if rows_by_indent[" "] >= 0.7 * rows:  # One space is what splitting at a comma leaves.
        return False
    levels = [indent for indent, own in rows_by_indent.items() if own >= INDENTED_SHARE * rows]
    is_substantial = len(levels) > 1 or 3 * rows >= column.known_rows
    return _are_even_steps(rows_by_indent) or (is_substantial and _are_even_steps(levels))


def _are_even_steps(indents: Iterable[str]) -> bool:
    """Whether each is a multiple of the least, as levels are. Padding has widths at random."""
    widths = sorted(map(len, indents))
    return all(width % widths[0] == 0 for width in widths)
