"""A file's text as chunks of UTF-8, and the way back to its own encoding."""

import codecs
import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

lazy from charset_normalizer import from_bytes

from lowlift.errors import LowliftError
from lowlift.files.origin import Origin

CHUNK_BYTES = 2**20
ENCODINGS = ["utf_8", "cp1252", "utf_16", "utf_16_le", "utf_16_be"]


class Text:
    """A text file, read as UTF-8 whatever its encoding.

    Unless given, `encoding` is None while every byte seen is ASCII, which needs no guess.
    """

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
                self.encoding = self.encoding or self._guess()
                decoder = decoder or codecs.getincrementaldecoder(self.encoding)()
                yield decoder.decode(chunk).encode()
            if decoder:
                yield decoder.decode(b"", final=True).encode()
        except UnicodeDecodeError as error:
            raise self._undecodable(offset - len(error.object) + error.start) from None

    def _guess(self) -> str:
        # The library's own ranking is made for prose, and takes some UTF-8 tables for cp1252.
        fitting = from_bytes(self.origin.read(), cp_isolation=ENCODINGS, threshold=math.inf)
        best = min(fitting, key=_rank, default=None)
        # Nearly any even number of bytes passes for UTF-16.
        if best is None or (best.encoding.startswith("utf_16") and _is_garbled(best)):
            advice = "it is binary, or needs `encoding`, such as latin-1"
            raise LowliftError(f"{self.origin.name} is not UTF-8, UTF-16 or cp1252 text; {advice}")
        return self._exact_codec(best.encoding)

    def _exact_codec(self, encoding: str) -> str:
        """Name the encoding's codec that neither drops nor adds a byte-order mark.

        The file then keeps its own mark, or its lack of one.
        """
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
        advice = "the file is binary, or needs `encoding`"
        return LowliftError(f"{self.origin.name}: line {line} {problem}; {advice}")


def _rank(match: Any) -> tuple[bool, int]:
    """Return a sort key for a candidate encoding: plausible ones first, then as in `ENCODINGS`."""
    return _is_garbled(match), ENCODINGS.index(match.encoding)


def _is_garbled(match: Any) -> bool:
    """Text decoded in the wrong width or byte order has no more line ends than NULs."""
    text = str(match)
    return max(text.count("\n"), text.count("\r")) <= text.count("\0")
