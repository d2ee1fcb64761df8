"""A scan: analyse a table once, and then decide what to list and to apply."""
