"""Choosing rows for a person to correct, reading their answers, and inferring fixes from them."""
