"""What each column is: its role, missing markers, notation and bins."""
