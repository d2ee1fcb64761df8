"""Values that break the standard of their column's domain."""
