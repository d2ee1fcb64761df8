"""A table of text as integer codes."""

from lowlift.table.table import Column, Edits, Table, Written

__all__ = ["Column", "Edits", "Table", "Written"]
