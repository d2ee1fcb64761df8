"""Compressed files, recognised by their first bytes when read and by their name when written."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

FAILURES = (gzip.BadGzipFile, BadZipFile, EOFError, lzma.LZMAError, zlib.error, zstd.ZstdError)
# A file may start with a skippable frame, as those of pzstd do.
_ZSTD_FRAMES = (b"\x28\xb5\x2f\xfd", *(b"%c\x2a\x4d\x18" % kind for kind in range(0x50, 0x60)))
_OFFICE_PARTS = {"[Content_Types].xml", "mimetype"}


class Compression(NamedTuple):
    """A compression format: its magic bytes, and functions that wrap a stream to read or write it.

    `write` also takes the name of the uncompressed file, which a zip archive stores.
    """

    name: str
    magic: tuple[bytes, ...]
    read: Callable[[IO[bytes]], AbstractContextManager[Any]]
    write: Callable[[IO[bytes], str], AbstractContextManager[Any]]

    def __reduce__(self) -> tuple[object, ...]:
        return _named, (self.name,)


def _named(name: str) -> Compression:
    return next(one for one in BY_SUFFIX.values() if one.name == name)


@contextmanager
def _read_zip(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    with ZipFile(stream) as archive:
        names = [
            one.filename
            for one in archive.infolist()
            if not one.is_dir() and not one.filename.startswith("__MACOSX/")
            if not Path(one.filename).name.startswith(".")
        ]
        if len(names) != 1:
            raise OSError(f"it is a zip archive of {len(names)} files; unpack the table first")
        try:
            member = archive.open(names[0])
        except RuntimeError, NotImplementedError:
            raise OSError("the zip archive has a password, or a rare method; unpack it") from None
        with member:
            yield member


@contextmanager
def _write_zip(stream: IO[bytes], name: str) -> Iterator[IO[bytes]]:
    entry = ZipInfo(name if Path(name).suffix else f"{name}.csv")
    entry.compress_type, entry.external_attr = ZIP_DEFLATED, 0o644 << 16
    with ZipFile(stream, "w") as archive, archive.open(entry, "w", force_zip64=True) as member:
        yield member


def _write_xz(stream: IO[bytes], _: str) -> AbstractContextManager[Any]:
    return lzma.LZMAFile(stream, "wb")


BY_SUFFIX = {
    # With no name or time in it, the same table gives the same bytes.
    ".gz": Compression(
        "gzip", (b"\x1f\x8b",), gzip.open, lambda to, _: gzip.GzipFile("", "wb", 6, to, mtime=0)
    ),
    ".bz2": Compression(
        "bz2",
        tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)),
        bz2.open,
        lambda to, _: bz2.BZ2File(to, "wb"),
    ),
    ".xz": Compression("xz", (b"\xfd7zXZ\0",), lzma.open, _write_xz),
    ".zst": Compression("zstd", _ZSTD_FRAMES, zstd.ZstdFile, lambda to, _: zstd.ZstdFile(to, "wb")),
    ".zip": Compression("zip", (b"PK\x03\x04",), _read_zip, _write_zip),
}


def compression_of(stream: IO[bytes]) -> Compression | None:
    """Recognise a stream's compression by its first bytes, or return None.

    A workbook is a zip archive too, but counts as uncompressed. So does a damaged zip archive.
    """
    start = stream.read(16)
    found = next((one for one in BY_SUFFIX.values() if start.startswith(one.magic)), None)
    if found is not BY_SUFFIX[".zip"]:
        return found
    try:
        with ZipFile(stream) as archive:
            return None if _OFFICE_PARTS.intersection(archive.namelist()) else found
    except BadZipFile:
        return None


def plain_name(path: Path) -> str:
    """The file's name without the suffix of its compression."""
    return path.stem if path.suffix.lower() in BY_SUFFIX else path.name


def split_name(path: Path) -> tuple[str, str]:
    """A file's name as its stem and its extensions, such as `sales` and `.csv.gz`."""
    stem = Path(plain_name(path)).stem
    return stem, path.name.removeprefix(stem)


@contextmanager
def open_output(temporary: Path, final: Path) -> Iterator[IO[bytes]]:
    """Open `temporary` for writing, with the compression that the name of `final` asks for."""
    compression = BY_SUFFIX.get(final.suffix.lower())
    with temporary.open("wb") as stream:
        if compression is None:
            yield stream
            return
        with compression.write(stream, plain_name(final)) as compressed:
            yield compressed
