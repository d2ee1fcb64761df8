"""Cells in forbidden combinations."""
