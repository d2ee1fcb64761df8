"""The findings that cannot both be accepted, which the report's script must be told."""

import polars as pl

from lowlift.findings.cells import CELL

type Dispute = tuple[list[int], list[int]]


def disputes_among(findings: pl.DataFrame) -> list[Dispute]:
    """Pairs of sides, each a list of `id`s: two changes of one cell, or a change and its reverse.

    A safe fix is in no dispute, since it gives way by itself.
    """
    changes = findings.drop_nulls("suggestion")
    fixes = changes.filter("accept").unique(CELL).select(*CELL, fixed="suggestion")
    changes = changes.filter(accept=False).join(fixes, on=CELL, how="left", maintain_order="left")
    alike = changes.group_by(
        "column", "suggestion", old=pl.coalesce("fixed", "value"), maintain_order=True
    ).agg("id")
    reversed_ = alike.join(
        alike, left_on=["column", "old", "suggestion"], right_on=["column", "suggestion", "old"]
    ).filter(pl.col("old") < pl.col("suggestion"))
    rivals = changes.select(*CELL, "id").join(changes.select(*CELL, "id"), on=CELL)
    pairs = rivals.filter(pl.col("id") < pl.col("id_right"))["id", "id_right"].rows()
    return sorted(
        [*reversed_["id", "id_right"].rows(), *(([one], [other]) for one, other in pairs)]
    )
