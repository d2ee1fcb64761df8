"""Misspelt values."""
