"""Generalising rejected findings as far as the review allows: to a kind, a value or just a row."""

from collections import defaultdict
from collections.abc import Iterator

import polars as pl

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
    ).filter(is_rejected, ~pl.col("pattern").is_in(stored))
    yield from _by_kind(rejected.filter("is_whole_claim"), detection, dataset)
    rejected = rejected.filter(is_whole_claim=False)
    values = rejected.filter("is_whole_value").group_by("column", "only_kind")
    for at, kind, own in (
        values.agg(pl.col("value").unique().sort()).sort("column", "only_kind").rows()
    ):
        yield Rejection(dataset.names[at], tuple(own), kind=kind)
    standing = cells.filter(~is_rejected)
    yield from _by_row(rejected.filter(is_whole_value=False), standing, detection, dataset)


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
    values: dict[tuple[str, str, tuple[tuple[str, str], ...]], set[str]] = defaultdict(set)
    parts = rejected.partition_by("column", "pattern", "only_kind", as_dict=True)
    for (at, number, kind), own in parts.items():
        involved = sorted({*map(dataset.position, detection.patterns[number].columns)} - {at})
        others = standing.filter(column=at).join(own, on="row", how="anti")
        rivals = dataset.take(others["row"].to_numpy())
        spare = [column for column in telling if column not in (at, *involved)]
        for items, value in zip(dataset.take(own["row"].to_numpy()), own["value"], strict=True):
            columns = _telling_columns(items, rivals[rivals[:, at] == items[at]], involved, spare)
            where = dataset.named(items[None, columns])[0] if columns else {}
            values[dataset.names[at], kind or "", tuple(where.items())].add(value)
    for (name, kind, cells), texts in sorted(values.items()):
        yield Rejection(name, tuple(sorted(texts)), dict(cells), kind or None)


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
