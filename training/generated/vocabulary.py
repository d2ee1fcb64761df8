"""Values for generated tables: words, names, codes and amounts."""

from functools import cache

import numpy as np
import wordfreq
from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

Random = np.random.Generator
LETTERS = list("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
SYLLABLES = [
    first + second
    for first in "bdfgklmnprstv"
    for second in ("a", "e", "i", "o", "an", "er", "il", "on")
]


@cache
def _english() -> list[str]:
    return [
        word
        for word in wordfreq.top_n_list("en", 45_000)[300:]
        if word.isalpha() and word.isascii()
    ]


def distinct_values(rng: Random, count: int, kind: str | None = None) -> np.ndarray:
    """So many different values of one kind."""
    kind = kind or rng.choice(
        ["word", "word", "phrase", "invented", "code", "digits", "letters", "counted"]
    )
    case = [str.title, str.title, str.upper, str.lower][rng.integers(4)]
    words = _english()
    suffix = " " + _english()[rng.integers(2000)] if rng.random() < 0.3 else ""
    prefix = "".join(rng.choice(LETTERS, rng.integers(1, 4))) + rng.choice(["", "-"])
    unit = rng.choice(["%", " " + words[rng.integers(3000)], " " + words[rng.integers(3000)]])
    width = len(str(count)) + int(rng.integers(1, 4))
    makers = {
        "word": lambda: case(words[int(len(words) * rng.random() ** 2)] + suffix),
        "phrase": lambda: case(
            " ".join(words[at] for at in rng.integers(6000, size=rng.integers(2, 5)))
        ),
        "invented": lambda: case(
            "".join(SYLLABLES[at] for at in rng.integers(len(SYLLABLES), size=rng.integers(2, 5)))
            + suffix
        ),
        "code": lambda: f"{prefix}{rng.integers(3 * count):0{width}}",
        "digits": lambda: str(rng.integers(10_000, 99_999)),
        "serial": lambda: str(rng.integers(10 ** (width + 3), 10 ** (width + 4))),
        "letters": lambda: "".join(rng.choice(LETTERS, 2 if count < 80 else 3 + (count > 2000))),
        "counted": lambda: f"{rng.integers(30 * count)}{unit}",
        "amount": lambda: f"{np.exp(rng.normal(5, 1.2)):.2f}",
        "round": lambda: str(50 * rng.integers(1, 40 * count + 20)),
    }
    found: dict[str, None] = {}
    while len(found) < count:
        found[makers[kind]()] = None
    return np.array(list(found), object)


def valid_neighbour(rng: Random, value: str) -> str:
    """Another word or code that is as valid as this one, and differs little from it."""
    first, *rest = value.split(" ")
    near = extract(
        first.lower(), _english(), scorer=OSA.distance, score_cutoff=1 + (len(first) > 7), limit=4
    )
    words = [word for word, distance, _ in near if distance]
    if words and not (first.isupper() and len(first) < 5):
        word = words[rng.integers(len(words))]
        return " ".join(
            [word.upper() if first.isupper() else word.title() if first.istitle() else word, *rest]
        )
    at = int(rng.integers(len(first)))
    if first[at].isdigit() or (first.isupper() and len(first) < 7):
        other = str(rng.integers(10)) if first[at].isdigit() else rng.choice(LETTERS)
        return " ".join([first[:at] + other + first[at + (rng.random() < 0.8) :], *rest])
    return rng.choice(["X", "A", "B", "Non"]) + rng.choice([" ", "-"]) + value


def skewed(rng: Random, values: int, size: int) -> np.ndarray:
    weights = 1 / np.arange(2, values + 2) ** rng.uniform(0, 1.3)
    return rng.choice(values, size, p=weights / weights.sum())
