"""Find and repair wrong cells in a table, with no rules and no labels."""
