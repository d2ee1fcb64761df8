"""Rows that are repeated, are not data, or have their cells out of place."""
