"""Planting other names of one thing."""

import re
from functools import cache

import numpy as np

from lowlift.detectors.names.vocabulary import DESIGNATORS, LEGAL_FORMS, STOP_WORDS
from lowlift.domains.profiles import Role
from lowlift.domains.standards.synonyms import bare, standards
from training.generated.vocabulary import Random, distinct_values
from training.planting.planter import Planter


def other_names(planter: Planter, _: int) -> None:
    """In up to two columns, some of the names get variants, in one to half of their rows."""
    rng, table = planter.rng, planter.correct.profiled
    columns = [
        at
        for at, column in enumerate(table.columns)
        if column.is_text
        and column.profile.role is not Role.KEY
        and re.search("[A-Za-z]{2}", "".join(column.sample[:50]))
    ]
    weights = np.array([len(table.columns[at].values) ** 0.5 for at in columns])
    for at in set(rng.choice(columns, 2, p=weights / weights.sum()) if columns else ()):
        cells = planter.truth[:, at]
        names, counts = np.unique(cells[cells != ""], return_counts=True)
        share = np.exp(rng.uniform(np.log(0.02), np.log(0.7)))
        chances = np.sqrt(counts) * (counts > 1) + 1e-9
        count = min(int(share * np.sum(counts > 1)) + 1, 150)
        standard = next(
            (
                one
                for one in standards()
                if np.mean([bare(name) in one for name in names[:40]]) > 0.7
            ),
            {},
        )
        taken = set(map(str.lower, names))
        for name in rng.choice(names, count, p=chances / chances.sum()):
            rows = rng.permutation(np.flatnonzero(planter.cells[:, at] == name))
            variant = _variant(rng, name, standard)
            if rng.random() < 0.12:
                variant = _variant(rng, variant, {})
            if len(rows) > 1 and variant.lower() not in taken and variant.strip():
                taken.add(variant.lower())
                planter.cells[rows[: int(len(rows) * rng.uniform(0, 0.75) ** 2) + 1], at] = variant


def _variant(rng: Random, name: str, standard: dict[str, str]) -> str:
    words = name.split()
    if bare(name) in standard and rng.random() < 0.8:
        same = [one for one, thing in standard.items() if thing == standard[bare(name)]]
        return str(rng.choice(same)).upper()
    ways = {
        _misspelt: 3,
        _with_designator: 1.5,
        _with_stop_words: 1.5,
        _abbreviated: 3,
        _respaced: 0.5,
    }
    if len(words) > 1:
        ways |= {
            _acronym: 1.5,
            _reordered: 0.5,
            _shortened: 1.5,
            _with_initial: 0.5,
            _with_stop_words: 3,
        }
    ways[_unrelated] = 2
    chances = np.array(list(ways.values()))
    new = (
        list(ways)[rng.choice(len(ways), p=chances / chances.sum())](rng, words) if words else name
    )
    return new.upper() if name.isupper() else new.lower() if name.islower() else new


@cache
def _sorted(words: frozenset[str]) -> list[str]:
    return sorted(words)


def _misspelt(rng: Random, words: list[str]) -> str:
    """A typo, a plural, or another way to write the same sounds."""
    at = int(np.argmax([len(word) * rng.random() for word in words]))
    word = words[at]
    if len(word) > 3:
        place, vowel = int(rng.integers(1, len(word))), rng.choice(list("aeiou"))
        start, end = word[:place], word[place:]
        ways = [
            start + end[1:],
            start + end[0] + end,
            start + end[1:2] + end[0] + end[2:],
            start + rng.choice(list("bcdghklmnrstvz")) + end[1:],
            start + re.sub("[aeiouy]", vowel, end, count=1),
            start + vowel + end,
            word[0] + re.sub("[aeiou]", lambda one: rng.choice([one[0], vowel]), word[1:]),
            word[:-1] if word.endswith("s") else word + "s",
        ]
        word = ways[rng.integers(len(ways))]
    return " ".join([*words[:at], word, *words[at + 1 :]])


def _with_designator(rng: Random, words: list[str]) -> str:
    kept = [word for word in words if word.lower() not in DESIGNATORS]
    if 0 < len(kept) < len(words):
        return " ".join(kept)
    return " ".join(
        [*words, *map(str.title, rng.choice(_sorted(DESIGNATORS), 1 + (rng.random() < 0.2)))]
    )


def _with_stop_words(rng: Random, words: list[str]) -> str:
    name = " ".join(words)
    kept = [word for word in words if bare(word) not in STOP_WORDS | LEGAL_FORMS]
    ways = [f"The {name}", f"{name} {rng.choice(['Ltd', 'Inc.', 'LLC', 'Co'])}"]
    ways += [" ".join(kept), name.replace(" and ", " & ")] * (len(kept) < len(words))
    return ways[rng.integers(len(ways))]


def _abbreviated(rng: Random, words: list[str]) -> str:
    stop, share = rng.choice(["", "."]), rng.choice([0.5, 1])
    return " ".join(
        word[: rng.choice([1, 3, 3, 4, 4, 5])] + stop
        if len(word) > 3 + (len(words) > 1) and rng.random() < share
        else word
        for word in words
        if word.lower() not in STOP_WORDS or share < 1
    )


def _respaced(rng: Random, words: list[str]) -> str:
    name = " ".join(words)
    if re.search("[ -]", name):
        return re.sub("[ -]", rng.choice(["", "", "-", ", "]), name, count=1)
    return f"{name[: len(name) // 2]} {name[len(name) // 2 :]}" if len(name) > 6 else name


def _acronym(rng: Random, words: list[str]) -> str:
    letters = "".join(word[0] for word in words if word.lower() not in STOP_WORDS).upper()
    return letters if rng.random() < 0.75 else f"{' '.join(words)} ({letters})"


def _reordered(_: Random, words: list[str]) -> str:
    return f"{words[-1]}, {' '.join(words[:-1])}"


def _shortened(rng: Random, words: list[str]) -> str:
    """People drop the end of a long name, or a middle initial."""
    kept = [word for word in words if len(bare(word)) > 1]
    if 1 < len(kept) < len(words):
        return " ".join(kept)
    return " ".join(
        words[1:] if rng.random() < 0.15 else words[: max(len(words) - rng.integers(1, 3), 1)]
    )


def _with_initial(rng: Random, words: list[str]) -> str:
    return " ".join([words[0], rng.choice(list("ABCDEJLMRS")) + ".", *words[1:]])


def _unrelated(rng: Random, _: list[str]) -> str:
    return str(distinct_values(rng, 1, "phrase")[0]).title()
