"""Generalising rejected findings as far as the review allows: to a kind, a value or just a row."""

from collections import defaultdict
from collections.abc import Iterator

import polars as pl
from msgspec.structs import replace

from lowlift.arrays import Codes
from lowlift.findings.cells import CELL
from lowlift.findings.rejections import Rejection
from lowlift.findings.topics import IS_ABOUT_VALUE, RESPELLING_TOPICS, TAUGHT
from lowlift.scanning.deciding import Detection
from lowlift.table.dataset import Dataset

# Rejecting all findings of a kind in a column, and at least this many, rejects the kind.
MANY_FINDINGS = 5
# The topics that can be rejected for a whole column. An outlier or a name is judged on its own.
_CLAIMS = [*RESPELLING_TOPICS, "format", "group", "relation", "duplicate"]
_NO_TEXT = pl.lit(None, pl.String)


def rejections_of(
    cells: pl.DataFrame, stored: list[int], detection: Detection, dataset: Dataset
) -> Iterator[Rejection]:
    """Yield the rejections to save. `cells` has all the findings, with `is_rejected`.

    The `stored` patterns are skipped, since they are saved as legitimate combinations.
    """
    is_rejected = pl.col("is_rejected")
    lone = [number for number, one in detection.patterns.items() if len(one.columns) == 1]
    is_lone = pl.col("kind").is_in(["outlier", TAUGHT]) & pl.col("pattern").is_in(lone)
    cells = cells.with_columns(is_about_value=IS_ABOUT_VALUE | is_lone)
    claim = ["column", "topic", pl.when(~pl.col("is_about_value")).then("pattern")]
    rejected = cells.with_columns(
        is_whole_claim=pl.col("topic").is_in(_CLAIMS)
        & is_rejected.all().over(claim)
        & (pl.len().over(claim) >= MANY_FINDINGS),
        is_whole_value=pl.col("is_about_value")
        & is_rejected.all().over("column", "value", "topic"),
        # A cell's other finding must not go with the rejected one.
        only_kind=pl.when(
            ~is_rejected.all().over(CELL) | (pl.col("scope") == "row"), pl.col("kind") != TAUGHT
        ).then("topic"),
        is_whole_change=pl.col("is_about_value")
        & is_rejected.all().over("column", "value", "suggestion"),
        is_stored=pl.col("pattern").is_in(stored),
    ).filter(is_rejected)
    standing, changes = cells.filter(~is_rejected), rejected.drop_nulls("suggestion")
    rejected = rejected.filter(is_stored=False)
    yield from _by_kind(rejected.filter("is_whole_claim"), detection, dataset)
    rejected = rejected.filter(is_whole_claim=False)
    values = rejected.filter("is_whole_value").group_by("column", "only_kind")
    for at, kind, own in (
        values.agg(pl.col("value").unique().sort()).sort("column", "only_kind").rows()
    ):
        yield Rejection(dataset.names[at], tuple(own), kind=kind)
    in_rows = rejected.filter(is_whole_value=False).with_columns(to=_NO_TEXT)
    yield from _by_row(in_rows, standing, detection, dataset)
    yield from _by_change(changes, standing, detection, dataset)


def _by_change(
    rejected: pl.DataFrame, standing: pl.DataFrame, detection: Detection, dataset: Dataset
) -> Iterator[Rejection]:
    """Yield the rejected changes themselves, so that no other evidence or step brings them back."""
    personal = {dataset.names[at] for at in detection.analysis.respelled.personal_columns}
    private = [at for at, one in detection.patterns.items() if personal.intersection(one.columns)]
    is_general = pl.any_horizontal("is_stored", "is_whole_claim", "is_whole_value")
    rejected = rejected.filter(
        is_general | pl.col("only_kind").is_not_null(),  # Else the cell is excused from all.
        # To reject a whole kind stores no value that is about writing, or of a person.
        ~(pl.col("is_whole_claim") & (pl.col("is_about_value") | pl.col("pattern").is_in(private))),
    )
    values = rejected.filter("is_whole_change").group_by("column", "suggestion")
    for at, to, own in (
        values.agg(pl.col("value").unique().sort()).sort("column", "suggestion").rows()
    ):
        yield Rejection(dataset.names[at], tuple(own), to=to)
    in_rows = rejected.filter(is_whole_change=False).with_columns(
        only_kind=_NO_TEXT, to="suggestion"
    )
    yield from _by_row(in_rows, standing, detection, dataset)


def _by_kind(rejected: pl.DataFrame, detection: Detection, dataset: Dataset) -> Iterator[Rejection]:
    claims = set()
    for at, topic, number in rejected.select("column", "topic", "pattern").unique().rows():
        name, involved = dataset.names[at], detection.patterns[number].columns
        claims.add((name, topic, tuple(other for other in involved if other != name)))
    for name, topic, others in sorted(claims):
        yield Rejection(name, kind=topic, columns=others)


def _by_row(
    rejected: pl.DataFrame, standing: pl.DataFrame, detection: Detection, dataset: Dataset
) -> Iterator[Rejection]:
    """Yield rejections for particular rows, each described by the other cells of its pattern.

    More cells are added where those would also match a finding that was not rejected.
    """
    if rejected.is_empty():
        return
    impersonal = set(range(len(dataset.names))) - detection.analysis.respelled.personal_columns
    telling = sorted(
        sorted(impersonal), key=lambda at: (at != detection.analysis.key, -len(dataset.counts[at]))
    )
    values: dict[Rejection, set[str]] = defaultdict(set)
    parts = rejected.partition_by("column", "pattern", "only_kind", "to", as_dict=True)
    for (at, number, kind, to), own in parts.items():
        involved = sorted({*map(dataset.position, detection.patterns[number].columns)} - {at})
        others = standing.filter(column=at).join(own, on="row", how="anti")
        rivals = dataset.take(others["row"].to_numpy())
        spare = [column for column in telling if column not in (at, *involved)]
        for items, value in zip(dataset.take(own["row"].to_numpy()), own["value"], strict=True):
            columns = _telling_columns(items, rivals[rivals[:, at] == items[at]], involved, spare)
            where = dataset.named(items[None, columns])[0] if columns else {}
            values[Rejection(dataset.names[at], where=where, kind=kind, to=to)].add(value)
    for one in sorted(values, key=_in_order):
        yield replace(one, values=tuple(sorted(values[one])))


def _in_order(one: Rejection) -> tuple[object, ...]:
    return one.column, one.kind or "", tuple(one.where.items()), one.to or ""


def _telling_columns(row: Codes, rivals: Codes, involved: list[int], spare: list[int]) -> list[int]:
    """Choose columns that tell the row apart from `rivals`, the rows whose findings still stand.

    All `involved` columns are used, and `spare` ones are added as needed, to give at least one.
    """
    columns = list(involved)
    rivals = rivals[(rivals[:, columns] == row[columns]).all(axis=1)]
    for column in spare:
        is_alike = rivals[:, column] == row[column]
        if not columns or not is_alike.all():
            columns.append(column)
            rivals = rivals[is_alike]
    return columns
