"""Steps: saved fixes that apply one text operation, such as trimming, to a whole column."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import polars as pl

from lowlift.domains.parsing import parse_exactly
from lowlift.phrases import shown

Action = Literal[
    "trim",
    "case",
    "date",
    "number",
    "layout",
    "drop zeros",
    "drop noise",
    "keep",
    "cut",
    "replace",
    "replace start",
    "replace end",
    "move",
]
NUMBER = "number"  # As the `old` of a `keep` step: keep any number, not a given outline.
NUMBER_STYLES = {  # the thousands separator and decimal mark of each style
    f"1{group}234{mark}5": (group, mark)
    for mark in ".,"
    for group in ("", ",", ".", " ", "'")
    if group != mark
}
CASES = ("upper", "lower", "title")
_CLASSES = {"9": "[0-9]", "A": "[A-Z]", "a": "[a-z]"}


@dataclass(frozen=True)
class Step:
    """A saved fix that rewrites the texts of one column, whatever their values.

    Attributes
    ----------
    column : str
        The column's name.
    action : str
        What the step does, such as trim, date or replace.
    old, new : str
        What is rewritten, and into what. For a date these are two formats. `describe()` puts the
        step in words.
    beside : tuple of str
        For the action keep: the words that may be dropped next to the kept part.
    """

    column: str
    action: Action
    old: str = ""
    new: str = ""
    beside: tuple[str, ...] = ()  # for `keep`: what may be dropped next to the kept part

    def rewritten(self, texts: pl.Series) -> pl.Series:
        """Return the new texts, with null for each text that the step leaves unchanged."""
        new = ACTIONS[self.action].rewrite(self, texts)
        return new.set((new == texts).fill_null(True), None)

    def describe(self) -> str:
        words = ACTIONS[self.action].words.format(old=shown(self.old), new=shown(self.new))
        beside = f", beside {' or '.join(map(shown, self.beside))}" * bool(self.beside)
        return f"{shown(self.column)}: {words}{beside}"


def rewritten(texts: pl.Series, steps: Iterable[Step]) -> pl.Series:
    """Apply the steps in turn, and return all the texts, changed or not."""
    for step in steps:
        texts = step.rewritten(texts).fill_null(texts)
    return texts


def outline_of(text: str) -> str:
    """The text with each run of digits as 9, and each run of letters as a."""
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d_]+", "a", text))


def around_kept(texts: pl.Series, outline: str) -> pl.DataFrame:
    """Split each text for a `keep` step, into the columns `kept`, `before` and `after`.

    `kept` is the first part that matches the outline: `12` in `12 oz`. The other two are its
    neighbours: the nearest word or sign, or a prefix such as `A-`, in lower case. A 9 is appended
    to a neighbour if there are more digits on that side.
    """
    runs = {"9": r"\d+", "a": r"\pL+"}
    kept = "".join(runs.get(mark) or _literal(mark) for mark in outline)
    if outline == NUMBER:
        kept = r"(?:\B-)?(?:\d+|\B\.\d+)(?:[.,]\d+)*"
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


def _literal(text: str) -> str:
    return pl.escape_regex(text)


def _only(is_changed: pl.Series, new: pl.Series) -> pl.Series:
    """Keep the new texts where `is_changed`, and put null elsewhere."""
    return new.set(~is_changed.fill_null(False), None)


def _trim(_: Step, texts: pl.Series) -> pl.Series:
    trimmed = texts.str.strip_chars().str.replace_all(r"(\S)[ \u{a0}]+", "$1 ")
    return _only(trimmed != "", trimmed)


def _case(step: Step, texts: pl.Series) -> pl.Series:
    upper, lower = texts.str.to_uppercase(), texts.str.to_lowercase()
    if step.new != "title":
        return upper if step.new == "upper" else lower
    # McDonald and USA have their capitals on purpose.
    is_plain = (texts == lower) | ((texts == upper) & (texts.str.len_chars() > 4))
    return _only(is_plain, texts.str.to_titlecase())


def _date(step: Step, texts: pl.Series) -> pl.Series:
    seconds = pl.Series(parse_exactly(texts, step.old), nan_to_null=True)
    written = (seconds * 1000).round().cast(pl.Int64).cast(pl.Datetime("ms")).dt.strftime(step.new)
    # Rewrite a date only if the new format loses neither its time of day nor its century.
    is_whole = pl.Series(parse_exactly(written.fill_null(""), step.new)) == seconds
    # 03/04/2020 may fit both formats. Read it in the old one only if some text fits just the old
    # format, and none fits just the new one.
    fits_old = seconds.is_not_null()
    as_new = pl.Series(parse_exactly(texts, step.new))
    fits_new = as_new.is_not_nan()
    are_all_old = (fits_old & ~fits_new).any() and not (fits_new & ~fits_old).any()
    is_same_day = as_new == seconds
    return _only(is_whole & (are_all_old | ~fits_new | is_same_day), written)


def _number(step: Step, texts: pl.Series) -> pl.Series:
    (group, mark), (new_group, new_mark) = NUMBER_STYLES[step.old], NUMBER_STYLES[step.new]
    whole = rf"[1-9]\d{{0,2}}(?:{_literal(group)}\d{{3}})+" if group else r"\d+"
    parts = texts.str.extract_groups(rf"^([-+]?)({whole}|\d{{1,3}})(?:\{mark}(\d+))?$")
    sign, digits, fraction = parts.struct.unnest()
    backwards = digits.str.replace_all(r"\D", "").str.reverse()
    grouped = backwards.str.replace_all(r"(\d{3})\B", f"${{1}}{new_group}").str.reverse()
    return sign + grouped + (new_mark + fraction).fill_null("")


def _layout(step: Step, texts: pl.Series) -> pl.Series:
    pattern = "".join(
        f"({_CLASSES[mark]})" if mark in _CLASSES else _literal(mark) for mark in step.old
    )
    numbers = iter(range(1, len(step.new) + 1))
    layout = "".join(
        f"${{{next(numbers)}}}" if mark in _CLASSES else mark.replace("$", "$$")
        for mark in step.new
    )
    return texts.str.replace(f"^{pattern}$", layout)


def _drop_zeros(_: Step, texts: pl.Series) -> pl.Series:
    return texts.str.replace(r"^(-?\d+)(?:\.0+|(\.\d*[1-9])0+)$", "$1$2")


def _drop_noise(_: Step, texts: pl.Series) -> pl.Series:
    """Round off floating point noise: 0.055999999999999994 becomes 0.056."""
    is_noisy = texts.str.contains(r"^-?\d+\.\d*(0{9}|9{9})\d{1,3}$")
    rounded = texts.cast(pl.Float64, strict=False).round_sig_figs(12).cast(pl.String)
    return _only(is_noisy & ~rounded.str.contains("e"), rounded.str.strip_suffix(".0"))


def _keep(step: Step, texts: pl.Series) -> pl.Series:
    parts, known = around_kept(texts, step.old), ["", *step.beside]
    return _only(parts["before"].is_in(known) & parts["after"].is_in(known), parts["kept"])


def _cut(step: Step, texts: pl.Series) -> pl.Series:
    """Drop everything from the first `step.old` on. Skip texts that have it between two digits."""
    old = _literal(step.old) + r"\b" * step.old[-1].isalnum()
    return _only(~texts.str.contains(rf"\d{old}\d"), texts.str.extract(rf"(?s)^(.*?\S)\s*{old}"))


def _replace(step: Step, texts: pl.Series) -> pl.Series:
    """Replace `step.old` where it is not part of a word. Skip texts that have it between digits."""
    start, end = (r"\b" * mark.isalnum() for mark in (step.old[0], step.old[-1]))
    start = "^" if step.action == "replace start" else start
    end = "$" if step.action == "replace end" else end
    old = _literal(step.old)
    new = texts.str.replace_all(start + old + end, step.new.replace("$", "$$"))
    return _only(~texts.str.contains(rf"\d{old}\d") & (new != ""), new)


def last_words(step: Step, texts: pl.Series) -> pl.DataFrame:
    """Split each text for a `move` step, into its last word (`ending`) and the `rest`.

    Both are null unless the last word has the mask `step.old`.
    """
    mask = "".join(_CLASSES.get(mark) or _literal(mark) for mark in step.old)
    return texts.str.extract_groups(rf"^(?<rest>.*[^\s,])[ ,]+(?<ending>{mask})$").struct.unnest()


class _Meaning(NamedTuple):
    """An action's function, the template that describes it, and whether it keeps the meaning."""

    rewrite: Callable[[Step, pl.Series], pl.Series]
    words: str
    is_respelling: bool


ACTIONS: dict[Action, _Meaning] = {
    "trim": _Meaning(_trim, "remove stray spaces", True),
    "case": _Meaning(_case, "write in {new} case", True),
    "date": _Meaning(_date, "rewrite dates from {old} to {new}", True),
    "number": _Meaning(_number, "rewrite numbers like {old} as {new}", True),
    "layout": _Meaning(_layout, "rewrite codes like {old} as {new}", True),
    "drop zeros": _Meaning(_drop_zeros, "drop the zeros at the end of a fraction", True),
    "drop noise": _Meaning(_drop_noise, "round off the noise of binary fractions", True),
    "keep": _Meaning(_keep, "keep only the {old}", False),
    "cut": _Meaning(_cut, "drop all from the first {old} on", False),
    "replace": _Meaning(_replace, "replace {old} by {new} within a text", False),
    "replace start": _Meaning(_replace, "replace {old} by {new} at the start of a text", False),
    "replace end": _Meaning(_replace, "replace {old} by {new} at the end of a text", False),
    "move": _Meaning(
        lambda step, texts: last_words(step, texts)["rest"],
        "move a last word like {old} to {new}, where that is missing",
        False,
    ),
}
