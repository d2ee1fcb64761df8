"""Detection: what the columns are, and three kinds of evidence that a cell is wrong."""
