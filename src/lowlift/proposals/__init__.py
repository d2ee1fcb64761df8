"""Steps that could finish a table. A scan offers them, and none is made unasked."""
