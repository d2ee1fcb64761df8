import numpy as np

from lowlift.table import Edits


def edits(*cells):
    """Edits from (row, column, text) triples."""
    rows, columns, texts = zip(*cells, strict=True) if cells else ((), (), ())
    return Edits(np.array(rows, np.int64), np.array(columns, np.int64), list(texts))


def cells(source):
    return [list(row) for row in source.table.text().rows()]


def numbers(source):
    return source.row_numbers(np.arange(source.table.height)).tolist()
