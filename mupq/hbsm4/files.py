"""Reading a file within limits, and writing one so that a reader sees the old or the new whole."""

import errno
import fcntl
import os
import select
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from hbsm4.errors import UsageError

PIPE_SECONDS = 5
_PIECE_BYTES = 1 << 20
PRIVATE_MODE, PUBLIC_MODE = 0o600, 0o666
_NO_HARD_LINKS = (errno.EPERM, errno.ENOTSUP, errno.ENOSYS)  # FAT, and some network mounts
TEMPORARY = ".hbsm4-*.tmp"
"""The names of files that are still being written."""


def shown(path: Path) -> str:
    """A name that stays on one line and sends the terminal no commands."""
    return str(path) if str(path).isprintable() else repr(str(path))


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Turns the system's complaint into a line that names the file."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UsageError(f"{shown(path)}: {error.strerror or error}") from None


def real(path: Path) -> Path:
    """Where symbolic links lead. A loop of them is an OSError, which Path.resolve's is not."""
    with suppress(FileNotFoundError):
        path.stat()
    return path.resolve()


def is_special(path: Path) -> bool:
    """Whether the name exists and is not a plain file, so that renaming over it would do harm."""
    return path.exists() and not path.is_file()


def make_folder(folder: Path) -> None:
    """The one that --out names."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except FileExistsError as error:
        raise UsageError(f"{error.filename} is a file; --out takes a folder") from None


def read_limited(path: Path, max_bytes: int) -> bytes:
    """Refuses more than so many bytes, and a pipe or a device that does not come to an end."""
    content = bytearray()
    with open(path, "rb", 0, opener=lambda name, how: os.open(name, how | os.O_NONBLOCK)) as file:
        if is_file := path.is_file():
            with suppress(OSError):  # not every file system has locks
                fcntl.flock(file, fcntl.LOCK_SH)  # waits for one who writes in place
        deadline = time.monotonic() + PIPE_SECONDS
        while len(content) <= max_bytes:
            left = deadline - time.monotonic()
            if not is_file and (left <= 0 or not select.select([file], [], [], left)[0]):
                raise UsageError(
                    f"{path} did not end within {PIPE_SECONDS} seconds; save it as a file first"
                )
            if (piece := file.read(_PIECE_BYTES)) == b"":
                return bytes(content)
            content += piece or b""
    raise UsageError(f"{path} is longer than {max_bytes >> 20} MB; name a smaller file")


def sync(descriptor: int) -> None:
    """Returns when the drive has the data."""
    if sys.platform == "darwin":  # whose fsync stops at the drive's cache
        with suppress(OSError):  # not every file system has it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def sync_folder(folder: Path) -> None:
    """Returns when the drive has the names in it."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except PermissionError:  # a drop box, which can be written and not read
        os.sync()
        return
    try:
        sync(descriptor)
    finally:
        os.close(descriptor)


def write_at(descriptor: int, data: bytes, offset: int) -> None:
    while data:
        written = os.pwrite(descriptor, data, offset)
        data, offset = data[written:], offset + written


class AtomicFile:
    """A file under a temporary name, which it loses unless `create` or `replace` gives it its own.

    It lies where the path's symbolic links lead, so a link stays a link. Other hard links keep the
    old content. It takes `size` bytes at once, so that a full disk shows early.
    """

    def __init__(self, path: Path, *, size: int = 0, mode: int = PUBLIC_MODE) -> None:
        self.target, self._mode = real(path), mode
        self._temporary = self.target.with_name(TEMPORARY.replace("*", os.urandom(8).hex()))
        descriptor = os.open(self._temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        self._file = os.fdopen(descriptor, "wb")
        try:
            self._identity = os.fstat(descriptor)
            write_at(descriptor, os.urandom(size), 0)  # a file system may compress zeros away
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._temporary.unlink(missing_ok=True)
        self._file.close()

    def fill(self, content: bytes, *, durable: bool) -> None:
        """Once only. If `durable`, it returns when the drive has the content."""
        with self._file as file:
            write_at(file.fileno(), content, 0)
            os.ftruncate(file.fileno(), len(content))
            if durable:
                sync(file.fileno())

    def replace(self) -> None:
        """A public file takes over the mode of the one that it replaces."""
        if self._mode == PUBLIC_MODE:
            with suppress(FileNotFoundError, PermissionError):  # FAT has no modes
                shutil.copymode(self.target, self._temporary)
        self._temporary.replace(self.target)

    def create(self) -> None:
        """Raises FileExistsError unless the name is free."""
        try:
            os.link(self._temporary, self.target)
        except OSError as error:
            if error.errno not in _NO_HARD_LINKS:
                raise
            self.target.touch(PRIVATE_MODE, exist_ok=False)
            self._temporary.replace(self.target)
        self._temporary.unlink(missing_ok=True)

    def withdraw(self) -> None:
        """Takes the name away again, if it is this file's."""
        with suppress(OSError):
            if os.path.samestat(self.target.lstat(), self._identity):
                self.target.unlink()


def replace_file(path: Path, content: bytes) -> None:
    """For a file whose old content the caller has taken in or may lose; hbsm4.outputs is for the
    rest."""
    if is_special(path):
        path.write_bytes(content)
        return
    with naming(path), AtomicFile(path) as file:
        file.fill(content, durable=True)
        file.replace()
