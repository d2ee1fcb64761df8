"""Emptying markers such as NULL, and placeholders such as -1 and Unknown."""

from collections import Counter
from collections.abc import Iterator
from itertools import product

import numpy as np

from lowlift.arrays import Flags
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.missing import is_missing
from lowlift.domains.placeholders import WORDS
from lowlift.phrases import some_values
from lowlift.proposals.bench import Bench
from lowlift.proposals.proposal import Idea
from lowlift.proposals.quantities import reading_of
from lowlift.proposals.templates import template_of
from lowlift.proposals.words import MOST_WORDS, tells_an_amount
from lowlift.steps import SetMissing
from lowlift.text.searching import contains
from lowlift.text.shapes import fit_masks, mask_of

FEWEST_NUMBERS = 5  # Beside fewer, a word is one more grade of a scale.
# In another column, a word that is short, or far commoner, is likely a true value.
SHORTEST_SHARED, MOST_SHARED, MOST_TIMES = 4, 0.2, 3

type Chosen = dict[ProfiledColumn, Flags]
"""For some columns, which of their values to empty."""


def stand_ins(bench: Bench) -> Iterator[Idea]:
    """Unknown may be a true answer where NULL and -1 are not, so each sort is a choice."""
    markers: Chosen = {}
    marks: Chosen = {}
    words: Chosen = {}
    for _, column in bench.open_columns():
        markers[column] = _markers(column, bench)
        is_word = column.is_placeholder.copy()
        if is_word.any():
            is_word[is_word] = contains(column.texts.filter(is_word), WORDS).to_numpy()
        marks[column], words[column] = column.is_placeholder & ~is_word, is_word
    sorts = [("marker", markers), ("placeholder", marks), ("placeholder", words)]
    for noun, flags in [*sorts, ("word", _words_for_numbers(bench))]:
        if chosen := {column: own for column, own in flags.items() if own.any()}:
            yield _idea(noun, chosen, bench)


def _words_for_numbers(bench: Bench) -> Chosen:
    """A few words among numbers or dates, and the same where other columns have them as seldom."""
    chosen: Chosen = {}
    cells = Counter[str]()
    for name, column in bench.open_columns():
        if len(set(bench.figures(column))) >= FEWEST_NUMBERS:
            words = column.texts_by_code(bench.words(column)).items()
            # A repeated header is a stray row.
            own = {at: one for at, one in words if not tells_an_amount(one) and one != name}
            if own and _holds_numbers(column, bench):
                chosen[column] = np.isin(np.arange(len(column.values)), list(own))
                cells.update({word: int(column.counts[code]) for code, word in own.items()})
    if len({word.strip().lower() for word in cells}) > MOST_WORDS:
        return {}
    shared = [word for word in cells if len(word) >= SHORTEST_SHARED]
    for (_, column), word in product(bench.open_columns(), shared):
        for code in np.flatnonzero((column.texts == word).to_numpy()):
            most = min(MOST_SHARED * column.known_rows, MOST_TIMES * cells[word])
            if column.counts[code] <= most:
                chosen.setdefault(column, np.zeros(len(column.values), np.bool_))[code] = True
    return chosen


def _holds_numbers(column: ProfiledColumn, bench: Bench) -> bool:
    is_measured = bench.table.dataset.position(column.profile.name) in bench.table.measured_columns
    return is_measured or any(bench.cached(way, column) for way in (reading_of, template_of))


def _markers(column: ProfiledColumn, bench: Bench) -> Flags:
    flags = column.is_missing.copy()
    for code in np.flatnonzero(flags).tolist():
        text = column.values[code]
        # Among the codes of languages, nan is one more.
        is_rare = text.isalpha() and column.counts[code] <= column.known_counts.max()
        is_code = is_rare and fit_masks(bench.texts(column), [mask_of(text)]).mean() == 1
        flags[code] = bool(text) and not is_code
    return flags


def _idea(noun: str, chosen: Chosen, bench: Bench) -> Idea:
    names, values = _names(chosen), _values(chosen)
    what = f"the {noun}{'s' * (len(values) > 1)} {some_values(values)}"
    what = what if values != ("",) else "the cells that hold only spaces"
    steps = tuple(SetMissing(_names(own), _values(own)) for own in _groups(chosen))
    dataset, (first, flags) = bench.table.dataset, next(iter(chosen.items()))
    rarest = np.flatnonzero(flags)[first.counts[flags].argmin()]
    item = dataset.offsets[dataset.position(names[0])] + rarest
    # A sample of a long table shows the common ones.
    is_rare = first.counts[rarest] * len(bench.tried_rows) < 10 * bench.height
    rows = dataset.rows_with(np.array([item] * int(is_rare), np.int32))[0]
    count = sum(int(column.counts[own].sum()) for column, own in chosen.items())
    return Idea(steps, f"empty {what} in {some_values(names)}", names, rows, count)


def _groups(chosen: Chosen) -> list[Chosen]:
    """Columns share a step, unless a stand-in of one is a true value of another."""
    values = _values(chosen)
    shared: Chosen = {}
    apart = []
    for column, own in chosen.items():
        is_spared = ~own & ~column.is_missing
        if (is_missing(column.values, values) & is_spared).any():
            apart.append({column: own})
        else:
            shared[column] = own
    return [shared] * bool(shared) + apart


def _names(chosen: Chosen) -> tuple[str, ...]:
    return tuple(column.profile.name for column in chosen)


def _values(chosen: Chosen) -> tuple[str, ...]:
    texts = (text.strip() for column, own in chosen.items() for text in column.values.filter(own))
    return tuple(filter(None, {text.lower(): text for text in texts}.values())) or ("",)
