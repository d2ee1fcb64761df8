"""Putting errors into a correct table, so that their true values are known."""
