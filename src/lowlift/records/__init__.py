"""Finding the records that are the same thing. Start at `matching.py`."""
