"""Planting junk, misplaced cells and stray rows."""

import numpy as np

from lowlift.domains.profiles import Role
from training.generated.vocabulary import distinct_values
from training.planting.planter import ALPHABET, Planter

FILLERS = ["xxx", "asdf", "test", "???", ".", "#REF!", "x", "0", "*", "#VALUE!", "qq", "zzzz"]


def junk_categories(planter: Planter, count: int) -> None:
    rng = planter.rng
    columns = [
        at
        for at, column in enumerate(planter.correct.profiled.columns)
        if column.profile.role is Role.CATEGORY and column.is_text and len(column.values) <= 60
    ]
    for column in rng.permutation(columns)[:2]:
        held = set(planter.truth[:, column])
        for row in rng.choice(len(planter.cells), min(count, 6)):
            ways = [
                "".join(rng.choice(list(ALPHABET), rng.integers(2, 8))),
                str(rng.integers(10 ** rng.integers(1, 6))),
                str(rng.choice(FILLERS)),
                "".join(rng.choice(list(ALPHABET + "0123456789-;/"), rng.integers(3, 12))),
            ]
            if (junk := ways[rng.integers(4)]) and junk not in held:
                planter.cells[row, column] = junk


def rare_categories(planter: Planter, count: int) -> None:
    """No errors: rare, true values in the style of a column that had none."""
    rng = planter.rng
    planter.truth = planter.cells
    for at, column in enumerate(planter.correct.profiled.columns):
        if column.profile.role is Role.CATEGORY and column.is_text and rng.random() < 0.4:
            for row in rng.choice(len(planter.cells), min(count, 4)):
                model = planter.truth[row, at]
                kind = "phrase" if " " in model else "letters" if len(model) < 4 else "word"
                case = str.upper if model.isupper() else str.lower if model.islower() else str.title
                if model.replace(" ", "").isalpha():
                    planter.cells[row, at] = case(distinct_values(rng, 1, kind)[0])[
                        : len(model) if kind == "letters" else None
                    ]


def junk_codes(planter: Planter, count: int) -> None:
    rng = planter.rng
    for at, column in enumerate(planter.correct.profiled.columns):
        if (
            column.profile.is_quantity
            or column.profile.domain.is_date
            or len(column.masks) not in (1, 2)
        ):
            continue
        for row in rng.choice(len(planter.cells), count):
            if len(text := planter.truth[row, at]) >= 4:
                ways = [
                    text[: rng.integers(1, len(text) - 1)],
                    text + str(rng.integers(10, 10_000)),
                    "0" * len(text),
                    f"{rng.uniform(1, 10):.2f}E+{rng.integers(2, 15):02}",
                    "".join(rng.choice(list(ALPHABET), rng.integers(2, 6))).title(),
                ]
                planter.cells[row, at] = ways[rng.integers(5)]


def exchanged_cells(planter: Planter, count: int) -> None:
    rng, width = planter.rng, len(planter.names)
    for _ in range(2):
        first = rng.integers(width - 1)
        second = first + 1 if rng.random() < 0.8 else rng.integers(first + 1, width)
        start = rng.integers(len(planter.cells))
        is_block = rng.random() < 0.3
        rows = (
            np.arange(start, start + count) if is_block else rng.choice(len(planter.cells), count)
        )
        rows = rows[rows < len(planter.cells)]
        planter.cells[rows] = planter.truth[rows]
        planter.cells[rows[:, None], [first, second]] = planter.truth[
            rows[:, None], [second, first]
        ]


def shifted_rows(planter: Planter, count: int) -> None:
    """A blank cell too many, or one too few. The last cell falls off the row, or is blank."""
    rng, width = planter.rng, len(planter.names)
    for row in rng.choice(len(planter.cells), count):
        cells, at = list(planter.truth[row]), rng.integers(max(width - 3, 1))
        shifted = (
            [*cells[:at], "", *cells[at:-1]]
            if rng.random() < 0.5
            else [*cells[:at], *cells[at + 1 :], ""]
        )
        planter.cells[row] = shifted


def joined_cells(planter: Planter, count: int) -> None:
    rng, columns = planter.rng, planter.correct.profiled.columns
    pairs = [
        at
        for at in range(1, len(columns))
        if columns[at - 1].is_text
        and columns[at].is_text
        and columns[at].profile.role is Role.CATEGORY
    ]
    for at in rng.permutation(pairs)[:1]:
        separator = rng.choice([" ", ", "])
        for row in rng.choice(len(planter.cells), count):
            if all(cells := planter.truth[row, at - 1 : at + 1]):
                planter.cells[row, at - 1 : at + 1] = separator.join(cells), ""


def header_rows(planter: Planter, _: int) -> None:
    planter.cells[planter.rng.integers(1, len(planter.cells))] = planter.names


def total_rows(planter: Planter, _: int) -> None:
    table, totals = planter.correct.profiled, [""] * len(planter.names)
    for at in table.quantity_columns[1:]:
        if not table.profiles[at].domain.is_date:
            numbers = table.quantities_in(
                table.dataset.take(np.arange(len(planter.cells) - 1)), [at]
            )
            totals[at] = f"{np.nansum(numbers):.10g}"
    if any(totals):
        planter.cells[-1] = ["Total", *totals[1:]]
