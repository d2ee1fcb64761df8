"""What a column holds, and how its values are read and written."""
