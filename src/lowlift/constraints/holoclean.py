"""What HoloClean's syntax for denial constraints can express."""

import re
from collections.abc import Sequence

from lowlift.domains.profiles import MISSING_LABEL, Profile

# The syntax has no escapes: its parser splits at these, and finds operators anywhere in the text.
_UNSAFE_VALUE = re.compile(r"""[&,'"\x00-\x1f\x85\u2028\u2029]""")
_UNSAFE_NAME = re.compile(rf"[.()]|IQ|LTE|GTE|{_UNSAFE_VALUE.pattern}")
# HoloClean reads these as null, which no constraint can name.
_NULLS = {"", "#N/A", "N/A", "n/a", "NA", "NULL", "null", "NaN", "nan"}


def is_safe_name(name: str) -> bool:
    return not _UNSAFE_NAME.search(name)


def held_texts(profile: Profile, label: str, known: Sequence[str]) -> list[str]:
    """Return the texts for a label as HoloClean holds them, stripped and in lower case.

    Texts that it cannot express, or tell from another value, are left out. So are bins, since it
    compares numbers as text.
    """
    if not is_safe_name(profile.name) or (profile.is_binned and label != MISSING_LABEL):
        return []
    texts = profile.missing if label == MISSING_LABEL else [label]
    held = [text.strip().lower() for text in texts if text not in _NULLS]
    others = {text.strip().lower() for text in known if text != label}
    return [
        text
        for text in dict.fromkeys(held)
        if text and text not in others and not _UNSAFE_VALUE.search(text)
    ]
