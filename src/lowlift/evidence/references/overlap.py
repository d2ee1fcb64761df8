"""Whether a column holds values of a reference's column, by more than chance."""

import string
from typing import NamedTuple

import polars as pl

LEAST_OVERLAP = 0.5
FEWEST_TELLING = 1.5  # shared values, of which a short one counts as half
FEWEST_SHARED_IDS = 10

_KEY = pl.col("key")
# Unrelated columns share these: truth values, letters, small numbers, measurements and dates.
_IS_COMMONPLACE = _KEY.is_in(["yes", "no", "true", "false", "other", "unknown", "none"]) | (
    pl.col("text").str.contains(
        r"^(.|-?\d\d?|-?[\d.,]*[.,]\d{1,2}|-?\d*[.,]\d+|\d{4}-\d\d-\d\d.*)$"
    )
)
_IS_SHORT = _KEY.str.contains(r"^(.{1,3}|\d{4,5})$")
_NEXT = dict(
    zip(
        string.digits + string.ascii_lowercase,
        "1234567891" + string.ascii_lowercase[1:] + "a",
        strict=True,
    )
)


class Overlap(NamedTuple):
    """Too few values to be `conclusive` can still count beside another pair of columns."""

    is_conclusive: bool = False
    share: float = 0.0


def with_decoys(values: pl.DataFrame) -> pl.DataFrame:
    """Give each short `key` a `decoy`: the next code, as 510 is to 500 and NZ to NY.

    A reference that has the decoys too would have had the values by chance.
    """
    parts = _KEY.str.extract_groups(r"^(.*?)(.)(0*)$").struct
    decoy = parts[0] + parts[1].replace(_NEXT) + parts[2]
    return values.with_columns(decoy=pl.when(_IS_SHORT).then(decoy), is_telling=~_IS_COMMONPLACE)


def overlap(values: pl.DataFrame, valid: pl.DataFrame, is_namesake: bool) -> Overlap:
    """How much of a column is among the `valid` keys, or nothing if chance explains it.

    `values` has each `key` with its `rows`, and has been through `with_decoys`. Errors are many and
    rare, and a few common values may be there by chance, so a value weighs the log of its rows.
    """
    wanted = pl.concat([values["key"], values["decoy"]]).implode()
    held = valid["key"].filter(valid["key"].is_in(wanted)).implode()
    is_held, is_lucky = _KEY.is_in(held), pl.col("decoy").is_in(held).fill_null(False)
    weight, worth = pl.col("rows").log1p(), pl.col("is_telling") / (1 + _IS_SHORT)
    share, chance, telling, shared, repeats = values.select(
        share=(weight * is_held).sum() / weight.sum(),
        chance=(weight * is_lucky).sum() / weight.sum(),
        telling=(worth * is_held).sum() - (worth * is_lucky).sum(),
        shared=is_held.sum(),
        repeats=pl.col("rows").mean() >= 2,
    ).row(0)
    # Serial numbers leave no gaps to tell by, so a foreign key needs its name too.
    if is_namesake and repeats and shared >= FEWEST_SHARED_IDS and share >= LEAST_OVERLAP:
        return Overlap(True, share)
    if telling > 0 and beyond_chance(share, chance) >= LEAST_OVERLAP:
        return Overlap(telling >= FEWEST_TELLING, share)
    return Overlap()


def beyond_chance(share: float, chance: float) -> float:
    """Cohen's kappa: 0 at the share that chance gives, and 1 at the whole."""
    return (share - chance) / (1 - chance) if chance < 1 else 0.0
