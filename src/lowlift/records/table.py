"""The records to match, as arrays, in an order that depends on their content alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from itertools import pairwise

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Floats, Ints
from lowlift.records.fields import ABSENT, Field
from lowlift.records.pairs import distinct
from lowlift.table.pairs import firsts_of, pair_keys


@dataclass(frozen=True, eq=False)
class Records:
    """A *value* is the index of a field's text among all fields' `texts`."""

    fields: Sequence[Field]
    values: Codes  # a line for each record, and a column for each field; `ABSENT` if missing
    rows: Ints  # each record's position in the table
    sources: Codes  # `ABSENT` where none is known

    @classmethod
    def of(cls, fields: Sequence[Field], sources: Codes | None) -> Records:
        sources = np.full_like(fields[0].codes, ABSENT) if sources is None else sources
        codes = pl.DataFrame([*(one.codes for one in fields), sources])
        order = codes.select(pl.arg_sort_by(codes.columns, maintain_order=True))
        rows = order.to_series().to_numpy().astype(np.int64)
        values, offset = np.empty((len(rows), len(fields)), np.int32), 0
        for at, field in enumerate(fields):
            own = field.codes[rows]
            values[:, at] = np.where(own == ABSENT, ABSENT, own + offset)
            offset += len(field.texts)
        return cls(fields, values, rows, sources[rows])

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def texts(self) -> pl.Series:
        return pl.concat([one.texts for one in self.fields], rechunk=True)

    @cached_property
    def offsets(self) -> Ints:
        """Each field's first value, followed by the number of values."""
        return np.cumsum([0, *(len(one.texts) for one in self.fields)])

    @cached_property
    def counts(self) -> Ints:
        """How many records hold each value."""
        return np.bincount(self.values[self.values != ABSENT], minlength=len(self.texts))

    def holders(self, entities: Codes) -> Ints:
        """How many entities hold each value. A firm with a hundred records has no common name."""
        holders = np.zeros(len(self.texts), np.int64)
        for values, (first, last) in zip(self.values.T, pairwise(self.offsets), strict=True):
            is_held = values != ABSENT
            held = firsts_of(distinct(pair_keys(values[is_held], entities[is_held])))
            holders[first:last] = np.bincount(held - first)
        return holders

    def commonness(self, entities: Codes) -> Floats:
        """Each value's holders, over the mean of that for its field's entities."""
        by_field = np.split(self.holders(entities), self.offsets[1:-1])
        return np.concatenate([own * own.sum() / (own**2).sum() for own in by_field])

    def hashes(self, records: Ints | Codes) -> list[str]:
        """Names by which stored answers find their records again, and which quote no cell."""
        texts = pl.concat([self.texts, pl.Series([""])])  # `ABSENT` picks the last.
        cells = pl.DataFrame(
            [texts.gather(one).rename(str(at)) for at, one in enumerate(self.values[records].T)]
        )
        lines = cells.select(pl.concat_str(pl.all(), separator="\x1f")).to_series()
        return [blake2b(line.encode(), digest_size=8).hexdigest() for line in lines]
