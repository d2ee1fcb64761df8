"""What the rows that share one or two values hold in another column."""
