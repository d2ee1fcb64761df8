"""Values that the other cells of their row contradict."""
