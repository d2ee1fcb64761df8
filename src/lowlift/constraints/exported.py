"""The types in which a constraint gives its own forms for other tools."""

from collections.abc import Callable

type Cell = Callable[[str], str]
"""Gives the tool's code for a column's text: without spaces around it, and null if missing."""

type DbtTest = tuple[str, dict[str, object]]
"""The name of a generic test, and its arguments."""
