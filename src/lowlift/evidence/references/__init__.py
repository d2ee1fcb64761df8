"""Which columns of a table go with which columns of its references."""
