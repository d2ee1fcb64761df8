"""Cells in the wrong column, and rows that are no data."""
