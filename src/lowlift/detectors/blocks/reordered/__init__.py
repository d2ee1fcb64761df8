"""Appended rows whose columns are in another order than the table's."""
