"""`lowlift example`."""

import lowlift


def example() -> None:
    """Print the path of the example table (Adult, from the UCI repository)."""
    print(lowlift.example())
