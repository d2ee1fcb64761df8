"""The forests for names, outliers, relations, junk and misplaced cells."""
