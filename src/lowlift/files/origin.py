"""The bytes of an input, which are read again for writing rather than kept."""

import hashlib
import io
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

from lowlift.errors import LowliftError
from lowlift.files.compression import FAILURES, Compression, compression_of
from lowlift.urls import is_connection_string


class Origin:
    """A local file, or standard input for "-". A pipe can be read only once, so it is kept."""

    def __init__(self, path: Path) -> None:
        if is_connection_string(str(path)):  # The system's error would repeat the password.
            raise LowliftError(f"there is no file {path}")
        self.path = None if str(path) == "-" else path
        self.name = str(self.path or "standard input")
        self._held: bytes | None = None
        self.compression: Compression | None = None
        with self._explaining_failures():
            if self.path is None:
                self._held = sys.stdin.buffer.read()
            elif not self.path.is_file():
                self._held = self.path.read_bytes()
            self.location = path.absolute() if self.path else path
            self._first_stamp = self._stamp()
            self.stored_bytes = path.stat().st_size if self._held is None else len(self._held)
        with self.open_stored() as stream:
            self.compression = compression_of(stream)

    @contextmanager
    def open_stored(self) -> Iterator[IO[bytes]]:
        """Open the bytes without decompressing. Fail if the file changed since first read."""
        self._check_unchanged()
        with self._explaining_failures():
            stream = self.location.open("rb") if self._held is None else io.BytesIO(self._held)
        with stream:
            yield stream
        self._check_unchanged()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The bytes, decompressed."""
        with self.open_stored() as stream, ExitStack() as stack:
            with self._explaining_failures():
                plain = (
                    stack.enter_context(self.compression.read(stream))
                    if self.compression
                    else stream
                )
            yield plain

    def lines(self) -> Iterator[bytes]:
        with self.open() as stream, self._explaining_failures():
            yield from stream

    def chunks(self, size: int) -> Iterator[bytes]:
        with self.open() as stream, self._explaining_failures():
            while chunk := stream.read(size):
                yield chunk

    def read(self, size: int = -1) -> bytes:
        with self.open() as stream, self._explaining_failures():
            return stream.read(size)

    def digest(self) -> str:
        with self.open_stored() as stream:
            return hashlib.file_digest(cast(io.BufferedReader, stream), "sha256").hexdigest()

    def _stamp(self) -> tuple[int, ...]:
        if self._held is not None:
            return ()
        status = self.location.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns

    def _check_unchanged(self) -> None:
        with self._explaining_failures():
            if self._stamp() != self._first_stamp:
                raise LowliftError(f"{self.name} has changed since it was read; run again")

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except FAILURES as error:
            kind = self.compression.name if self.compression else "compressed"
            raise LowliftError(f"{self.name} is a damaged {kind} file: {error}") from None
        except OSError as error:
            raise LowliftError(f"cannot read {self.name}: {error.strerror or error}") from None
