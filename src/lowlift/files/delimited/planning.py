"""Working out what a draft changes in the records of a text file."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Flags, Ints
from lowlift.errors import LowliftError
from lowlift.files.delimited import kernels
from lowlift.files.delimited.quoting import Habit, Quoting
from lowlift.files.delimited.records import Dialect, RecordBlock
from lowlift.files.delimited.splicing import NewTexts, Plan
from lowlift.files.export import are_blank_rows
from lowlift.files.outlines import LinesOutline, former_outline
from lowlift.table.coded import CodedTexts
from lowlift.table.draft import RESTORED, Draft, DraftColumn

if TYPE_CHECKING:
    from lowlift.files.delimited.source import DelimitedSource


class TextOutline(LinesOutline, kw_only=True, tag="text"):
    dialect: Dialect
    habits: list[Habit]
    header: str | None = None  # as it was written
    ragged: dict[int, int] = {}  # noqa: RUF012  # the number of fields, by a row's position


def outline_of(source: DelimitedSource, draft: Draft) -> TextOutline:
    layout, quoting = source.layout, Quoting(source.layout)
    positions, fields = source.ragged_rows
    return TextOutline(
        dialect=layout.head.dialect,
        habits=[quoting.habit(at) for at in range(len(source.header))],
        header=layout.header_text() if _changes_header(source, draft) else None,
        ragged=dict(zip(positions.tolist(), fields.tolist(), strict=True)),
        gaps=source.gaps.tolist() if draft.height < source.height else [],
        ends_open=source.text.ends_open,
    )


def _changes_header(source: DelimitedSource, draft: Draft) -> bool:
    is_same = draft.has_same_columns and source.header_of(draft) == source.header
    return bool(source.layout.header.height) and not is_same


class Planner:
    def __init__(self, source: DelimitedSource, draft: Draft) -> None:
        self._source, self._draft, self._layout = source, draft, source.layout
        self._former = former_outline(draft, TextOutline)
        dialect = self._layout.head.dialect
        if self._former and not self._is_alike(self._former):
            self._former = None
        self._dialect = self._former.dialect if self._former else dialect
        self._quoting = Quoting(self._layout, self._dialect)
        self._origins = np.array(
            [-1 if one.origin is None else one.origin for one in draft.columns]
        )

    def _is_alike(self, former: TextOutline) -> bool:
        """Whether the file is still in its former dialect, of which one column shows nothing."""
        is_same = former.dialect.delimiter == self._layout.head.dialect.delimiter
        is_same |= len(self._source.header) == 1
        return is_same and len(former.habits) == len(self._draft.columns)

    def plan(self) -> Plan:
        draft = self._draft
        changes = [self._source.changed_rows(draft, one) for one in draft.columns]
        self._refuse_long_rows(changes[-1])
        if self._former and not draft.has_same_columns:
            # In these rows, the quotes of the last cell only kept the row from being blank.
            changes[self._origins.argmax()] |= self._blank_rows()
        changed = [at for at, flags in enumerate(changes) if flags.any()]
        # All columns with no change share the first lane.
        lanes = np.zeros(len(changes), np.int64)
        lanes[changed] = 1 + np.arange(len(changed))
        codes = np.full((draft.height, 1 + len(changed)), kernels.UNCHANGED, np.int32)
        texts = [pl.Series(["", '"', self._layout.line_end(), self._header_text()])]
        traits = [np.array([kernels.IS_BLANK, 0, 0, 0], np.uint8)]
        fields, rests = self._fields()
        for at in changed:
            cells = self._new_cells(draft.columns[at], changes[at])
            codes[changes[at], lanes[at]] = cells.codes + sum(map(len, texts))
            texts.append(cells.values)
            traits.append(self._quoting.traits(cells.values, self._habit(at)))
        codes[list(rests), lanes[-1]] = sum(map(len, texts)) + np.arange(len(rests))
        texts.append(pl.Series(list(rests.values()), dtype=pl.String))
        traits.append(np.zeros(len(rests), np.uint8))
        is_touched = np.logical_or.reduce(changes) | (not draft.has_same_columns)
        return Plan(
            self._tasks(is_touched | (fields != len(changes)), fields),
            len(self._source.header),
            self._origins,
            lanes,
            codes,
            self._joined(pl.concat(texts), np.concatenate(traits)),
            self._dialect,
        )

    def _new_cells(self, column: DraftColumn, is_changed: Flags) -> CodedTexts:
        return self._draft.cells_of(column).take(np.flatnonzero(is_changed))

    def _joined(self, texts: pl.Series, traits: kernels.Bytes) -> NewTexts:
        joined = texts.str.join("").item()
        self._source.text.require_held(joined)
        starts = np.zeros(len(texts) + 1, np.int64)
        np.cumsum(texts.str.len_bytes().to_numpy(), out=starts[1:])
        return NewTexts(np.frombuffer(joined.encode(), np.uint8), starts, traits)

    def _habit(self, at: int) -> Habit:
        if self._former:
            return self._former.habits[at]
        column = self._draft.columns[at]
        if column.origin is not None:
            return self._quoting.habit(column.origin)
        return self._quoting.new_habit(is_text=column.type in (None, "text"))

    def _header_text(self) -> str:
        if not _changes_header(self._source, self._draft):
            return ""
        if self._former and self._former.header:
            return self._former.header
        names = self._source.header_of(self._draft)
        return self._quoting.header(names, self._origins.tolist(), len(self._source.header))

    def _blank_rows(self) -> Flags:
        is_blank = are_blank_rows(self._source.table.columns, self._quoting.blanks)
        return np.asarray(is_blank[self._draft.rows])

    def _kept_ragged(self) -> tuple[Ints, Ints]:
        """The draft's rows that are ragged in the file, and their numbers of fields."""
        positions, fields = self._source.ragged_rows
        rows = np.flatnonzero(np.isin(self._draft.rows, positions))
        return rows, fields[np.searchsorted(positions, self._draft.rows[rows])]

    def _refuse_long_rows(self, changes_last: Flags) -> None:
        """The last cell of a long row is the rest of its line, and so must stay the last."""
        rows, fields = self._kept_ragged()
        width = len(self._source.header)
        rows = rows[(fields > width) & (changes_last[rows] | (self._origins[-1] != width - 1))]
        if len(numbers := self._source.row_numbers(self._draft.rows[rows])):
            raise LowliftError(
                f"{self._source.name}: row {numbers[0]} has too many fields, so its last column "
                "cannot be changed, dropped or followed; mend or drop the row, or write .parquet"
            )

    def _fields(self) -> tuple[Codes, dict[int, str]]:
        """How many fields to write in each row, and the ends of the long rows that come back."""
        draft, width = self._draft, len(self._origins)
        padding = len(self._layout.header.names) - len(self._source.header)
        fields = np.where(draft.rows == RESTORED, width + padding, width).astype(np.int32)
        rows, counts = self._kept_ragged()
        short = counts < len(self._source.header)
        is_held = (self._origins >= 0) & (self._origins < counts[short, None])
        fields[rows[short]] = width if self._former else _up_to_last(is_held)
        rests = {}
        for row, count in self._former.ragged.items() if self._former else ():
            if 0 <= row < draft.height and count < width:
                fields[row] = count
            elif 0 <= row < draft.height and draft.rows[row] == RESTORED:
                text = draft.cells_of(draft.columns[-1]).text(np.array([row])).item()
                rest = RecordBlock(text.encode(), dialect=self._dialect, last=True)
                if len(rest) == 1 and not rest.rest and 1 < rest.widths[0] <= count - width + 1:
                    rests[row], count = text, count - rest.widths[0] + 1
                fields[row] = count
        if len(rows := np.flatnonzero(fields < width)):  # A row stays short, but loses no text.
            texts = (draft.cells_of(one).text(rows) for one in draft.columns)
            is_filled = np.column_stack([one != "" for one in texts])
            fields[rows] = np.maximum(fields[rows], _up_to_last(is_filled))
        return fields, rests

    def _tasks(self, is_touched: Flags, fields: Codes) -> Ints:
        draft, header = self._draft, self._layout.header
        rows = np.flatnonzero(is_touched)
        numbers = self._source.line_numbers(draft, self._former)[rows]
        actions = np.where(draft.rows[rows] == RESTORED, kernels.ADD, kernels.CHANGE)
        if self._former and self._former.ends_after(draft):
            actions[-1] = kernels.ADD_LAST
        others = self._source.row_numbers(draft.removed_rows)
        other_actions = np.full(len(others), kernels.DROP)
        if _changes_header(self._source, draft):
            others = np.append(others, header.rows_above_data - np.arange(header.height))
            other_actions = np.append(other_actions, [kernels.NAME, kernels.DROP][: header.height])
        nothing = np.zeros(len(others), np.int64)
        columns = (others, numbers), (other_actions, actions), (nothing, rows)
        tasks = np.column_stack(
            [np.concatenate(one) for one in (*columns, (nothing, fields[rows]))]
        )
        return tasks.take(np.argsort(tasks[:, 0], kind="stable"), axis=0)


def _up_to_last(flags: Flags) -> Ints:
    """For each row, how many columns reach to its last flagged one; at least one."""
    return np.maximum((flags * np.arange(1, flags.shape[1] + 1)).max(axis=1), 1)
