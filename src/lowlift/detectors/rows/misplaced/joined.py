"""A value that ended up at the end of another cell, as in "Portland OR" with a blank state."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Ints
from lowlift.detectors.rows.misplaced.moves import Move
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.evidence.profiled import ProfiledTable
from lowlift.table.dataset import Block

# With this many joined rows, the text left after the split need not occur in the column already.
NAME_ROWS = 3
FEWEST_ALIKE = 3
NEARBY = 3  # columns
MOST_VALUES, MOST_ROWS = 200_000, 50_000
_ENDINGS = [rf"^(?<rest>.*[^\s,])[ ,]+(?<ending>{words})$" for words in (r"\S+ \S+", r"[^\s,]+")]


def find_joined_cells(table: ProfiledTable) -> Iterator[Move]:
    columns = table.columns
    by_last_word = lru_cache(2 * NEARBY + 1)(_by_last_word)
    for emptied, column in enumerate(columns):
        is_listed = (
            column.profile.role in (Role.CATEGORY, Role.NAME) and not column.profile.is_quantity
        )
        if not (is_listed and 0 < table.dataset.height - column.known_rows < column.known_rows):
            continue
        # A text can end in a value only if their last words are the same, which few are.
        words = set(map(_last_word, _repeated(column).to_list()))
        for host in range(max(emptied - NEARBY, 0), min(emptied + NEARBY + 1, len(columns))):
            if (
                host != emptied
                and columns[host].is_text
                and len(columns[host].values) <= MOST_VALUES
            ):
                codes = by_last_word(columns[host])
                if hopeful := [code for word in words & codes.keys() for code in codes[word]]:
                    yield from _joined(table, host, np.array(hopeful), emptied)


def _joined(table: ProfiledTable, host: int, hopeful: Ints, emptied: int) -> Iterator[Move]:
    """Yield the moves of an ending from a cell in `host` to the row's blank cell in `emptied`.

    Only the host's values with the `hopeful` codes are tried.
    """
    dataset, column, other = table.dataset, table.columns[host], table.columns[emptied]
    is_hopeful = np.zeros(len(column.values), np.bool_)
    is_hopeful[hopeful] = True
    found = dataset.blocks.map(_rows_with_both, host, is_hopeful, emptied, other.is_missing)
    rows, codes = np.concatenate(found, axis=1)
    if not len(rows):
        return
    parts = _split(column.texts, hopeful, _repeated(other))
    has_ending = np.zeros(len(column.values), np.bool_)
    has_ending[parts["code"]] = True
    rows, codes = rows[has_ending[codes]], codes[has_ending[codes]]
    if not len(rows):
        return
    # Names such as "Washington DC" end so whether or not the other cell is blank.
    blank_with_ending = len(rows) / column.counts[has_ending].sum()
    if blank_with_ending < 0.5 or len(rows) > MOST_ROWS:
        return
    by_code = {code: texts for code, *texts in parts.rows()}
    held = column.held_among(parts["rest"].to_list())
    about_all = {
        "blank_with_ending": blank_with_ending,
        "blank_share": 1 - other.known_rows / dataset.height,
        "columns_apart": abs(emptied - host),
    }
    for row, code in zip(rows.tolist(), codes.tolist(), strict=True):
        rest, ending = by_code[code]
        if column.counts[code] >= NAME_ROWS and len(by_code) < FEWEST_ALIKE:
            continue  # One text in many rows is a name, as Chinese Taipei is.
        if rest not in held and len(rows) < FEWEST_ALIKE:
            continue
        texts = {host: column.as_value(code, rest), emptied: other.margins.left + ending}
        yield Move(row, "join", texts, about_all | {"known_after": float(rest in held)})


def _repeated(column: ProfiledColumn) -> pl.Series:
    return column.texts.filter(column.known_counts > 1)


def _last_word(text: str) -> str:
    return text.rpartition(" ")[2].rpartition(",")[2]


def _by_last_word(column: ProfiledColumn) -> dict[str, list[int]]:
    """The codes of the texts that have several words."""
    codes = defaultdict(list)
    for code, text in enumerate(column.texts.to_list()):
        if " " in text or "," in text:
            codes[_last_word(text)].append(code)
    return codes


def _split(texts: pl.Series, codes: Ints, endings: pl.Series) -> pl.DataFrame:
    """The `code`, `rest` and `ending` of those of some texts that have one of the endings.

    An ending of two words goes before one of a single word.
    """
    cells = pl.LazyFrame({"code": codes, "text": texts[codes]})
    parts = (cells.with_columns(pl.col("text").str.extract_groups(one)) for one in _ENDINGS)
    found = pl.concat(parts).unnest("text").filter(pl.col("ending").is_in(endings.implode()))
    return found.unique("code", keep="first").collect()


def _rows_with_both(
    block: Block, first: int, in_first: Flags, second: int, in_second: Flags
) -> Ints:
    rows = np.flatnonzero(in_first[block.codes[first]] & in_second[block.codes[second]])
    return np.stack([rows + block.start, block.codes[first][rows]])
