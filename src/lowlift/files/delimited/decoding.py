"""A file's text as chunks of UTF-8, and the way back to its own encoding."""

import codecs
import hashlib
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import IO, Any, NamedTuple, cast

from lowlift.errors import LowliftError
from lowlift.files.delimited.encodings import find_encoding
from lowlift.files.origin import Origin

CHUNK_BYTES = 2**20


class Splice(NamedTuple):
    """A stretch of UTF-8 text that is `kept`, and the `old` cell after it, which becomes `new`."""

    kept: bytes
    old: bytes = b""
    new: bytes = b""


class Text:
    """A text file, read as UTF-8 whatever its encoding.

    Unless given, `encoding` is None while every byte seen is ASCII, which needs no guess.
    """

    def __init__(self, origin: Origin, encoding: str | None) -> None:
        self.origin, self.has_bom = origin, False
        self.ends_open = False  # whether the last line has no end
        self.encoding = self._exact_codec(encoding) if encoding else None
        self._is_told = bool(encoding)

    @property
    def legacy_encoding(self) -> str | None:
        return None if self.encoding is None or self.encoding.startswith("utf") else self.encoding

    def chunks(self) -> Iterator[bytes]:
        """The text without its byte-order mark."""
        chunks = self._as_utf8()
        first = last = next(chunks, b"")
        self.has_bom = first.startswith(codecs.BOM_UTF8)
        for chunk in chain([first.removeprefix(codecs.BOM_UTF8)], chunks):
            last = chunk or last
            yield chunk
        self.ends_open = not last.endswith((b"\r", b"\n"))

    def require_held(self, text: str) -> None:
        if not (encoding := self.legacy_encoding) or is_held(text, encoding):
            return
        lacking = next((one for one in text if not is_held(one, encoding)), text[:20])
        raise LowliftError(
            f"{self.origin.name} is in {encoding}, which has no {lacking!r}; save it as UTF-8 first"
        )

    @cached_property
    def is_reversible(self) -> bool:
        """Whether encoding the text gives the file, though a character may have two codes."""
        if not self.legacy_encoding:
            return True
        digest = hashlib.sha256()
        try:
            for chunk in self._reencoded(self.chunks()):
                digest.update(chunk)
        except UnicodeEncodeError:
            return False
        with self.origin.open() as stream:
            return digest.digest() == hashlib.file_digest(cast(Any, stream), "sha256").digest()

    def encoded(self, splices: Iterable[Splice]) -> Iterator[bytes]:
        """Turn splices that cover the whole text back into the file's bytes."""
        if self.encoding and not self.is_reversible:
            return self._spliced_into_original(splices, self.encoding)
        return self._reencoded(kept + new for kept, _, new in splices)

    def _reencoded(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        chunks = chain([codecs.BOM_UTF8 * self.has_bom], chunks)
        if self.encoding in (None, "utf-8"):
            return chunks
        return codecs.iterencode(map(bytes.decode, chunks), self.encoding)

    def _spliced_into_original(self, splices: Iterable[Splice], encoding: str) -> Iterator[bytes]:
        """Copy what stays from the file, since a code page may have two codes for one character."""
        decoder = codecs.getincrementaldecoder(encoding)()
        with self.origin.open() as stream:
            yield _read_characters(stream, decoder, self.has_bom)
            for kept, old, new in splices:
                yield _read_characters(stream, decoder, len(kept.decode()))
                codes = {one: _read_characters(stream, decoder, 1) for one in old.decode()}
                yield _encoded_like(new.decode(), codes, encoding)
            yield stream.read()

    def _as_utf8(self) -> Iterator[bytes]:
        decoder, offset = None, 0
        try:
            for chunk in self.origin.chunks(CHUNK_BYTES):
                offset += len(chunk)
                if self.encoding is None and chunk.isascii() and b"\0" not in chunk:
                    yield chunk
                    continue
                self.encoding = self.encoding or self._exact_codec(find_encoding(self.origin))
                decoder = decoder or codecs.getincrementaldecoder(self.encoding)()
                yield decoder.decode(chunk).encode()
            if decoder:
                yield decoder.decode(b"", final=True).encode()
        except UnicodeDecodeError as error:
            raise self._undecodable(offset - len(error.object) + error.start) from None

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
        advice = (
            "the file is binary, or needs another `encoding`"
            if self._is_told
            else "most of the file is, so mend such lines in a text editor"
        )
        return LowliftError(
            f"{self.origin.name}: line {line} is not {self.encoding} text; {advice}"
        )


def is_held(text: str, encoding: str) -> bool:
    return text.encode(encoding, "replace").decode(encoding) == text


def _read_characters(stream: IO[bytes], decoder: codecs.IncrementalDecoder, count: int) -> bytes:
    """Read the bytes of so many characters, each of which has at least one."""
    parts = []
    while count > 0 and (part := stream.read(count)):
        parts.append(part)
        count -= len(decoder.decode(part))
    return b"".join(parts)


def _encoded_like(text: str, codes: dict[str, bytes], encoding: str) -> bytes:
    """Encode a text, preferring the given `codes`, unless they hold a shift to another charset."""
    usual = [one.encode(encoding) for one in text]
    given = [codes.get(one, b"") for one in text]
    return b"".join(a if len(a) == len(b) else b for a, b in zip(given, usual, strict=True))
