"""Reading numbers that have units, words or multiples, and dates that are not in ISO's format."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.domains import Dates
from lowlift.domains.cells import Cells
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.numbers.compounds import COMPOUND, SINGLE
from lowlift.domains.numbers.labels import LABEL_SHAPES, are_labels
from lowlift.domains.numbers.units import is_measure
from lowlift.phrases import shown, some_values
from lowlift.proposals.bench import Bench, nearly_all
from lowlift.proposals.proposal import Idea
from lowlift.steps import Fix, ReadDate, ReadNumber, ReplaceEnd, ReplacePattern, Step
from lowlift.steps.reading import Parsed

NEARLY_ALL = 0.95
FEWEST_CHANGED = 3
MOST_NOTED = 0.8
ROWS_AN_ADDED_VALUE = 50  # so that, if they cannot be read, they do not block the rest
_MEASURED = re.compile(r"[0-9][0-9.,]* ?([A-Za-z]+)\.?")
# What no unit can be: a mark or a scale, as in `10,000+` and `4.5 out of 5 stars`.
_ENDING = re.compile(r"[0-9][0-9.,]*( ?[+★☆]|/-|(?: out of | ?/ ?)(?:5|10|100)(?: [a-z]+)?)")
_FOOTNOTES = r"(\[\w\w?\])+$"


class Ending(NamedTuple):
    step: Fix  # that drops it
    what: str


class Reading(NamedTuple):
    steps: tuple[Step, ...]
    is_renamed: bool
    ending: str = ""  # that is dropped


def dates(bench: Bench) -> Iterator[Idea]:
    names = tuple(
        name
        for name, column in bench.open_columns()
        if isinstance(domain := column.profile.domain, Dates)
        and not domain.format.startswith("%Y-%m-%d")
        and _parsed(ReadDate(name), bench.figures(column))
    )
    if names:
        yield Idea(tuple(map(ReadDate, names)), f"write {some_values(names)} as ISO dates", names)


def numbers(bench: Bench) -> Iterator[Idea]:
    """One proposal for the columns with a unit, one for each ending, and one for the rest."""
    alike: dict[tuple[bool, str], dict[str, Reading]] = defaultdict(dict)
    for name, column in bench.open_columns():
        if reading := bench.cached(reading_of, column):
            alike[reading.is_renamed, reading.ending][name] = reading
    for (is_renamed, ending), readings in alike.items():
        text = f"write {some_values(list(readings))} as plain numbers"
        text += f", without the {ending}" * bool(ending)
        text += ", with the unit in the column's name" * is_renamed
        steps = tuple(step for one in readings.values() for step in one.steps)
        yield Idea(steps, text, tuple(readings))


def reading_of(bench: Bench, column: ProfiledColumn) -> Reading | None:
    """How to read a column of numbers, of which more than a stray few are not written plainly."""
    name, domain = column.profile.name, column.profile.domain
    if domain.is_date or len(column.values) < 3 or not (texts := bench.figures(column)):
        return None
    if domain.is_quantity:
        dressed = _dressed_values(column, bench)
        if not dressed or all(re.match(LABEL_SHAPES, text) for text in texts):
            return None
        texts = [*texts, *dressed]
    ending = _shared_ending(name, texts) or _footnotes(name, texts)
    if not (ending or domain.is_quantity or _are_measures(name, texts)):
        return None
    step = ReadNumber(name)
    if not ending:
        parsed = _parsed(step, texts)
        return parsed and Reading((step,), bool(parsed.unit))
    cells = pl.Series(texts)
    parsed = _parsed(step, ending.step.rewritten(cells).fill_null(cells).to_list(), is_changed=True)
    return parsed and Reading((ending.step, step), bool(parsed.unit), ending.what)


def _dressed_values(column: ProfiledColumn, bench: Bench) -> list[str]:
    """A few of the values that are no plain numbers, which the sample may lack."""
    is_dressed = _are_dressed(column.texts).to_numpy() & ~column.is_missing & ~column.is_placeholder
    is_dressed[bench.words(column)] = False
    few = np.flatnonzero(is_dressed)[: len(column.sample) // ROWS_AN_ADDED_VALUE + 1]
    return [column.texts[int(code)].strip() for code in few]


def _are_dressed(texts: pl.Series) -> pl.Series:
    return texts.cast(pl.Float64, strict=False).is_null()


def _shared_ending(name: str, texts: list[str]) -> Ending | None:
    """An ending that nearly all have. Where only the highest is `5+`, the mark tells something."""
    if not nearly_all(texts, _ENDING.fullmatch, NEARLY_ALL):
        return None
    endings = Counter(found[1] for found in map(_ENDING.fullmatch, texts) if found)
    ending, cells = endings.most_common(1)[0]
    is_shared = cells >= NEARLY_ALL * len(texts)
    return Ending(ReplaceEnd(name, ending), shown(ending.strip())) if is_shared else None


def _footnotes(name: str, texts: list[str]) -> Ending | None:
    """References after some numbers, as in `1,200[4]`. If all have one, they may be codes."""
    noted = sum(bool(re.search(rf"\d{_FOOTNOTES}", text)) for text in texts if text.endswith("]"))
    is_fitting = 0 < noted <= MOST_NOTED * len(texts)
    return Ending(ReplacePattern(name, _FOOTNOTES), "footnote marks") if is_fitting else None


def _are_measures(name: str, texts: list[str]) -> bool:
    """Whether these are quantities in several known units, which a scan takes for text."""

    def is_measured(text: str) -> bool:
        if found := _MEASURED.fullmatch(text):
            return is_measure(found[1])
        return bool(re.match(f"{COMPOUND}|{SINGLE}", text))

    if not nearly_all(texts, is_measured, NEARLY_ALL):
        return False
    return not are_labels(Cells(pl.Series(texts), np.ones(len(texts), np.int64), 0, name=name))


def _parsed(
    step: ReadNumber | ReadDate, texts: list[str], is_changed: bool = False
) -> Parsed | None:
    """What the step makes of the texts, if it reads nearly all, and changes more than a few."""
    cells = Counter(texts)
    values, counts = pl.Series(list(cells), dtype=pl.String), np.array([*cells.values()], np.int64)
    parsed = step.parse(values, counts)
    is_read = counts[parsed.plain.is_not_null().to_numpy()].sum() >= NEARLY_ALL * len(texts)
    is_dressed = (parsed.plain != values) & _are_dressed(values)
    changed = counts[is_dressed.fill_null(False).to_numpy()].sum()
    return parsed if is_read and (is_changed or changed >= FEWEST_CHANGED) else None
