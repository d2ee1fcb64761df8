"""Choosing the key: the column that identifies a row in every output."""

import re
from collections import Counter
from collections.abc import Sequence

from lowlift.domains.column import Margins, ProfiledColumn
from lowlift.domains.personal import is_personal
from lowlift.domains.profiles import Role
from lowlift.domains.roles import profile_column
from lowlift.table import Column
from lowlift.text.searching import contains
from lowlift.text.shapes import fit_masks

# An identifier is one word with a digit. Streets, e-mail and web addresses, names and 12kg are not.
_IDENTIFIER = re.compile(r"(?=.*\d)(?![\d.]+[a-z]{1,3}$)[A-Za-z0-9#{][A-Za-z0-9_/#.}-]{0,39}")
_USER_NAME = re.compile(r"[a-z._]{5,}\d+")
IDENTIFIER_SHARE = 0.9


def choose_key(columns: Sequence[ProfiledColumn]) -> int | None:
    """Return the position of the first column of identifiers that are nearly all distinct.

    A column that identifies people is passed over, since the key is in reports that are sent on.
    """
    for at, column in enumerate(columns):
        is_unique = len(column.values) > IDENTIFIER_SHARE * column.counts.sum()
        could_be_key = column.profile.role is Role.KEY and is_unique
        if could_be_key and _are_identifiers(column.sample) and not is_personal(column):
            return at
    return None


def holds_plain_identifiers(column: Column) -> bool:
    """Whether the column could be the key, and has no value that a detector would doubt."""
    profile = profile_column(column.name, column.values, column.counts, is_first=True)
    profiled = ProfiledColumn(profile, column.values, column.counts, Margins())
    if profile.missing or choose_key([profiled]) is None:
        return False
    if masks := profiled.masks:
        return fit_masks(column.values, masks).all()
    return contains(column.values, r"^[\w/#.{}-]+$").all() and not len(profiled.unusual.codes)


def _are_identifiers(sample: list[str]) -> bool:
    texts = [text.strip() for text in sample]
    fitting = [text for text in texts if _IDENTIFIER.fullmatch(text)]
    # Serial numbers share a few prefixes, where user names each have their own.
    prefixes = Counter(text.rstrip("0123456789") for text in fitting if _USER_NAME.fullmatch(text))
    user_names = sum(count for count in prefixes.values() if count < len(texts) / 5)
    return len(fitting) - user_names >= IDENTIFIER_SHARE * len(texts) > 0
