"""After any decisions, the saved table is what the page showed, and what the recipe gives."""

import csv
import random
from contextlib import suppress

import polars as pl
import pytest
from reviews import Refused, orders

import lowlift

TEXTS = ["", "Boston", " x ", "=1+1", 'a "b", c', "7", "2.50", "two\nlines", "شیراز"]
FORMS = [
    ("Write in UPPER CASE", {}),
    ("Read as numbers", {}),
    ("Fill blanks from above", {}),
    ("Rename the column", {"to": "renamed"}),
    ("Split into columns", {"at": ",", "into": "left, right"}),
    ("Remove the column", {}),
]


def rows_of(ask):
    """By position in the input."""
    block = ask("Rows", count=1000)
    return dict(zip(block["rows"], zip(*block["texts"], strict=True), strict=True))


def merge(ask, dice, column):
    values = dice.sample(list(counts := ask.counts(column)), min(len(counts), dice.randint(1, 3)))
    name, before = dice.choice([*TEXTS, *values]), ask.table()[column]
    ask.merge(column, name, *values)
    assert ask.table()[column].to_list() == [name if one in values else one for one in before]


def merge_clusters(ask, dice, column):
    news = {}
    for cluster in (clusters := ask("Clusters", column=column)["clusters"]):
        values = [one["value"] for one in cluster["members"]]
        assert news.keys().isdisjoint(values)
        news |= dict.fromkeys(values, cluster["name"])
    if clusters:
        before = ask.table()[column]
        ask(
            "Merge",
            column=column,
            mergers=[{"values": [old], "name": new} for old, new in news.items()],
        )
        assert ask.table()[column].to_list() == [news.get(one, one) for one in before]


def edit(ask, dice, column):
    before, text = rows_of(ask), dice.choice(TEXTS)
    row, at = dice.choice(list(before)), ask("Status")["columns"].index(column)
    ask("SetCell", row=row, column=column, text=text)
    assert rows_of(ask) == before | {row: (*before[row][:at], text, *before[row][at + 1 :])}


def remove(ask, dice, _):
    before = rows_of(ask)
    row = dice.choice([min(before), max(before), dice.choice(list(before))])
    ask("RemoveRows", selection={"by": "Listed", "positions": [row]}, count=1)
    assert rows_of(ask).keys() == before.keys() - {row}


def accept(ask, dice, _):
    if lines := [one for one in ask.lines() if one["changes"]]:
        line, typed = dice.choice(lines), dice.choice([None, None, *TEXTS[:3]])
        selection = {"by": "OfLine", "id": line["id"], "click": dice.getrandbits(40)}
        rows = ask("Rows", selection=selection)["rows"][: line["rows"]]
        (change,) = line["changes"]
        at, before = ask("Status")["columns"].index(change["column"]), rows_of(ask)
        assert {before[row][at] for row in rows} == {change["value"]}
        ask.decide("Accept", line, typed)
        after = rows_of(ask)
        assert {after[row][at] for row in rows} == {
            change["suggestion"] if typed is None else typed
        }
        assert {row for row in before if before[row] != after[row]} <= set(rows)


def reject(ask, dice, _):
    if lines := ask.lines(fixed=dice.random() < 0.4):
        ask.decide("Reject", dice.choice(lines))


def make_step(ask, dice, _):
    if steps := [*ask("Offers"), *ask("Proposals")]:
        step = dice.choice(steps)
        ask("MakeSteps", title="A step", steps=step["steps"])


def fill_in(ask, dice, column):
    label, answers = dice.choice(FORMS)
    ask.fill_in(label, column, **answers)


def take_back(ask, dice, _):
    entry = dice.choice(ask("History") or [{"key": "0", "isMade": True}])
    ask("TakeBack" if entry["isMade"] else "MakeAgain", key=entry["key"])


def undo(ask, *_):
    ask("Undo")


ACTIONS = [
    merge,
    merge_clusters,
    edit,
    remove,
    accept,
    accept,
    reject,
    make_step,
    fill_in,
    take_back,
    undo,
]


@pytest.mark.parametrize("seed", range(8))
def test_saved_equals_shown_equals_recipe(seed, start, orders_file, tmp_path):
    dice, work = random.Random(seed), tmp_path / "kept.json"
    ask = start(work=work)
    for _ in range(16):
        with suppress(Refused):
            dice.choice(ACTIONS)(ask, dice, dice.choice(ask("Status")["columns"]))
    shown, status, files = ask.table(), ask("Status"), ask("Save", table="out.csv")["files"]
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8") as saved:
        assert list(csv.reader(saved)) == [shown.columns, *map(list, shown.rows())]
    lowlift.apply(orders_file, files["recipe"]).write(tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_bytes() == (tmp_path / "out.csv").read_bytes()
    restored = lowlift.apply(files["table"], files["log"], undo=True).table
    assert restored.cast(pl.String).fill_null("").equals(orders())
    restarted = start(work=work)
    assert restarted.table().equals(shown)
    assert restarted("Status") == status
