"""How results display in a notebook."""

from html import escape

import polars as pl

FINDING_COLUMNS = ("row", "column", "value", "suggestion", "effect", "confidence", "reason")


def compact_table(result: object, table: pl.DataFrame) -> str:
    with pl.Config(
        tbl_rows=10,
        fmt_str_lengths=100,
        tbl_hide_column_data_types=True,
        tbl_hide_dataframe_shape=True,
    ):
        return f"<p>{escape(repr(result).strip('<>'))}</p>{table._repr_html_()}"
