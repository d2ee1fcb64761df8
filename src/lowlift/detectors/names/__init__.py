"""Several names for one thing."""
