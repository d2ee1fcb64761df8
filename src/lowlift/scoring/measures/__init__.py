"""The features of candidates that compete to explain a cell."""
