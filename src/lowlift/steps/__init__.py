"""Changes to a table that can be shown, applied, stored and replayed."""
