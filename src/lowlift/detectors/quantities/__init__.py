"""Numbers and dates that are oddly written, extreme, or at odds with their row."""
