"""Working out a text file's encoding."""

import codecs
import re

lazy import chardet

from lowlift.errors import LowliftError
from lowlift.files.origin import Origin

WESTERN = "cp1252"
CODE_PAGES = [
    *(WESTERN, "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("iso8859_2", "cp850", "cp866", "mac_roman", "koi8_r"),
    *("cp932", "euc_jp", "cp949", "gb18030", "cp950"),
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
# The library's confidence is low for any list of words. Below this, it has found no language.
_LEAST_CONFIDENCE = 0.02
# Shares of the best reading's confidence. The Western code page is by far the commonest, so it
# needs less to be likely, and is taken before it is the best.
_LIKELY, _WESTERN_LIKELY, _WESTERN_TAKEN = 3 / 4, 1 / 3, 1 / 2
# Other scripts come in runs of such bytes. Western text has them alone, doubled or by a space.
_RUN = re.compile(rb"([^\0-\x7f\xa0])(?!\1)[^\0-\x7f\xa0]")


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
    sample = b" ".join(words) + b"\n"
    if _is_mostly_utf8(sample):
        return "utf-8"  # Reading then names the line with the stray bytes.
    readings = chardet.detect_all(
        sample,
        ignore_threshold=True,
        include_encodings=CODE_PAGES,
        compat_names=False,
        no_match_encoding=None,
    )
    confidences = {
        one["encoding"]: one["confidence"]
        for one in readings
        if one["encoding"] and _is_text(sample, one["encoding"])
    }
    best = max(confidences.values(), default=0)
    likely = [
        name
        for name, own in confidences.items()
        if own >= best * (_WESTERN_LIKELY if name == WESTERN else _LIKELY)
    ]
    is_faint, has_runs = best < _LEAST_CONFIDENCE, _RUN.search(sample)
    is_western = confidences.get(WESTERN, 0) > best * _WESTERN_TAKEN or (is_faint and not has_runs)
    if is_western and _is_text(sample, WESTERN):
        return WESTERN
    if len(words) == 1 or (is_faint and has_runs):
        likely = list(confidences)  # That is too little to rule any out.
    elif len({sample.decode(one, "replace") for one in likely}) == 1:
        return likely[0]
    if likely:
        raise LowliftError(f"{origin.name} may be in {' or '.join(likely)}; give `encoding`")
    raise LowliftError(
        f"{origin.name} is garbled in every common encoding; "
        "it is binary, or needs `encoding`, such as latin-1"
    )


def _is_text(sample: bytes, encoding: str) -> bool:
    return not re.search(r"[\x80-\x9f\ufffd]", sample.decode(encoding, "replace"))


def _is_mostly_utf8(sample: bytes) -> bool:
    text = sample.decode(errors="replace")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return sample.startswith(codecs.BOM_UTF8) or 2 * text.count("\ufffd") < beyond_ascii
