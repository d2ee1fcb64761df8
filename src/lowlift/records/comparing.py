"""How alike two records are in each field, as one of a few *levels*.

Texts are compared as bytes. RapidFuzz would need a Python string for each of some hundred million
pairs of cells, so the edit distance is a kernel here.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lowlift.arrays import Codes, Floats, Ints, Words
from lowlift.records.fields import Measure
from lowlift.records.pairs import halves
from lowlift.records.table import Records
from lowlift.runtime.jit import helper, kernel
from lowlift.table.encoding import unsorted_codes

type Levels = NDArray[np.uint8]
"""A line for each pair of records, and a column for each field."""

MISSING, DIFFERENT, FAINT, PARTLY, HALF, SIMILAR, CLOSE, NEAR, EQUAL, MOVED = range(10)
"""`MOVED` is a value that the other record has in another field."""

LEVELS = MOVED + 1
LEAST_SIMILARITIES = (0.2, 0.35, 0.5, 0.62, 0.74, 0.86)  # of `FAINT` to `NEAR`
SHORTER_WEIGHT = 0.75  # A text that is part of a longer one is nearly the same.
OTHER_MODEL = 0.5  # What is left of the similarity of KX-4323 and KX-4324.
TRIGRAMS = 1 << 16  # They are hashed to so many numbers.
REMEMBERED = 1 << 14  # pairs of values, with their levels. Those of a city or a sort recur.
LONGEST_TYPED = 64  # bytes, which the edit distance holds in one machine word
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_TEXT, _AMOUNT, _SPACE = int(Measure.TEXT), int(Measure.AMOUNT), ord(" ")


class Values(NamedTuple):
    """What the kernels know of each value."""

    data: NDArray[np.uint8]
    starts: Ints  # of each text in `data`
    numbers: Floats
    sizes: Floats  # the weight of all its trigrams
    models: Words  # a bit for each model number in it
    identities: Codes  # the same for equal texts of any fields; -1 if no other field has it
    trigram_weights: NDArray[np.float32]  # for each field
    measures: Ints  # for each field

    @classmethod
    def of(cls, records: Records) -> Values:
        texts = records.texts
        data = np.frombuffer(bytearray(texts.str.join("").cast(pl.Binary).item()), np.uint8)
        starts = np.concatenate([[0], texts.str.len_bytes().cast(pl.Int64).cum_sum()])
        measures = np.array([one.measure for one in records.fields], np.int64)
        weights, sizes = np.zeros((len(measures), TRIGRAMS), np.float32), np.zeros(len(texts))
        for at in np.flatnonzero(measures == Measure.TEXT):
            first, last = records.offsets[at : at + 2]
            own, stamps = starts[first : last + 1], np.zeros(TRIGRAMS, np.int32)
            _weigh_trigrams(data, own, stamps, weights[at], sizes[first:last])
        numbers = np.concatenate([one.numbers for one in records.fields])
        identities = unsorted_codes(texts).to_numpy().astype(np.int32)
        identities[np.bincount(identities)[identities] == 1] = -1
        return cls(data, starts, numbers, sizes, _models(texts), identities, weights, measures)


def compare(records: Records, values: Values, pairs: Ints) -> Levels:
    levels = np.empty((len(pairs), len(records.fields)), np.uint8)
    stamps, places = np.zeros(TRIGRAMS, np.int32), np.zeros(256, np.uint64)
    memory = np.zeros(REMEMBERED, np.int64)
    _compare(records.values, *halves(pairs), values, stamps, places, memory, levels)
    return levels


def _models(texts: pl.Series) -> Words:
    """Model numbers are words of letters and digits. Their digits count, since colours vary."""
    bits = np.zeros(len(texts), np.uint64)
    word = pl.col("word").str
    words = (
        pl.DataFrame({"word": texts})
        .with_row_index("value")
        .filter(word.contains(" ", literal=True), word.contains("[a-z][0-9]|[0-9][a-z]"))
        .select("value", word.extract_all("[a-z0-9]*[0-9][a-z0-9]*"))
        .explode("word")
        .filter(word.len_bytes() >= 4, ~word.contains("^[0-9]+(st|nd|rd|th)?$"))
        .select("value", word.replace_all("[a-z]", "").str.tail(9).cast(pl.UInt64) % 61)
    )
    np.bitwise_or.at(bits, words["value"].to_numpy(), np.uint64(1) << words["word"].to_numpy())
    return bits


@helper
def _trigram(data: NDArray[np.uint8], at: int, start: int, stop: int) -> int:
    """The number of a byte with its two neighbours."""
    before = data[at - 1] if at > start else _SPACE
    after = data[at + 1] if at + 1 < stop else _SPACE
    joined = np.uint64(np.int64(before) << 16 | np.int64(data[at]) << 8 | np.int64(after))
    mixed = joined * _GOLDEN
    return int((mixed ^ (mixed >> np.uint64(32))) * _GOLDEN >> np.uint64(48))


@kernel
def _weigh_trigrams(
    data: NDArray[np.uint8],
    starts: Ints,
    stamps: Codes,
    weights: NDArray[np.float32],
    sizes: Floats,
) -> None:
    """Weigh each trigram by how few of a field's texts have it, and add those up for each text."""
    count = len(sizes)
    for turn in range(2):
        for value in range(count):
            stamp = turn * count + value + 1
            for at in range(starts[value], starts[value + 1]):
                trigram = _trigram(data, at, starts[value], starts[value + 1])
                if data[at] != _SPACE and stamps[trigram] != stamp:
                    stamps[trigram] = stamp
                    if turn:
                        sizes[value] += weights[trigram]
                    else:
                        weights[trigram] += 1
        for trigram in range(0 if turn else TRIGRAMS):
            weights[trigram] = np.log((count + 1) / max(weights[trigram], 1)) ** 2


@helper
def _edits(one: NDArray[np.uint8], other: NDArray[np.uint8], most: int, places: Words) -> int:
    """Insertions, deletions, substitutions and transpositions, by Hyyrö's method of bit vectors.

    It stops with too high a count once that cannot come down to `most`.
    """
    bit = np.uint64(1)
    for at in range(len(one)):
        places[one[at]] |= bit << np.uint64(at)
    rises, falls, diagonal, earlier = ~np.uint64(0), np.uint64(0), np.uint64(0), np.uint64(0)
    last, edits = bit << np.uint64(len(one) - 1), len(one)
    for at in range(len(other)):
        if edits - (len(other) - at) > most:
            break
        matches = places[other[at]]
        transposed = ((~diagonal & matches) << bit) & earlier
        diagonal = (((matches & rises) + rises) ^ rises) | matches | falls | transposed
        up, down = falls | ~(diagonal | rises), diagonal & rises
        edits += int((up & last) != 0) - int((down & last) != 0)
        up, down = (up << bit) | bit, down << bit
        rises, falls, earlier = down | ~(diagonal | up), up & diagonal, matches
    for byte in one:
        places[byte] = 0
    return edits


@helper
def _typed_similarity(values: Values, one: int, other: int, spare: int, places: Words) -> float:
    """One less the share of edits, or 0 if over a third of the text, less `spare`, is edited."""
    first = values.data[values.starts[one] : values.starts[one + 1]]
    second = values.data[values.starts[other] : values.starts[other + 1]]
    longest = max(len(first), len(second))
    if longest > LONGEST_TYPED or 3 * abs(len(first) - len(second)) > longest + spare:
        return 0.0
    most = (longest + spare) // 3
    edits = _edits(first, second, most, places)
    return 1 - edits / longest if edits <= most else 0.0


@helper
def _shared_similarity(
    values: Values, field: int, one: int, other: int, stamps: Codes, stamp: int
) -> float:
    data, shared = values.data, 0.0
    start, stop = values.starts[one], values.starts[one + 1]
    for at in range(start, stop):
        if data[at] != _SPACE:
            stamps[_trigram(data, at, start, stop)] = stamp
    start, stop = values.starts[other], values.starts[other + 1]
    for at in range(start, stop):
        trigram = _trigram(data, at, start, stop)
        if stamps[trigram] == stamp and data[at] != _SPACE:
            stamps[trigram] = 0
            shared += values.trigram_weights[field, trigram]
    shorter = min(values.sizes[one], values.sizes[other])
    longer = max(values.sizes[one], values.sizes[other])
    # Most pairs share too little to be worth the power.
    if shared < LEAST_SIMILARITIES[0] * shorter:
        return 0.0
    return shared / (longer * (shorter / longer) ** SHORTER_WEIGHT)


@helper
def _similarity(
    values: Values, field: int, one: int, other: int, stamps: Codes, stamp: int, places: Words
) -> float:
    measure, first, second = values.measures[field], values.numbers[one], values.numbers[other]
    if measure == _AMOUNT and not np.isnan(first + second):
        return 1 - 2 * abs(first - second) / max(abs(first), abs(second))
    typed = _typed_similarity(values, one, other, int(measure == _TEXT), places)
    if measure != _TEXT:
        return typed
    similarity = max(typed, _shared_similarity(values, field, one, other, stamps, stamp))
    both = values.models[one] & values.models[other]
    is_other_model = both != values.models[one] and both != values.models[other]
    return similarity * OTHER_MODEL if is_other_model else similarity


@helper
def _is_moved(values: Values, field: int, ones: Codes, others: Codes) -> bool:
    """Whether the first record's text stands in another field of the second, and not of its own."""
    if ones[field] < 0 or values.identities[ones[field]] < 0:
        return False
    for at in range(len(others)):
        is_open = values.measures[at] == _TEXT and others[at] >= 0 and others[at] != ones[at]
        if is_open and values.identities[others[at]] == values.identities[ones[field]]:
            return True
    return False


@kernel
def _compare(
    records: Codes,
    lefts: Codes,
    rights: Codes,
    values: Values,
    stamps: Codes,
    places: Words,
    memory: Ints,
    levels: Levels,
) -> None:
    """A slot of `memory` holds the last pair of values that fell there, times 8, plus its level."""
    # Field by field, so that one field's texts and weights stay in the processor's cache.
    for field in range(records.shape[1]):
        for pair in range(len(lefts)):
            ones, others = records[lefts[pair]], records[rights[pair]]
            one, other, level = ones[field], others[field], DIFFERENT
            key = np.int64(one) * len(values.sizes) + other
            slot = (np.uint64(key) * _GOLDEN >> np.uint64(32)) % np.uint64(REMEMBERED)
            if one < 0 or other < 0:
                level = MISSING
            elif one == other:
                level = EQUAL
            elif memory[slot] >> 3 == key:
                level = memory[slot] & 7
            else:
                stamp = pair * len(ones) + field + 1
                similarity = _similarity(values, field, one, other, stamps, stamp, places)
                for least in LEAST_SIMILARITIES:
                    level += similarity >= least
                memory[slot] = key << 3 | level
            if (
                level <= FAINT
                and values.measures[field] == _TEXT
                and (
                    _is_moved(values, field, ones, others) or _is_moved(values, field, others, ones)
                )
            ):
                level = MOVED
            levels[pair, field] = level
