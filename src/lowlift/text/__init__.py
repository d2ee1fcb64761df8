"""Folding, shapes, edits and word lists: what can be said of texts without their table."""
