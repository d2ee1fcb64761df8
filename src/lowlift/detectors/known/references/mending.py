"""The valid row that each broken row most probably meant.

A cell's text, the row's other paired cells, and related rows each give points to a mend. Frames
have a column for each pair, as in `ValidRows`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_

import polars as pl

from lowlift.arrays import Ints
from lowlift.constraints.reference import OpenReference, keys_of
from lowlift.constraints.tables import Checked
from lowlift.constraints.valid_rows import by_filled
from lowlift.detectors.known.references.readings import readings_of
from lowlift.evidence.dependencies import find_dependencies
from lowlift.evidence.profiled import ProfiledTable
from lowlift.table.combinations import count_combinations
from lowlift.text.loose import loose_keys

LEAST_MIRRORED = 0.95
_POINTS, _OTHER = pl.col("points"), pl.col("other")
_CLUES = pl.Schema(
    {
        "row": pl.Int64,
        "other": pl.String,
        "points": pl.Int64,
        "edits": pl.Int64,  # null unless the clue is in the cell's text
        "clue": pl.String,
    }
)


@dataclass(frozen=True)
class Breaches:
    """The rows of a table that break a reference."""

    table: ProfiledTable
    checked: Checked
    reference: OpenReference
    rows: Ints

    @cached_property
    def positions(self) -> dict[str, int]:
        names = enumerate(self.reference.column_names)
        return {str(at): self.table.dataset.position(name) for at, name in names}

    @cached_property
    def keys(self) -> dict[str, pl.Series]:
        """For each pair, the key of each value of the table's column."""
        names = enumerate(self.reference.column_names)
        return {str(at): keys_of(self.checked, name) for at, name in names}

    @cached_property
    def held(self) -> pl.DataFrame:
        """Each `row` with its keys."""
        cells = {pair: self.keys[pair][self._codes(at)] for pair, at in self.positions.items()}
        return pl.DataFrame({"row": self.rows, **cells})

    @cached_property
    def known(self) -> pl.DataFrame:
        """As `held`, but null for a value that the reference's column lacks."""
        valid = self.reference.valid.keys
        return self.held.with_columns(
            pl.when(pl.col(pair).is_in(valid[pair].implode())).then(pair) for pair in self.positions
        )

    def is_unknown(self, pair: str) -> pl.Series:
        return self.held[pair].is_not_null() & self.known[pair].is_null()

    @cached_property
    def has_unknown(self) -> pl.Series:
        return reduce(or_, map(self.is_unknown, self.positions))

    def mends(self) -> pl.DataFrame:
        """The best mends, each with the new keys of the cells that it changes, and else nulls.

        `lead` is by how many of its `points` it beats the next, and `clues` says what gave them.
        """
        pairs, has_unknown = list(self.positions), self.has_unknown
        found = []
        for pair in pairs:
            # Each unknown value is mended by itself. With none, any cell may be the wrong one.
            is_open = self.is_unknown(pair) | (~has_unknown & self.held[pair].is_not_null())
            mends = self._mends_of(pair, self.known.filter(is_open))
            is_unknown = pl.col("row").is_in(self.held["row"].filter(has_unknown).implode())
            found.append(mends.with_columns(fault=pl.when(is_unknown).then(pl.lit(pair))))
        ranked = pl.concat(found, how="diagonal").sort(
            "points", "usual", *pairs, "pair", descending=True, nulls_last=True
        )
        ranked = ranked.unique(["row", *pairs], keep="first", maintain_order=True)
        next_points, next_usual = (
            pl.col(name).shift(-1).over("row", "fault").fill_null(0) for name in ("points", "usual")
        )
        ranked = ranked.with_columns(
            lead=_POINTS - next_points.clip(0), is_commoner=pl.col("usual") > next_usual
        )
        best = ranked.unique(["row", "fault"], keep="first", maintain_order=True)
        return best.filter(_POINTS > 0, (pl.col("lead") > 0) | pl.col("is_commoner"))

    def _mends_of(self, pair: str, known: pl.DataFrame) -> pl.DataFrame:
        """The mends of one cell that fit the row's other cells, with its mirrors in tow."""
        valid, witnesses = self.reference.valid.keys, self._witnesses(pair)
        clues = pl.concat([self._readings(pair), witnesses], how="diagonal")
        known, followers = self._without_mirrors(pair, known)
        fitting = [_CLUES.to_frame()]
        for anchors, part in by_filled(known.with_columns(pl.lit(None).alias(pair)), valid.columns):
            own = clues.join(part["row", *anchors], on="row")
            if not anchors and len(self.positions) > 1:
                # A row that shares nothing with the reference may lie beyond what it covers.
                own = own.with_columns(_POINTS.clip(upper_bound=1))
            choices = valid.select(*anchors, other=pair).drop_nulls().unique()
            fitting.append(own.join(choices, on=choices.columns, how="semi")[_CLUES.names()])
            if anchors:
                sole = choices.filter(pl.len().over(anchors) == 1)
                told = part.join(sole, on=anchors)
                fitting.append(told.select("row", "other", points=2, clue=pl.lit("fit")))
        mends = _added_up(pl.concat(fitting, how="diagonal_relaxed"))
        # Related rows may just as well speak for the cell as it is.
        backed = witnesses.join(known.select("row", other=pair), on=["row", "other"])
        mends = mends.join(backed.select("row", against="points"), on="row", how="left")
        mends = mends.join(self._usual(pair), on="other", how="left").select(
            "row",
            "clues",
            _OTHER.alias(pair),
            points=_POINTS - pl.col("against").fill_null(0),
            usual=pl.col("usual").fill_null(0),
            pair=pl.lit(pair),
        )
        for mirror, rows in followers.items():
            images = valid[pair, mirror].sort(mirror).unique(pair, keep="first")
            mends = mends.join(images, on=pair, how="left").with_columns(
                pl.when(pl.col("row").is_in(rows.implode())).then(mirror)
            )
        return mends

    def _without_mirrors(
        self, pair: str, known: pl.DataFrame
    ) -> tuple[pl.DataFrame, dict[str, pl.Series]]:
        """Blank the cells that only repeat this one, as a state's name does its code.

        They are no evidence, and must change with it. Also return their rows, by pair.
        """
        valid, followers = self.reference.valid.keys, {}
        for mirror in valid.columns:
            if mirror == pair:
                continue
            both = valid[pair, mirror].drop_nulls().unique()
            is_one_to_one = min(one.n_unique() for one in both) >= LEAST_MIRRORED * len(both)
            if is_one_to_one:
                rows = followers[mirror] = known.join(both, on=both.columns, how="semi")["row"]
                known = known.with_columns(
                    pl.when(~pl.col("row").is_in(rows.implode())).then(mirror)
                )
        return known, followers

    def _readings(self, pair: str) -> pl.DataFrame:
        """What the texts could stand for. A valid value is never read as another."""
        at, is_unknown = self.positions[pair], self.is_unknown(pair)
        cells = pl.DataFrame(
            {"row": self.rows, "text": self.table.columns[at].texts[self._codes(at)]}
        )
        cells = cells.filter(is_unknown)
        found = readings_of(cells["text"], self.reference.valid.spellings[int(pair)])
        found = cells.join(found, on="text")
        is_explained = self._is_elsewhere_in_row(found["row"], found["rest"], at)
        return found.with_columns(_POINTS + is_explained)[_CLUES.names()]

    def _is_elsewhere_in_row(self, rows: pl.Series, keys: pl.Series, at: int) -> pl.Series:
        """Whether another cell of each row has the key, as the state has the end of `Lyon / FR`."""
        found, asked = pl.repeat(False, len(rows), eager=True), keys.is_not_null().arg_true()
        if len(asked):
            texts = self.table.dataset.rows_text(rows[asked].to_numpy()).get_columns()
            others = (loose_keys(one) == keys[asked] for one in texts[:at] + texts[at + 1 :])
            found.scatter(asked, pl.select(pl.any_horizontal(False, *others)).to_series())
        return found

    def _witnesses(self, pair: str) -> pl.DataFrame:
        """What most of the valid rows hold that share a cell, such as a zip code, with each row."""
        found = [_CLUES.to_frame(), *self._witnesses_by_column(pair)]
        ranked = pl.concat(found, how="diagonal_relaxed").sort("points", "clue")
        # An unknown value that is commoner than theirs is no slip of one row.
        usual = self._usual(pair)
        own = self.held.filter(self.is_unknown(pair)).join(usual, left_on=pair, right_on="other")
        rarer = ranked.join(usual, on="other").join(own.select("row", own="usual"), on="row")
        return ranked.unique(["row", "other"], keep="last").join(
            rarer.filter(pl.col("usual") < pl.col("own")), on=["row", "other"], how="anti"
        )

    def _witnesses_by_column(self, pair: str) -> Iterator[pl.DataFrame]:
        for dependency in self.table.cached(find_dependencies):
            at = dependency.determinant
            if dependency.dependent != self.positions[pair] or at in self.positions.values():
                continue
            column = self.table.columns[at]
            groups = pl.DataFrame({"row": self.rows, "group": self._codes(at)})
            groups = groups.filter(~column.is_missing[groups["group"].to_numpy()])
            counted = count_combinations(self.table.dataset, {"group": at, **self.positions})
            counted = counted.join(groups, on="group", how="semi").with_row_index("line")
            counted = counted.with_columns(
                keys[counted[name]].alias(name) for name, keys in self.keys.items()
            )
            sound = counted.join(self.reference.valid.lacking(counted), on="line", how="anti")
            votes = sound.drop_nulls(pair).group_by("group", other=pair).agg(pl.sum("rows"))
            votes = votes.filter(2 * pl.col("rows") > pl.sum("rows").over("group"))
            yield groups.join(votes, on="group").select(
                "row",
                "other",
                points=pl.col("rows").clip(1, 2),
                clue=pl.lit(f"={column.profile.name}"),
            )

    def _usual(self, pair: str) -> pl.DataFrame:
        """The table's rows for each key, which settle a tie."""
        rows = self.table.dataset.counts[self.positions[pair]]
        return pl.DataFrame({"other": self.keys[pair], "usual": rows}).group_by("other").sum()

    def _codes(self, at: int) -> Ints:
        dataset = self.table.dataset
        return dataset.column_items(self.rows, at) - dataset.offsets[at]


def _added_up(clues: pl.DataFrame) -> pl.DataFrame:
    """Each mend's points. A text counts once, and for less where it has a better reading."""
    is_reading = pl.col("edits").is_not_null()
    readings = clues.filter(is_reading).with_columns(merit=100 * _POINTS - pl.col("edits"))
    readings = readings.sort("merit", "clue").unique(["row", "other"], keep="last")
    readings = readings.with_columns(_POINTS - (pl.col("merit") < pl.max("merit").over("row")))
    counted = pl.concat([readings[clues.columns], clues.filter(~is_reading)]).filter(_POINTS > 0)
    return counted.group_by("row", "other").agg(_POINTS.sum(), clues=pl.col("clue").sort())
