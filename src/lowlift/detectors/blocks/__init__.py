"""Errors that a block of rows shares, so that they would pass for a rule."""
