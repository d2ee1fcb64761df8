"""Texts that are written otherwise than their column writes them."""
