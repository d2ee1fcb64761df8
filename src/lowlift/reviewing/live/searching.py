"""Finding the rows that a person searches for."""

import re

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Ints
from lowlift.reviewing.live.session import Session
from lowlift.table.draft import REMOVED, DraftColumn


def rows_found(session: Session, query: str) -> Ints:
    """The input's positions of the row with that number or key, or else of all with that text.

    A number must be a whole cell, or 24 would find 1245 too.
    """
    draft, query = session.draft, query.strip().lower()
    if number := re.fullmatch(r"row +(\d{1,15})", query):
        rows = session.source.positions(np.array([int(number[1])]))
        return rows[draft.places(rows) != REMOVED]
    for column in draft.columns:
        is_key = column.origin is not None and column.origin == session.analysis.key
        if is_key and len(rows := draft.rows[_are_found(session, column, query, is_whole=True)]):
            return rows
    is_found = np.zeros(draft.height, np.bool_)
    for column in draft.columns:
        is_found |= _are_found(session, column, query, is_whole=query.isdecimal())
    return draft.rows[is_found]


def _are_found(session: Session, column: DraftColumn, query: str, is_whole: bool) -> Flags:
    cells = session.draft.cells_of(column)
    texts = cells.values.str.to_lowercase()
    fits: pl.Series = (
        texts.str.strip_chars() == query if is_whole else texts.str.contains(query, literal=True)
    )
    return fits.to_numpy()[cells.codes]
