"""Fitting the scorer. Run `python -m training` from the root of a clone."""
