"""A clean table of people, and ways to spoil it."""

import random
from collections import Counter
from datetime import date, timedelta

import polars as pl

import lowlift
from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.settings import Settings
from lowlift.runtime.resources import Resources
from lowlift.table import Table
from lowlift.table.dataset import Dataset

PLACES = [
    (
        f"{10000 + 37 * at}",
        f"Town {chr(65 + at // 6)}{'aeiouy'[at % 6]}ton",
        f"State {'ABCDEFGH'[at % 8]}",
    )
    for at in range(120)
]


def people(height=3000, seed=0):
    """A clean table with a key, a date, an amount, a rule and a group."""
    rng, rows = random.Random(seed), []
    for at in range(height):
        sex, (code, city, state) = rng.choice(["Male", "Female"]), rng.choice(PLACES)
        role = rng.choice(["Husband" if sex == "Male" else "Wife"] * 2 + ["Single"])
        rows.append(
            {
                "id": f"C{at:05}",
                "sex": sex,
                "role": role,
                "title": "Mr" if sex == "Male" else "Ms",
                "work": rng.choice(["Private"] * 3 + ["Government", "Self-employed"]),
                "country": rng.choice(["Ireland", "France", "Germany"]),
                "zip": code,
                "city": city,
                "state": state,
                "joined": str(date(2010, 1, 1) + timedelta(rng.randrange(5000))),
                "amount": f"{rng.uniform(5, 900):.2f}",
            }
        )
    return pl.DataFrame(rows)


def spoiled(table, **cells):
    table = table.clone()
    for column, values in cells.items():
        for row, value in values.items():
            table[row, column] = value
    return table


def profiled(table):
    """A frame as detectors see it."""
    dataset = Dataset.from_table(Table.from_text(table.cast(pl.String)))
    return ProfiledTable.of(dataset, Settings(), Resources())


def first(table, **values):
    return table.with_row_index().filter(**values)["index"].to_list()


def doubts(result):
    """A scan's findings, without the steps."""
    return result.findings.filter(pl.col("scope") != "step")


def found(result, *names):
    return sorted(doubts(result).select("row", "column", *names).rows())


def respelled(values, beside=None, **options):
    """What `clean` changes in a column of values, given with their counts or as a list."""
    cells = list(Counter(values).elements()) if isinstance(values, dict) else list(values)
    table = pl.DataFrame({"other": beside or "same", "value": cells})
    changes = lowlift.clean(table, **options).changes
    assert set(changes["effect"]) <= {"respell"}
    return dict(changes.select("value", "suggestion").rows())


def listed(values, **options):
    """The suggestion and effect of each value that `clean` leaves for review."""
    cells = list(Counter(values).elements()) if isinstance(values, dict) else list(values)
    review = lowlift.clean(pl.DataFrame({"other": "same", "value": cells}), **options).review
    return {value: tuple(rest) for value, *rest in review["value", "suggestion", "effect"].rows()}


def likely(table, kind, least=0.5, **options):
    """The row, column and suggestion of each finding of one kind that is at least so sure."""
    findings = lowlift.scan(table, **options).findings
    findings = findings.filter(pl.col("confidence") >= least, kind=kind)
    return sorted(findings["row", "column", "suggestion"].rows(), key=lambda one: one[:2])


def reviewed(table, word, **options):
    """The findings, with the word from an expression in their `accept` column."""
    findings = doubts(lowlift.scan(table, **options))
    return findings.with_columns(accept=word.fill_null(pl.col("accept").cast(pl.String)))


def saved(table, decisions, tmp_path, **options):
    lowlift.scan(table, decisions=decisions, **options).save_rules(path := tmp_path / "rules.json")
    return path
