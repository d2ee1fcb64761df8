"""Cells that a reference does not have, and what they may have meant."""
