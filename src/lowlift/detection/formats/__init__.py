"""Dates, numbers and codes in another format than that of their column."""
