"""Rows that break an order, a sum or another relation that nearly all rows keep."""
