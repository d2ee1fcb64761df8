"""The steps that a review writes."""

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lowlift
from lowlift.steps import DropTagged, Map, MergeTagged, ReadDate, ReadNumber, Rename, SetCells
from lowlift.steps.exact import rewriting
from lowlift.steps.recipe import Recipe, finish
from lowlift.table import Table
from lowlift.table.dataset import Dataset
from lowlift.table.draft import Draft
from lowlift.table.row_tags import tags_of

TABLE = pl.DataFrame({"name": ["Ann", "Bo", "Ann", "Cy"], "city": ["Oslo", "", "Oslo", "Rome"]})
TEXT = st.sampled_from(["a", "b", "c", ""])


def draft_of(table):
    return Draft.of(Dataset.from_table(Table.from_text(table)))


def tags(*rows):
    return tags_of(draft_of(TABLE).dataset, list(rows))


def test_a_tag_is_the_same_in_every_release():
    assert tags(0, 2) == ("ee142aebdbf9e5d5", "ee142aebdbf9e5d6")


def test_a_row_is_found_wherever_it_stands_and_only_by_its_content():
    step = SetCells("city", [(*tags(1), "Bergen")])
    assert lowlift.apply(TABLE.reverse(), [step]).table["city"][2] == "Bergen"
    done = lowlift.apply(other := TABLE.with_columns(pl.col("name").replace("Bo", "Bob")), [step])
    assert done.table.equals(other)
    assert "passed over 1 row that this table lacks" in done.notes[0]


def test_to_drop_a_copy_never_drops_the_only_one():
    step = DropTagged(tags(2))
    assert lowlift.apply(TABLE, [step]).table.equals(TABLE[[0, 1, 3]])
    assert lowlift.apply(TABLE[1:], [step]).table.equals(TABLE[1:])


def test_merged_rows_keep_the_fullest():
    assert lowlift.apply(TABLE, [MergeTagged(tags(1, 3))]).table.equals(TABLE[[0, 2, 3]])


def test_they_are_stored_and_mistakes_are_named(tmp_path):
    steps = (
        Map("name", {"Ann": "Bo", "Bo": "Ann"}),
        SetCells("city", zip(tags(0, 1), "xy", strict=True)),
    )
    for name in ("recipe.toml", "recipe.json"):
        lowlift.Rules(steps=steps).write(tmp_path / name)
        assert lowlift.Rules.read(tmp_path / name).steps == steps
    assert lowlift.apply(TABLE, list(steps)).table["name"].to_list() == ["Bo", "Ann", "Bo", "Cy"]
    with pytest.raises(lowlift.LowliftError, match="each old one once"):
        Map("name", [("a", "b"), ("a", "c")])
    with pytest.raises(lowlift.LowliftError, match="as a review writes them"):
        DropTagged("17")


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(TEXT, st.none() | TEXT), min_size=1, max_size=7))
def test_steps_make_exactly_the_changes_that_they_are_made_for(cells):
    draft = draft_of(pl.DataFrame({"x": [old for old, _ in cells]}))
    news = pl.Series([new for _, new in cells], dtype=pl.String)
    steps = rewriting(draft, "x", news.is_not_null().arg_true().to_numpy(), news.drop_nulls())
    after = finish(draft, Recipe(steps)).draft.cells("x").text()
    assert after.to_list() == [old if new is None else new for old, new in cells]


@pytest.mark.parametrize(
    ("read", "old", "new", "dtype"),
    [
        (ReadNumber, "1", "5", pl.Int64),
        (ReadNumber, "1", "", pl.Int64),
        (ReadNumber, "1", "1.5", pl.Float64),
        (ReadNumber, "1", "007", pl.String),
        (ReadDate, "2020-01-31", "2020-02-01", pl.Date),
        (ReadDate, "2020-01-31", "2020-04-31", pl.String),
    ],
)
def test_a_correction_keeps_a_type_that_holds_it(read, old, new, dtype):
    done = lowlift.apply(pl.DataFrame({"x": [old]}), [read("x"), Rename("x", old, new)])
    assert done.table.dtypes == [dtype]


def test_only_the_first_idle_steps_are_named():
    notes = lowlift.apply(TABLE, [Rename("name", f"x{at}", "y") for at in range(9)]).notes
    assert (len(notes), notes[-1]) == (6, "4 more steps changed nothing")
