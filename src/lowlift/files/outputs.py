"""Outputs that never replace an input, and appear whole or not at all."""

import os
import secrets
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lowlift.errors import LowliftError
from lowlift.files.permissions import EVERYONE, Readers

PathName = str | os.PathLike[str]

_OWN_DESCRIPTORS = Path("/proc/self/fd")
_DEVICE_FOLDERS = (Path("/dev"), Path("/dev/fd"), _OWN_DESCRIPTORS)


def check_outputs(inputs: Iterable[object], outputs: Iterable[object]) -> None:
    """Refuse outputs that cannot be written or would overwrite an input or each other.

    Whatever is not a path, such as None or a dataframe, is passed over.
    """
    read = {_identity(path, _status(path, standard_stream=0)) for path in _paths(inputs)}
    written: set[object] = set()
    for path in _paths(outputs):
        with _explaining_failures(path):
            _check_writable(path)
        status = _status(path, standard_stream=1)
        identity = _identity(path, status)
        # One terminal may well be both input and output.
        if identity in read and (status is None or stat.S_ISREG(status.st_mode)):
            raise LowliftError(f"the output {path} is an input; choose another name")
        if identity in written and str(path) != os.devnull:
            raise LowliftError(f"two outputs would both be written to {path}")
        written.add(identity)


@contextmanager
def atomic_output(path: PathName, readers: Readers = EVERYONE) -> Iterator[Path]:
    """Yield a temporary path, whose content becomes `path` if the block succeeds.

    The temporary path has no meaningful extension. "-" is standard output. A file is closed to
    all but `readers` before anything is written to it.
    """
    path = Path(path)
    with _explaining_failures(path):
        _check_writable(path)
        stage = _copied_to_stream if is_stream(path) else _renamed_into_place
        with stage(path) as temporary:
            readers.restrict(temporary)
            yield temporary


def _paths(candidates: Iterable[object]) -> list[Path]:
    return [Path(each) for each in candidates if isinstance(each, str | os.PathLike)]


def _status(path: Path, standard_stream: int) -> os.stat_result | None:
    with suppress(OSError):
        return os.fstat(standard_stream) if str(path) == "-" else path.stat()
    return None


def _identity(path: Path, status: os.stat_result | None) -> object:
    """Return a key that is equal for all names and links of one file, even if it does not exist."""
    return (status.st_dev, status.st_ino) if status else os.path.normcase(os.path.realpath(path))


def is_stream(path: Path) -> bool:
    if str(path) == "-":
        return True
    return path.exists() and (path.parent in _DEVICE_FOLDERS or not path.is_file())


def _check_writable(path: Path) -> None:
    if str(path) != "-" and path.is_dir():
        raise LowliftError(f"the output {path} is a folder; name a file")
    if is_stream(path):
        return
    folder = Path(os.path.realpath(path)).parent
    if not folder.is_dir():
        raise LowliftError(f"cannot write {path}: there is no folder {folder}")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise LowliftError(f"cannot write {path}: Permission denied")


@contextmanager
def _explaining_failures(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # The reader has had enough, as with `| head`: not a fault to explain.
    except OSError as error:
        raise LowliftError(f"cannot write {path}: {error.strerror or error}") from None


@contextmanager
def _copied_to_stream(path: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        temporary = Path(folder, "output")
        temporary.touch()
        yield temporary
        sys.stdout.flush()
        with temporary.open("rb") as content:
            if str(path) == "-":
                shutil.copyfileobj(content, sys.stdout.buffer)
                sys.stdout.buffer.flush()
            else:
                with path.open("ab") as device:
                    shutil.copyfileobj(content, device)


@contextmanager
def _renamed_into_place(path: Path) -> Iterator[Path]:
    target = Path(os.path.realpath(path))
    hidden = target.with_name(f".lowlift-{secrets.token_hex(8)}.tmp")
    unnamed = _open_unnamed(target.parent)
    descriptor = unnamed or os.open(hidden, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o666)
    temporary = _OWN_DESCRIPTORS / str(unnamed) if unnamed else hidden
    try:
        with os.fdopen(descriptor, "wb"):
            if target.exists():
                shutil.copymode(target, temporary)
            yield temporary
            os.fsync(descriptor)
            if unnamed:
                # Only with a descriptor does Python call linkat, which follows the /proc link.
                os.link(temporary, hidden, src_dir_fd=descriptor)
        hidden.replace(target)
    finally:
        hidden.unlink(missing_ok=True)


def _open_unnamed(folder: Path) -> int | None:
    """Where the system can, open a file with no name yet: even a kill leaves nothing of it."""
    if hasattr(os, "O_TMPFILE") and _OWN_DESCRIPTORS.is_dir():
        with suppress(OSError):
            return os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o666)
    return None
