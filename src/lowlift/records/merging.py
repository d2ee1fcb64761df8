"""One row for each group of records, with the best value of each cell."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA

from lowlift.arrays import Flags, Ints
from lowlift.table.coded import CodedTexts
from lowlift.text.folding import folded

LEAST_VARIANT_SIMILARITY = 0.75


def ballots(cells: CodedTexts, is_missing: Flags, rows: Ints, groups: Ints) -> pl.DataFrame:
    """For each of some rows: its group, its text, and the votes that this text has there."""
    codes = cells.codes[rows]
    held = {
        "row": rows,
        "group": groups,
        "text": cells.values.gather(codes),
        "is_filled": ~is_missing[codes],
        "in_table": cells.counts[codes],
    }
    votes = pl.col("is_filled").sum().over("group", "form").cast(pl.Int64)
    return pl.DataFrame(held).with_columns(form=folded(pl.col("text"))).with_columns(votes=votes)


def best_rows(columns: Sequence[pl.DataFrame], ranks: Ints) -> Flags:
    """Flag the row of each group that is fullest, and then agrees most with the others."""
    merits = pl.DataFrame(
        {
            "group": columns[0]["group"],
            "filled": sum(one["is_filled"].cast(pl.Int64) for one in columns),
            "votes": sum(one["votes"] for one in columns),
            "rank": -ranks,
        }
    )
    ranked = merits.with_row_index("member").sort("filled", "votes", "rank")
    is_best = np.zeros(len(merits), np.bool_)
    is_best[ranked.unique("group", keep="last")["member"]] = True
    return is_best


def better_cells(
    ballots: pl.DataFrame, is_kept: Flags, ranks: Ints, is_compared: bool
) -> pl.DataFrame:
    """The kept rows that take another member's text, as `row` and `donor`.

    A kept row stays whole where the votes are even, so that no city is put with another's zip code.
    It takes a text that it lacks, that outvotes its own, or that is a commoner spelling of it.
    """
    members = ballots.with_columns(is_kept=is_kept, rank=-ranks)
    leaders = members.sort("votes", "in_table", "rank").unique("group", keep="last")
    rivals = members.filter("is_kept").join(
        leaders.filter("is_filled"), on="group", suffix="_rival"
    )
    rivals = rivals.filter(pl.col("text") != pl.col("text_rival"))
    takes = ~rivals["is_filled"]
    if is_compared:  # An id, a source or a date of entry belongs to its own row.
        forms = rivals["form"].to_list(), rivals["form_rival"].to_list()
        is_variant = (
            process.cpdist(*forms, scorer=OSA.normalized_similarity) >= LEAST_VARIANT_SIMILARITY
        )
        is_variant &= ~rivals["form"].str.contains(r"\d").to_numpy()  # 1984 is no spelling of 1985.
        takes |= rivals["votes_rival"] > rivals["votes"]
        takes |= (rivals["in_table_rival"] > rivals["in_table"]) & pl.Series(is_variant)
    return rivals.filter(takes).select("row", donor="row_rival")
