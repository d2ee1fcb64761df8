"""Planting impossible numbers and dates, and breaking the relations between columns."""

import re
from collections.abc import Callable
from decimal import Decimal

import numpy as np

from lowlift.evidence.relations.search import find_relations
from training.planting.planter import Planter

_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def _change_numbers(
    planter: Planter, count: int, change: Callable[[str], str], columns: int = 3
) -> None:
    table = planter.correct.profiled
    numeric = [at for at in table.quantity_columns if len(table.columns[at].values) > 8]
    for column in planter.rng.permutation(numeric)[:columns]:
        for row in planter.rng.choice(len(planter.cells), count):
            if _PLAIN_NUMBER.fullmatch(text := planter.truth[row, column]) and float(text):
                planter.cells[row, column] = change(text)


def _times(text: str, factor: float) -> str:
    return f"{(Decimal(text) * Decimal(str(factor))).normalize():f}"


def lost_signs(planter: Planter, count: int) -> None:
    _change_numbers(planter, count, lambda text: text[1:] if text[0] == "-" else f"-{text}")


def extra_digits(planter: Planter, count: int) -> None:
    def add_digit(text: str) -> str:
        at = int(planter.rng.integers(1 + text.startswith("-"), len(text.partition(".")[0]) + 1))
        digit = planter.rng.choice([text[at - 1], "0", str(planter.rng.integers(10))])
        return text[:at] + digit + text[at:]

    _change_numbers(planter, count, add_digit)


def shifted_decimal_marks(planter: Planter, count: int) -> None:
    factors = [0.001, 0.01, 0.1, 10, 100, 100, 1000]
    _change_numbers(planter, count, lambda text: _times(text, planter.rng.choice(factors)))


def far_values(planter: Planter, count: int) -> None:
    def inflate(text: str) -> str:
        return str(round(float(text) * np.exp(planter.rng.uniform(1.5, 6))))

    _change_numbers(planter, count, inflate)


def second_units(planter: Planter, _: int) -> None:
    """Thousands, cents, or hourly among annual, in up to a third of one column."""
    factor = planter.rng.choice([0.001, 0.001, 0.0005, 0.0005, 0.01, 100, 1000])
    share = np.exp(planter.rng.uniform(np.log(0.002), np.log(0.4)))
    count = int(share * len(planter.cells)) + 1
    _change_numbers(planter, count, lambda text: _times(text, factor), columns=1)
    # Often it is the rows of some categories that have the other unit.
    changed = np.flatnonzero(planter.is_wrong.any(axis=0))
    groups = planter.codes[:, planter.rng.integers(len(planter.names))]
    if len(changed) and groups.max() > 5 and planter.rng.random() < 0.4:
        planter.cells[:] = planter.truth
        for row in np.flatnonzero((planter.rng.random(groups.max() + 1) < share)[groups]):
            if _PLAIN_NUMBER.fullmatch(text := planter.truth[row, changed[0]]):
                planter.cells[row, changed[0]] = _times(text, factor)


def zeros_for_missing(planter: Planter, _: int) -> None:
    """Only in columns that otherwise stay well away from zero, in the same rows of each."""
    rng, table = planter.rng, planter.correct.profiled
    rows = rng.random(len(planter.cells)) < np.exp(rng.uniform(np.log(0.002), np.log(0.15)))
    for column in rng.permutation(table.quantity_columns)[: rng.integers(2, 6)]:
        sizes = abs(table.columns[column].quantities)
        sizes = sizes[~np.isnan(sizes)]
        if (
            len(sizes) > 8
            and not table.profiles[column].domain.is_date
            and sizes.min() > sizes.max() / 6
        ):
            planter.cells[rows, column] = "0"


def wrong_centuries(planter: Planter, count: int) -> None:
    for column in planter.correct.profiled.quantity_columns:
        if all(re.match(r"(19|20)\d\d(-|$)|$", text) for text in planter.truth[::50, column]):
            for row in planter.rng.choice(len(planter.cells), count):
                text = planter.truth[row, column]
                other = "19" if text.startswith("20") else "20"
                century = planter.rng.choice([other, other, other, "10", "21", "29"])
                planter.cells[row, column] = text and century + text[2:]


def broken_relations(planter: Planter, count: int) -> None:
    """Mistyped digits and other rows' values, in the columns of up to three relations."""
    rng, table = planter.rng, planter.correct.profiled
    held = table.cached(find_relations)
    for at in rng.permutation(len(held))[:3]:
        relation = held[at].relation
        columns = list(map(table.dataset.position, relation.columns))
        # Few changes break an order or a calendar.
        tries = count * {"order": 3, "calendar": 12}.get(relation.kind, 1)
        for row in rng.choice(len(planter.cells), min(tries, len(planter.cells) // 12)):
            column = rng.choice(columns)
            text = planter.truth[row, column]
            is_typed = rng.random() < 0.5 and not table.columns[column].is_text
            new = _mistype(planter, text) if is_typed else rng.choice(planter.truth[:, column])
            planter.cells[row, column] = text and (new or text)


def _mistype(planter: Planter, text: str) -> str:
    if re.match(r"\d{4}-\d\d-\d\d$", text):
        return str(np.datetime64(text) + planter.rng.choice([-365, -30, -10, -1, 1, 10, 30, 365]))
    digits = [at for at, character in enumerate(text[:6]) if character.isdigit()]
    if not digits:
        return text
    at = planter.rng.choice(digits)
    return text[:at] + str(planter.rng.integers(at == 0, 10)) + text[at + 1 :]
