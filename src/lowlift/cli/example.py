"""`lowlift example`."""

import lowlift
from lowlift.options import Example


def example(name: Example = "adult", /) -> None:
    """Print the path of an example table."""
    print(lowlift.example(name))
