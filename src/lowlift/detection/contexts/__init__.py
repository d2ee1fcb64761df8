"""Cells that differ from the rows that share one or two of their row's other values."""
