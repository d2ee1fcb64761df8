"""Working out a text file's encoding."""

import codecs
import math
import re

lazy from charset_normalizer import from_bytes

from lowlift.errors import LowliftError
from lowlift.files.origin import Origin

WESTERN = "cp1252"
CODE_PAGES = [
    *(WESTERN, "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("mac_roman", "koi8_r", "cp932", "euc_jp", "cp949", "gb18030", "cp950"),
]
# A byte-order mark, or a first line that ends in a 16-bit line end.
_WIDE_STARTS = {
    "utf-32-le": rb"\xff\xfe\0\0",
    "utf-32-be": rb"\0\0\xfe\xff",
    "utf-16-le": rb"\xff\xfe|(?:[^\0\r\n][^\r\n])*[\r\n]\0",
    "utf-16-be": rb"\xfe\xff|(?=[^\r\n]*\0[,;|\t]|\0)(?:[^\r\n][^\0\r\n])*\0[\r\n]",
}
_BLOCK_BYTES = 2**20
_BETWEEN_WORDS = re.compile(rb'[\0\r\n\t,;" ]')
_JUDGED_BYTES = 4096
# The library's "chaos" is the share of a reading that looks garbled.
_MOST_CHAOS, _LIKE_CHAOS = 0.2, 0.05
_FEW_LONE_ACCENTS = re.compile(rb"[\0-\x7f]*(?:[\x80-\xff](?![\x80-\xff])[\0-\x7f]*){1,5}")


def find_encoding(origin: Origin) -> str:
    return unicode_encoding(origin) or _code_page(origin)


def unicode_encoding(origin: Origin) -> str | None:
    """The form of Unicode that the file is in, if any. That takes no guess."""
    start = origin.read(_BLOCK_BYTES)
    for encoding, pattern in _WIDE_STARTS.items():
        if re.match(pattern, start):
            return encoding
    try:
        for _ in codecs.iterdecode(origin.chunks(_BLOCK_BYTES), "utf-8"):
            pass
    except UnicodeDecodeError:
        return None
    return "utf-8"


def _code_page(origin: Origin) -> str:
    """Let the library judge the words beyond ASCII, which a table's other text would drown."""
    lines = (line for line in origin.lines() if not line.isascii())
    words = dict.fromkeys(
        word for line in lines for word in _BETWEEN_WORDS.split(line) if not word.isascii()
    )
    sample = b" ".join(words)
    readings = from_bytes(
        sample,
        steps=1,
        chunk_size=_JUDGED_BYTES,
        threshold=math.inf,
        cp_isolation=CODE_PAGES,
        preemptive_behaviour=False,
    )
    # Most code pages make sense of a few accents, and the Western one is by far the commonest.
    is_western = _FEW_LONE_ACCENTS.fullmatch(sample) or any(
        WESTERN in one.could_be_from_charset and one.chaos <= readings[0].chaos + _LIKE_CHAOS
        for one in readings
    )
    if is_western and "\ufffd" not in sample.decode(WESTERN, "replace"):
        return WESTERN
    tied = (one for one in readings if not readings[0] < one)
    likely = [one.encoding for one in tied if one.chaos < _MOST_CHAOS]
    if len(likely) == 1:
        return likely[0]
    if likely:
        raise LowliftError(f"{origin.name} may be in {' or '.join(likely)}; give `encoding`")
    raise LowliftError(
        f"{origin.name} is garbled in every common encoding; "
        "it is binary, or needs `encoding`, such as latin-1"
    )
