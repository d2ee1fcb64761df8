"""What must hold in a table. There is a file for each kind of constraint."""
