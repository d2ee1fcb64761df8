"""Small edits between texts: which are near enough to be typos, and how telling each is."""

import re

import numpy as np
from rapidfuzz.distance import OSA, Levenshtein
from rapidfuzz.process import cdist, cpdist

from lowlift.arrays import Flags, Ints

MOST_EDITS = 6
LONGEST_TEXT = 300
KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
WORD = r"[^\W_]+"


def nearby(texts: list[str], anchors: list[str]) -> tuple[Ints, Ints, Ints]:
    """The pairs of a text and an anchor that a typo could link, with the edits between them."""
    lengths = np.array(list(map(len, anchors)), np.int64)
    allowed = np.where(lengths > LONGEST_TEXT, 0, (1 + lengths // 7).clip(max=MOST_EDITS))
    clipped = [[text[: 2 * LONGEST_TEXT] for text in some] for some in (texts, anchors)]
    distances = cdist(*clipped, scorer=OSA.distance, score_cutoff=MOST_EDITS, dtype=np.uint8)
    first, second = np.nonzero((distances <= allowed) & (distances > 0))
    return first, second, distances[first, second].astype(np.int64)


def is_garbled(texts: list[str], meant: list[str]) -> Flags:
    """Whether each text is what is meant but for a few characters, and no other number or name."""
    pairs = [[text[:LONGEST_TEXT].lower() for text in some] for some in (texts, meant)]
    distances = cpdist(*pairs, scorer=OSA.distance)
    lengths = np.array(list(map(len, pairs[1])))
    is_near = distances <= (lengths + 1) * 0.4
    return is_near & ~np.array(list(map(_says_something_else, *pairs)), np.bool_)


def _says_something_else(text: str, meant: str) -> bool:
    is_other_number = text != meant and _digits_as_9(text) == _digits_as_9(meant)
    return is_other_number or set(text.split()) < set(meant.split())


def neighbour_risk(text: str, anchor: str) -> float:
    """Roughly how readily a true value differs from another in this way; 1 or more if it is usual.

    Iceland and Ireland differ by one letter replaced, but few true values drop or swap a letter.
    """
    if _digits_as_9(text, runs=True) == _digits_as_9(anchor, runs=True):
        return 50.0
    if _has_other_word(text, anchor):
        return 50.0
    edits, distance = list(Levenshtein.editops(anchor, text)), OSA.distance(anchor, text)
    word = max(_word_length(anchor, edit.src_pos) for edit in edits)
    if word <= 2 or (re.search(r"\b([IVX]{2,4}|[A-Z]+\d\w*)\b", text) and word <= 4):
        return 4.0
    if distance < len(edits):
        risk = 0.01  # two letters swapped
    elif edits[0].tag == "replace":
        old, new = anchor[edits[0].src_pos].lower(), text[edits[0].dest_pos].lower()
        is_slip = word > 7 or any(old + new in keys or new + old in keys for keys in KEYBOARD)
        risk = 0.2 if is_slip and edits[0].src_pos else 0.45
    else:
        risk = 0.2 if edits[0].src_pos in (0, len(anchor) - (edits[0].tag == "delete")) else 0.03
    if distance > 1:
        risk = 0.5 if len(anchor) < 12 else 0.3
    return min(risk * (2 if word <= 3 else 1), 0.95)


def _has_other_word(text: str, anchor: str) -> bool:
    """Whether a whole word is added, dropped, or mostly replaced."""
    words, meant = (re.findall(WORD, one.lower()) for one in (text, anchor))
    if len(words) == len(meant):
        return any(OSA.normalized_distance(*pair) > 0.6 for pair in zip(words, meant, strict=True))
    return set(words) < set(meant) or set(meant) < set(words)


def _digits_as_9(text: str, runs: bool = False) -> str:
    return re.sub(r"\d+" if runs else r"\d", "9", text)


def _word_length(text: str, at: int) -> int:
    """The length of the longest word that touches this place."""
    words = re.finditer(WORD, text)
    return max((len(word[0]) for word in words if word.start() - 1 <= at <= word.end()), default=0)
