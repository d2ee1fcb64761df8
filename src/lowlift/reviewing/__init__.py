"""The pages on which a person reviews a table: the `live` one, and the `report` in one file."""
