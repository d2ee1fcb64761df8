"""The orders, sums and other relations that nearly all rows keep."""
