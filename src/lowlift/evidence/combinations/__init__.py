"""The rare itemsets of a table, and how far errors explain them."""
