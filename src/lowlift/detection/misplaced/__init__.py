"""Cells in the wrong column, and rows that are not data, such as totals."""
