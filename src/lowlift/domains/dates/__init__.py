"""The domain of dates and times."""
