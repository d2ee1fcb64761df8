"""A file's text as chunks of UTF-8, and the way back to its own encoding."""

import codecs
import math
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from lowlift.errors import LowliftError
from lowlift.files.origin import Origin

CHUNK_BYTES = 2**20
_SAMPLE_BYTES = 2**12
_SEPARATOR = re.compile(r"[\r\n,;\t|]")
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_NARROW, _WIDE = ["utf_8", "cp1252"], ["utf_16", "utf_16_le", "utf_16_be"]


class Text:
    """`encoding` is None while every byte seen is ASCII, which needs no guess."""

    def __init__(self, origin: Origin, encoding: str | None) -> None:
        self.origin, self.has_bom = origin, False
        self.encoding = self._exact_codec(encoding) if encoding else None

    def chunks(self) -> Iterator[bytes]:
        """The text without its byte-order mark."""
        for index, chunk in enumerate(self._as_utf8()):
            if (nul := chunk.find(b"\0")) >= 0:
                earlier = sum(each.count(b"\n") for each in islice(self._as_utf8(), index))
                line = earlier + chunk.count(b"\n", 0, nul) + 1
                raise self._not_text(line, "has a NUL byte")
            if index == 0:
                self.has_bom = chunk.startswith(codecs.BOM_UTF8)
            yield chunk if index else chunk.removeprefix(codecs.BOM_UTF8)

    def encoded(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        """Turn pieces of whole lines back into the file's bytes."""
        encoding = self.encoding or "utf-8"
        encoder = codecs.getincrementalencoder(encoding)()
        try:
            yield encoder.encode("\ufeff" if self.has_bom else "")
            for piece in pieces:
                yield piece if encoding == "utf-8" else encoder.encode(piece.decode())
        except UnicodeEncodeError as error:
            raise LowliftError(
                f"{self.origin.name} is in {encoding}, which has no {error.object[error.start]!r}; "
                "save it as UTF-8 first"
            ) from None

    def _as_utf8(self) -> Iterator[bytes]:
        decoder, offset = None, 0
        try:
            for chunk in self.origin.chunks(CHUNK_BYTES):
                offset += len(chunk)
                if self.encoding is None and chunk.isascii() and b"\0" not in chunk:
                    yield chunk
                    continue
                self.encoding = self.encoding or self._guess(chunk)
                decoder = decoder or codecs.getincrementaldecoder(self.encoding)()
                yield decoder.decode(chunk).encode()
            if decoder:
                yield decoder.decode(b"", final=True).encode()
        except UnicodeDecodeError as error:
            raise self._undecodable(offset - len(error.object) + error.start) from None

    def _guess(self, chunk: bytes) -> str:
        from charset_normalizer import from_bytes

        # A delimiter in UTF-16 has a zero byte. The library's score for messy prose misjudges
        # tables, so it is asked only which of the encodings fit.
        is_wide = chunk.startswith(_WIDE_MARKS) or b"\0" in chunk.partition(b"\n")[0]
        candidates = _WIDE if is_wide else _NARROW
        matches = from_bytes(_sample(chunk), cp_isolation=candidates, threshold=math.inf)
        fitting = {match.encoding for match in matches if _SEPARATOR.search(str(match))}
        return self._exact_codec(next((each for each in candidates if each in fitting), "utf_8"))

    def _exact_codec(self, encoding: str) -> str:
        """A codec that neither drops nor adds a byte-order mark, so that the file keeps its own."""
        try:
            "".encode(encoding)
            name = codecs.lookup(encoding).name.removesuffix("-sig")
        except LookupError:
            raise LowliftError(f"unknown encoding {encoding!r}; try utf-8 or cp1252") from None
        if name in ("utf-16", "utf-32"):
            return name + ("-be" if self.origin.read(1) in (b"\xfe", b"\0") else "-le")
        return name

    def _undecodable(self, offset: int) -> LowliftError:
        line = 1
        for index, chunk in enumerate(self.origin.chunks(CHUNK_BYTES)):
            line += chunk.count(b"\n", 0, max(0, offset - index * CHUNK_BYTES))
        return self._not_text(line, f"is not {self.encoding} text")

    def _not_text(self, line: int, problem: str) -> LowliftError:
        advice = "the file is binary, or needs --encoding"
        return LowliftError(f"{self.origin.name}: line {line} {problem}; {advice}")


def _sample(chunk: bytes) -> bytes:
    """The first piece that is not ASCII, cut between characters in any of the encodings."""
    starts = range(0, len(chunk), _SAMPLE_BYTES)
    start = next((each for each in starts if not chunk[each : each + _SAMPLE_BYTES].isascii()), 0)
    start = 0 if b"\0" in chunk else start
    sample = chunk[start : start + 2 * _SAMPLE_BYTES]
    stop = len(sample)
    if start + stop < len(chunk) or len(chunk) == CHUNK_BYTES:
        while not sample[stop - 2 : stop].isascii():
            stop -= 2
    return sample[:stop] or sample
