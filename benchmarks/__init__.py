"""Scripts that measure Lowlift. The tests borrow their generated tables."""
