"""Correct tables of kinds that public collections seldom have."""
