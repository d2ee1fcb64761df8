"""The domains of numbers, and the one grammar by which they are read."""
