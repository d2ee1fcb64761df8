"""Numbers and dates that are far from their column, group or neighbours."""
