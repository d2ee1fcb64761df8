"""Numbers and dates far from their column, their group, or their neighbours in time."""
