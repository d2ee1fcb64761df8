"""Values that differ from a more common one only in letter case or spaces."""

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.detection.candidates import Suspects

SPACE_ODDS = 400.0
DOUBTFUL_ODDS = 0.6
NUMBER_WITH_UNIT = r"^\d[\d.,]* \p{L}{1,4}\.?$"


def find_variants(
    values: pl.Series, counts: Ints, is_category: bool, is_open_ended: bool
) -> Suspects:
    pairs = _pair_with_anchors(values, counts)
    ratio, folded = pl.col("anchor_count") / pl.col("count"), pl.col("folded")
    # Case can carry meaning in short codes and in units, and people spell their names as they like.
    is_word = folded.str.len_chars() > 2
    is_meant = folded.str.contains(NUMBER_WITH_UNIT) | is_open_ended
    case_odds = ratio * pl.when(is_word).then(20.0 if is_category else 0.6).otherwise(0.25)
    case_odds = pl.min_horizontal(
        case_odds, pl.when(is_meant).then(DOUBTFUL_ODDS).otherwise(SPACE_ODDS / 2)
    )
    odds = (
        pl.when(pl.col("spaced") == pl.col("anchor_spaced")).then(SPACE_ODDS).otherwise(case_odds)
    )
    codes, anchors, log_odds = pairs.select("code", "anchor_code", odds=odds.log())
    return Suspects.of(
        codes.to_numpy(), anchors.to_numpy(), log_odds.to_numpy(), np.ones(len(pairs))
    )


def _pair_with_anchors(values: pl.Series, counts: Ints) -> pl.DataFrame:
    """Each spelling beside the commonest tidy one that folds to the same text."""
    frame = pl.DataFrame({"text": values, "count": counts, "code": np.arange(len(counts))})
    spaced = pl.col("text").str.strip_chars().str.replace_all(r"\s{2,}|[^\S ]", " ")
    frame = frame.filter(counts > 0).with_columns(spaced=spaced)
    is_untidy = pl.col("text") != pl.col("spaced")
    if frame.filter(is_untidy)["count"].sum() > counts.sum() / 2:  # Padding is this column's way.
        frame = frame.with_columns(spaced="text")
    frame = frame.with_columns(folded=pl.col("spaced").str.to_lowercase())
    frame = frame.filter(pl.col("folded").is_duplicated()).sort(is_untidy, -pl.col("count"), "code")
    anchors = pl.col("code", "spaced", "count").first().over("folded").name.prefix("anchor_")
    return frame.with_columns(anchors).filter(pl.col("code") != pl.col("anchor_code"))
