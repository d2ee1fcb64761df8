"""The live review. A `Session` owns the state, and the page only shows it and sends decisions."""
