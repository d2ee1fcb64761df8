"""`lowlift example`."""

import lowlift
from lowlift.options import ExampleName


def example(name: ExampleName = "adult", /) -> None:
    """Print the path of an example table.

    Parameters
    ----------
    name
        A large census table, or a small and messy survey of animals.
    """
    print(lowlift.example(name))
