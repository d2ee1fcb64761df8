"""The URLs of databases, and keeping their passwords out of all that is shown."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

_URL = re.compile(r"(?i)[a-z][\w+.-]+://|jdbc:")
# A path that was made of a URL has only one slash. A password may hold any character, even @.
_USER_PASSWORD = re.compile(r"(?is)(\w\w:/+[^\s:/@]*(?=:)|jdbc:oracle:\w+:[^/@]*(?=/))[:/](.*)@")
_PASSWORD_FIELD = re.compile(r"(?is)((?:password|pwd|token)\s*=\s*)(.*)")  # Nothing marks its end.


def is_url(data: object) -> bool:
    """Whether it is meant for a database, if only in a notation that Lowlift does not take."""
    return isinstance(data, str) and bool(_URL.match(data) or is_connection_string(data))


def is_connection_string(text: str) -> bool:
    """Whether it has a password, and is not just a file with an odd name."""
    return without_password(text) != text and not os.path.lexists(text)


def without_password(text: str) -> str:
    return _PASSWORD_FIELD.sub(r"\1***", _USER_PASSWORD.sub(_without_user_password, text))


def _without_user_password(found: re.Match[str]) -> str:
    # In //host:5432/shop?password=a@b the @ is within a password that goes on.
    return found[1] + ("?password=" if _PASSWORD_FIELD.search(found[2]) else "@")


def without_pieces_of_password(message: str, url: str) -> str:
    """Mask each piece of the URL's password in a message.

    A driver that misparses a password takes its pieces for a host or a port, and names them.
    """
    passwords = [
        found[2] for found in (_USER_PASSWORD.search(url), _PASSWORD_FIELD.search(url)) if found
    ]
    pieces = re.split(r"[\s@/:?&=,\[\]]", " ".join(passwords))
    message = without_password(message)
    for piece in sorted({*pieces, *map(unquote, pieces)} - {""}, key=len, reverse=True):
        message = re.sub(rf"(?<![A-Za-z]){re.escape(piece)}(?![A-Za-z])", "***", message)
    return message


def file_of(url: str) -> Path | None:
    """sqlite:///shop.db is in the current folder, and sqlite:////data/shop.db in /data."""
    found = re.fullmatch(r"(?i)(sqlite|duckdb)[\w+]*:///(.+)", url)
    return Path(found[2] if Path(found[2]).exists() else unquote(found[2])) if found else None


def name_of(url: str) -> str:
    """The URL as it may be shown: with no password, and none of the settings after it."""
    return without_password(url).partition("?")[0]
