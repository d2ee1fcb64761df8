"""What a reference allows, and how a table's cells compare with it.

The frames here call the paired columns `0`, `1` and so on, and hold loose keys. A missing value's
key is null.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from lowlift.table import Column
from lowlift.text.loose import loose_keys


@dataclass(frozen=True, eq=False)
class ValidRows:
    """The reference's rows, in the columns that are paired."""

    columns: Sequence[Column]

    @cached_property
    def spellings(self) -> list[pl.DataFrame]:
        """For each column, each distinct `text` with its `key`."""
        return [spellings_of(one) for one in self.columns]

    @cached_property
    def keys(self) -> pl.DataFrame:
        """The distinct combinations."""
        columns = enumerate(zip(self.columns, self.spellings, strict=True))
        return pl.DataFrame(
            {str(at): known["key"].gather(one.codes) for at, (one, known) in columns}
        ).unique()

    def lacking(self, held: pl.DataFrame) -> pl.DataFrame:
        """The lines of `held` whose keys, leaving out the missing ones, no valid row has."""
        parts = (
            part.join(self.keys[names], on=names, how="anti")
            for names, part in by_filled(held, self.keys.columns)
            if names
        )
        return pl.concat([held.clear(), *parts])


def spellings_of(column: Column) -> pl.DataFrame:
    texts = column.values.str.strip_chars()
    return pl.DataFrame({"text": texts, "key": loose_keys(texts).replace("", None)})


def by_filled(lines: pl.DataFrame, names: list[str]) -> Iterator[tuple[list[str], pl.DataFrame]]:
    """Group lines by which of these columns they fill."""
    for flags, part in lines.group_by(
        pl.col(name).is_not_null().alias(f"has {name}") for name in names
    ):
        yield [name for name, flag in zip(names, flags, strict=True) if flag], part


def looked_up(key: Column, other_key: Column, wanted: Column) -> Column:
    """For each row of `key`, the `wanted` cell of the row with that `other_key`, or a blank."""
    texts = pl.DataFrame({"key": other_key.text().str.strip_chars(), "text": wanted.text()})
    texts = texts.filter(pl.col("key") != "").unique("key", keep="first")
    keys = pl.DataFrame({"key": key.values.str.strip_chars()})
    found = keys.join(texts, on="key", how="left", maintain_order="left")["text"]
    return Column.from_codes(wanted.name, found.fill_null(""), key.codes)


def is_unique(column: Column) -> bool:
    """Whether no text but the blank is in two rows."""
    texts = column.text().str.strip_chars()
    return not texts.filter(texts != "").is_duplicated().any()
