"""The index and the column labels of a pandas frame, through a recipe and its undo."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
lazy import pyarrow

from lowlift.errors import LowliftError
from lowlift.files.outlines import Outline, former_outline
from lowlift.files.typed.libraries import failures
from lowlift.files.typed.spelling import spelled, unspelled
from lowlift.table.draft import RESTORED, Draft

type _Label = int | float | str | None


class _Spelt(Outline):
    """An index: the three numbers of a range, plain objects, or else as Arrow spells it."""

    names: list[_Label]
    span: tuple[int, int, int] | None = None
    objects: list[_Label] | None = None
    arrow: str = ""


class FrameOutline(Outline, tag="pandas"):
    columns: _Spelt | None  # if they have changed
    index: _Spelt | None  # the labels of the removed rows, or all of them if they are a range


def outline_of(frame: Any, draft: Draft) -> FrameOutline:
    is_range = isinstance(frame.index, sys.modules["pandas"].RangeIndex)
    removed = draft.removed_rows
    is_same = draft.has_same_columns and draft.names == draft.dataset.names
    try:
        return FrameOutline(
            None if is_same else _spelt(frame.columns),
            _spelt(frame.index if is_range else frame.index[removed]) if len(removed) else None,
        )
    except failures():
        raise LowliftError(
            "the dataframe has labels that no log can hold, so the steps could not be undone; "
            "reset its index and name its columns, or do without the log"
        ) from None


def require_unnamed(index: Any, path: Path) -> None:
    """A file has the named levels as columns, of which the log knows nothing."""
    if names := [name for name in index.names if name is not None]:
        raise LowliftError(
            f"the index {names[0]!r} would become a column of {path}, so the steps could not be "
            "undone; call reset_index() first, or do without the log"
        )


def finished_labels(labels: Any, draft: Draft, header: list[str], given: list[str]) -> Any:
    """A column keeps its label if its name in the `header` is still the one `given`."""
    pandas, former = sys.modules["pandas"], former_outline(draft, FrameOutline)
    if former and former.columns and len(restored := _index(former.columns)) == len(header):
        return restored
    kept = [
        one.origin if one.origin is not None and name == given[one.origin] else None
        for one, name in zip(draft.columns, header, strict=True)
    ]
    if None not in kept:
        return labels if draft.has_same_columns else labels.take(kept)
    blanks = ("",) * (labels.nlevels - 1)
    new = [
        labels[at] if at is not None else (name, *blanks) if blanks else name
        for at, name in zip(kept, header, strict=True)
    ]
    if blanks:
        return pandas.MultiIndex.from_tuples(new, names=labels.names)
    return pandas.Index(new, name=labels.name, tupleize_cols=False)


def finished_index(index: Any, draft: Draft) -> Any:
    is_restored = draft.rows == RESTORED
    if not is_restored.any():
        return index if draft.height == len(index) else index.take(draft.rows)
    former = former_outline(draft, FrameOutline)
    restored = _index(former.index) if former and former.index else []
    if len(restored) == is_restored.sum() < draft.height:
        return index.append(restored).take(draft.rows_among_restored(len(index)))
    is_whole = len(restored) == draft.height
    return restored if is_whole else sys.modules["pandas"].RangeIndex(draft.height)


def _spelt(index: Any) -> _Spelt:
    pandas, names = sys.modules["pandas"], list(index.names)
    if not all(map(_is_plain, names)):
        raise TypeError("an index has an odd name")
    if isinstance(index, pandas.RangeIndex):
        return _Spelt(names, span=(index.start, index.stop, index.step))
    if index.nlevels == 1 and index.dtype == np.dtype(object) and all(map(_is_plain, index)):
        return _Spelt(names, objects=index.tolist())
    levels = index.to_frame(
        index=False, name=[str(at) for at in range(index.nlevels)] if index.nlevels > 1 else "0"
    )
    spelt = _Spelt(names, arrow=spelled(pyarrow.Table.from_pandas(levels)))
    if not _index(spelt).equals(index):
        raise TypeError("Arrow alters the labels")
    return spelt


def _is_plain(label: object) -> bool:
    return type(label) in (int, str, type(None))


def _index(spelt: _Spelt) -> Any:
    pandas = sys.modules["pandas"]
    if spelt.span:
        return pandas.RangeIndex(*spelt.span).set_names(spelt.names)
    if (table := unspelled(spelt.arrow)) is None:
        return pandas.Index(spelt.objects or [], dtype=object).set_names(spelt.names[:1])
    levels = table.to_pandas()
    return levels.set_index(list(levels.columns)).index.set_names(spelt.names)
