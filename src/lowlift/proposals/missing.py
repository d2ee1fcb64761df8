"""Emptying markers such as NULL, and placeholders such as -1 and Unknown."""

from collections.abc import Iterator

import numpy as np

from lowlift.arrays import Flags
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.missing import is_missing
from lowlift.domains.placeholders import WORDS
from lowlift.phrases import some_values
from lowlift.proposals.bench import Bench
from lowlift.proposals.proposal import Idea
from lowlift.steps import SetMissing
from lowlift.text.shapes import fit_masks, mask_of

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
        is_word[is_word] = column.texts.filter(is_word).str.contains(WORDS)
        marks[column], words[column] = column.is_placeholder & ~is_word, is_word
    for noun, flags in (("marker", markers), ("placeholder", marks), ("placeholder", words)):
        if chosen := {column: own for column, own in flags.items() if own.any()}:
            yield _idea(noun, chosen, bench)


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
