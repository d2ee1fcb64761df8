"""Users' text within SQL, where it stays text."""

from lowlift.errors import LowliftError


def literal(text: str) -> str:
    return _quoted(text, "'")


def identifier(name: str) -> str:
    return _quoted(name, '"')


def _quoted(text: str, mark: str) -> str:
    if "\0" in text:
        raise LowliftError(f"SQL cannot hold the text {text!r}")
    return mark + text.replace(mark, mark * 2) + mark
