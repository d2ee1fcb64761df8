"""Characters that a program has damaged: mojibake, literal escapes and combining accents."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

lazy import ftfy

from lowlift.detectors.suspects import Suspect, by_column, one_pattern
from lowlift.domains.column import ProfiledColumn
from lowlift.scoring.verdicts import Verdict
from lowlift.text.rewritings import Rewriting

LOST = "\ufffd"  # what a decoder writes for bytes that it cannot read
_COMBINING = "[\u0300-\u036f\u3099\u309a]"
# The first byte of a UTF-8 character and what may follow, as other encodings show them.
_MOJIBAKE = (
    r"[\x80-\x9f]|[ÃÂ] |[Â-ôĂĹÄ][^\x00-\x7f]|[√\u201a¬├┬Γ][^\x00-\x7f]"
    r"|[РСГВв][\xa0-\xbfЂ-Џђ-џҐґ\u2013-\u2122]"
)
_MEASURE = re.compile("(?<![a-z])[Ä-ß][²³¼½¾°](?![a-z])")
_ESCAPE = r"\\|&#?\w+;|\p{L}''\p{L}|_x000[9AD]_"

_BYTES = re.compile(r"(?:\\+x[89a-fA-F][0-9a-fA-F])+")
_CODE_POINTS = re.compile(r"(?:\\+u(?!00[0-7])[0-9a-fA-F]{4})+")
# A pattern looks behind only after its first character, to which a search can then skip.
_QUOTE = re.compile(r"""\\(?:\\*(['"])(?=.)|(?<=[^\W\d]{2}\\)\\*(['"])$)""")
_BREAK = re.compile(r"(?:\\+[nrt])+")
_CLEAR_BREAK = re.compile(r"(?:\\+[nrt])+(?![a-z\\])")  # C:\new and DOMAIN\tom have none.
# A form that is saved again and again escapes its own escapes: &amp;amp;lt;
_ENTITY = re.compile(r"&(?:amp;)*((?:#\d{2,6}|#x[0-9a-fA-F]{2,5}|[A-Za-z]{2,8}\d{0,2});)")
# Elsewhere, as in C''LEFT, two apostrophes may be a double prime.
_DOUBLED_APOSTROPHE = re.compile(
    r"''(?:(?<=[^\W\d]..)(?=[a-zà-ÿ]|S\b)|(?<=\b[ODLodl]..)(?=[^\W\d]))"
)


@by_column
def find_damaged_characters(column: ProfiledColumn) -> Iterator[Suspect]:
    unescaped = _unescaped(column) if column.can_differ_in(Rewriting.ESCAPES) else {}
    faults = {
        # First, or its bytes that look like spaces would be tidied before the next round.
        "text in the wrong encoding": _decoded(column),
        "literal escapes": unescaped,
        "accents stored apart from their letters": _composed(column),
        "lost characters": _restored(column),
    }
    taken: set[int] = set()  # A value with two faults has the second mended in the next round.
    for fault, mended in faults.items():
        own = {code: text for code, text in mended.items() if code not in taken and text.strip()}
        taken.update(own)
        rewriting = Rewriting.ESCAPES if mended is unescaped else Rewriting.BYTES
        yield from one_pattern(column, "spelling", fault, own, rewriting=rewriting)
    lost = dict.fromkeys(code for code in column.beyond_ascii.matching(LOST) if code not in taken)
    yield from one_pattern(column, "spelling", "lost characters", lost, verdict=Verdict.ODD)


def _changed(old: dict[int, str], new: dict[int, str]) -> dict[int, str]:
    return {code: text for code, text in new.items() if text != old[code]}


def _unescaped(column: ProfiledColumn) -> dict[int, str]:
    texts = column.unusual.matching(_ESCAPE)
    decoded = {at: _unescape(one) for at, one in texts.items()}
    unbroken = {at: _BREAK.sub(" ", one).strip() for at, one in decoded.items()}
    twins = column.held_among(list(unbroken.values()))
    plain = {at: _CLEAR_BREAK.sub(" ", one) for at, one in decoded.items()}
    plain |= {at: one for at, one in unbroken.items() if one in twins}
    # Where backslashes are left over, as in paths and formulas, they were no escapes.
    has_backslash = [at for at, one in texts.items() if "\\" in one]
    left_over = [at for at in has_backslash if "\\" in plain[at]]
    is_ordinary = 2 * len(left_over) > len(has_backslash)
    kept = set(has_backslash if is_ordinary else left_over)
    return _changed(texts, {at: one for at, one in plain.items() if at not in kept})


def _unescape(text: str) -> str:
    text = _BYTES.sub(lambda run: _from_hex(run[0], "x", "utf-8"), text)
    text = _CODE_POINTS.sub(lambda run: _from_hex(run[0], "u", "utf-16-be"), text)
    text = _QUOTE.sub(_from_quote, text)
    text = _ENTITY.sub(lambda entity: _from_entity(f"&{entity[1]}"), text)
    return _DOUBLED_APOSTROPHE.sub("'", re.sub("_x000[9AD]_", " ", text))


def _from_quote(escape: re.Match[str]) -> str:
    """A program escapes all of a text's quotes. Beside bare ones, the backslash is meant."""
    quote = escape[1] or escape[2]
    return escape[0] if re.search(rf"{quote}(?<!\\.)", escape.string) else quote


def _from_hex(escapes: str, letter: str, encoding: str) -> str:
    try:
        return bytes.fromhex(re.sub(rf"\\+{letter}", "", escapes)).decode(encoding)
    except UnicodeDecodeError:
        return escapes


def _from_entity(entity: str) -> str:
    """Decode an HTML entity only if all of it is one: `html.unescape` finds &not in &notes;."""
    character = html.unescape(entity)
    return character if len(character) == 1 and character != LOST else entity


def _decoded(column: ProfiledColumn) -> dict[int, str]:
    texts = column.beyond_ascii.matching(_MOJIBAKE)
    if not texts:
        return {}

    config = ftfy.TextFixerConfig(replace_lossy_sequences=False)
    fixed = {code: ftfy.fix_encoding(text, config) for code, text in texts.items()}
    fixed = _changed(
        texts, {code: new if new != texts[code] else _as_utf8(new) for code, new in fixed.items()}
    )
    twins = column.held_among(list(fixed.values()))
    return {
        code: new
        for code, new in fixed.items()
        if new in twins or _is_plainly_mojibake(texts[code])
    }


def _as_utf8(text: str) -> str:
    """Undo UTF-8 that was read as Windows-1252, in cases that ftfy leaves alone: Ã…rhus."""
    try:
        decoded = text.encode("sloppy-windows-1252").decode()
    except UnicodeError:
        return text
    return decoded if re.search("[À-ž][a-z]|[a-z][À-ž]", decoded) else text


def _is_plainly_mojibake(text: str) -> bool:
    """Whether the text cannot be real. Some real texts decode by chance: Å², Ø½" and “MAÇÃ”."""
    if re.search("[\x80-\x9f]|â€", text):
        return True
    is_measure = not re.search(r"[^\x00-\x7f]", _MEASURE.sub("", text))
    return not is_measure and not re.search(r"[“«]\w.*Ã[”»]", text)


def _composed(column: ProfiledColumn) -> dict[int, str]:
    texts = column.beyond_ascii.matching(_COMBINING)
    return _changed(texts, {code: unicodedata.normalize("NFC", one) for code, one in texts.items()})


def _restored(column: ProfiledColumn) -> dict[int, str]:
    """Restore each text with lost characters, if exactly one intact text of the column matches."""
    damaged = column.beyond_ascii.matching(LOST)
    if not damaged:
        return {}
    fitting = defaultdict(list)
    for text in column.beyond_ascii.by_code().values():
        if LOST not in text:
            fitting[re.sub(r"[^\x00-\x7f]+", LOST, text)].append(text)
    found = {code: fitting[re.sub(f"{LOST}+", LOST, text)] for code, text in damaged.items()}
    return {
        code: whole[0]
        for code, whole in found.items()
        if len(whole) == 1 and len(re.findall("[A-Za-z]", whole[0])) >= 3
    }
