"""Moving a text's last word to a blank in its row: `Gary IN` becomes `Gary` and `IN`."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from msgspec import field

from lowlift.domains.column import ProfiledColumn
from lowlift.phrases import shown
from lowlift.steps.fix import Fix
from lowlift.table.dataset import Dataset
from lowlift.text.shapes import mask_of, mask_pattern


class Move(Fix, frozen=True, tag="move"):
    """`old` is the mask of the word, and `new` the column that gets it."""

    old: str = field(name="from")
    new: str = field(name="to")

    @property
    def other_columns(self) -> tuple[str, ...]:
        return (self.new,)

    def _words(self) -> str:
        return (
            f"move a last word like {shown(self.old)} to {shown(self.new)}, where that is missing"
        )

    def _lacks(self) -> str | None:
        is_valid = self.old == mask_of(self.old) != ""
        return None if is_valid else "'from' as a mask, and 'to' as a column"

    def row_changes(self, dataset: Dataset, columns: Sequence[ProfiledColumn]) -> pl.DataFrame:
        source, target = dataset.position(self.column), dataset.position(self.new)
        pattern = rf"^(?<rest>.*[^\s,])[ ,]+(?<ending>{mask_pattern(self.old)})$"
        parts = dataset.values[source].str.extract_groups(pattern).struct.unnest()
        codes = parts["ending"].is_not_null().arg_true().to_numpy().astype(np.int32)
        rows, held = dataset.rows_with(codes + dataset.offsets[source])
        in_target = dataset.column_items(rows, target) - dataset.offsets[target]
        is_free = columns[target].is_missing[in_target]
        rows, parts = rows[is_free], parts[codes[held[is_free]]]
        changes = {
            "row": np.tile(rows, 2),
            "column": np.repeat([source, target], len(rows)),
            "suggestion": pl.concat([parts["rest"], parts["ending"]]),
            "effect": np.repeat(["replace", "fill"], len(rows)),
        }
        return pl.DataFrame(changes).with_columns(linked=2)
