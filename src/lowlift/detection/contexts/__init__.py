"""Cells that differ from nearly all rows with the same *context*: one or two other values."""
