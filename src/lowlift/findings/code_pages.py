"""Recognising UTF-8 text that a spreadsheet garbled by using another code page."""

import re
from collections.abc import Iterator
from contextlib import suppress

CODE_PAGES = [
    *(f"cp{number}" for number in (*range(1250, 1259), 437, 850, 852, 866, 874, 932, 949)),
    *("mac_roman", "mac_cyrillic", "latin_1", "iso8859_2", "iso8859_5", "iso8859_15", "koi8_r"),
    *("gbk", "big5"),
]
# What programs put for a byte that the code page lacks, if they put anything.
_LOST = re.compile("[\x80-\x9f\ufffd\ue000-\uf8ff?]")


def is_misread(original: str, text: str) -> bool:
    """Whether `text` is `original` after being read, or saved, in a legacy code page."""
    if original.isascii() or text == original:
        return False
    readings = (original.encode().decode(page, errors="replace") for page in CODE_PAGES)
    if _LOST.sub("", text) in {_LOST.sub("", reading) for reading in readings}:
        return True
    # Saving in a code page puts a question mark for each letter that it lacks.
    return any(text == original.encode(page, "replace").decode(page) for page in CODE_PAGES)


def as_meant(text: str) -> Iterator[str]:
    """Yield each text whose UTF-8 bytes, read in some code page, would give this one."""
    for page in CODE_PAGES:
        with suppress(UnicodeError):
            yield text.encode(page).decode()


def has_other_letters(original: str, text: str) -> bool:
    """Whether `text` has the original's ASCII, but lost most of its other characters.

    That suggests garbling by a code page, as when `Zoë` comes back as `Zo?`.
    """
    skeletons = {re.sub(r"[^\x00-\x3e\x40-\x7f]+", "?", one) for one in (original, text)}
    wide = [letter for letter in original if not letter.isascii()]
    return len(skeletons) == 1 and 2 * sum(letter in text for letter in wide) < len(wide)
