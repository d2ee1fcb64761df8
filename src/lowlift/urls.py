"""The URLs of databases, and keeping their passwords out of all that is shown."""

import re
from pathlib import Path
from urllib.parse import unquote

_URL = re.compile(r"[A-Za-z][\w+.-]+://")
# A path that was made of a URL has only one slash. A password may hold any character, even @.
_USER_PASSWORD = re.compile(r"(\w\w:/+[^\s:/@]*):.*@")
_PASSWORD_FIELD = re.compile(r"(?i)((?:password|pwd|token)\s*=\s*).*")  # Nothing marks its end.


def is_url(data: object) -> bool:
    return isinstance(data, str) and bool(_URL.match(data))


def without_password(text: str) -> str:
    return _PASSWORD_FIELD.sub(r"\1***", _USER_PASSWORD.sub(r"\1@", text))


def file_of(url: str) -> Path | None:
    """sqlite:///shop.db is in the current folder, and sqlite:////data/shop.db in /data."""
    found = re.fullmatch(r"(?i)(sqlite|duckdb)[\w+]*:///(.+)", url)
    return Path(found[2] if Path(found[2]).exists() else unquote(found[2])) if found else None


def name_of(url: str) -> str:
    """The URL as it may be shown: with no password, and none of the settings after it."""
    return without_password(url).partition("?")[0]
