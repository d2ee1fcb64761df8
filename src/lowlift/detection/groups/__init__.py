"""Cells that differ from the other rows of their group."""
