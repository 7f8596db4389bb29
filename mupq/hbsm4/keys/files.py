"""Reading files within limits, and writing them whole or not at all."""

import errno
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Self

from hbsm4.errors import UsageError
from hbsm4.keys.problems import Malformed

MAX_MEGABYTES = 4
MAX_BYTES = MAX_MEGABYTES << 20
PIECE_BYTES = 1 << 20
PRIVATE_MODE, PUBLIC_MODE = 0o600, 0o666
STANDARD_INPUT = Path("-")
_NO_HARD_LINKS = (errno.EPERM, errno.ENOTSUP, errno.ENOSYS)  # FAT, and some network mounts


def shown(path: Path) -> str:
    """A name that stays on one line and sends the terminal no commands."""
    return str(path) if str(path).isprintable() else repr(str(path))


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turns trouble with one file into a line that names it."""
    try:
        yield
    except Malformed as problem:
        raise UsageError(f"{shown(path)}: {problem}") from None
    except OSError as error:
        raise UsageError(f"{shown(path)}: {error.strerror or error}") from None


def open_input(path: Path) -> BinaryIO:
    if path == STANDARD_INPUT:
        if sys.stdin is None:
            raise Malformed("standard input is closed; name a file")
        return os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    return path.open("rb")


def read_small(path: Path) -> bytes:
    """A key or a signature."""
    with open_input(path) as file:
        if os.fstat(file.fileno()).st_size <= MAX_BYTES:
            data = file.read(MAX_BYTES + 1)  # a pipe or a device has no size
            if len(data) <= MAX_BYTES:
                return data
    raise Malformed(f"it is over {MAX_MEGABYTES} MB, which no key or signature is")


def holds(path: Path, reader: Callable[[bytes], object]) -> bool:
    """Whether the reader accepts the file. It only looks, so it leaves pipes alone."""
    with suppress(Malformed, OSError):
        if path.is_file():
            reader(read_small(path))
            return True
    return False


def pieces(file: BinaryIO) -> Iterator[bytes]:
    while piece := file.read(PIECE_BYTES):
        yield piece


def sync(descriptor: int) -> None:
    """Returns when the drive has the data."""
    if sys.platform == "darwin":  # whose fsync stops at the drive's cache
        import fcntl

        with suppress(OSError):  # not every file system has it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def write_at(descriptor: int, data: bytes, offset: int) -> None:
    while data:
        written = os.pwrite(descriptor, data, offset)
        data, offset = data[written:], offset + written


def require_absent(path: Path) -> None:
    if os.path.lexists(path):
        raise UsageError(f"{shown(path)} exists, and a key is never overwritten; choose a new name")


class Draft:
    """A file under a temporary name, which it loses unless it is published.

    Its room is taken at once, so that a full disk shows before anything is spent on it.
    """

    def __init__(self, path: Path, size: int, mode: int) -> None:
        self.path = path
        self._temporary = path.with_name(f".hbsm4-{os.urandom(8).hex()}.tmp")
        with blaming(path):
            if not path.parent.is_dir():
                raise Malformed(f"there is no folder {shown(path.parent)}; create it")
            self._descriptor = os.open(self._temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        try:
            self.write(bytes(size))
        except BaseException:
            self.discard()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.discard()

    def discard(self) -> None:
        self._temporary.unlink(missing_ok=True)
        os.close(self._descriptor)

    def withdraw(self) -> None:
        """Takes the name away again, if it is this file's."""
        with suppress(OSError):
            if os.path.samestat(self.path.lstat(), os.fstat(self._descriptor)):
                self.path.unlink()

    def write(self, content: bytes) -> None:
        with blaming(self.path):
            write_at(self._descriptor, content, 0)

    def publish(self, content: bytes, *, replace: bool, durable: bool = True) -> None:
        """The content is at least as long as the room that was taken."""
        self.write(content)
        with blaming(self.path):
            if durable:
                sync(self._descriptor)
            if replace:
                self._temporary.replace(self.path)
            else:
                self._take_free_name()
            if durable:
                self._sync_folder()

    def _take_free_name(self) -> None:
        try:
            os.link(self._temporary, self.path)
        except OSError as error:
            require_absent(self.path)
            if error.errno not in _NO_HARD_LINKS:
                raise
            self.path.touch(PRIVATE_MODE, exist_ok=False)
            self._temporary.replace(self.path)

    def _sync_folder(self) -> None:
        try:
            folder = os.open(self.path.parent, os.O_RDONLY)
        except PermissionError:  # a drop box, which can be written and not read
            os.sync()
            return
        try:
            sync(folder)
        finally:
            os.close(folder)


def is_special(path: Path) -> bool:
    """Whether the name exists and is not a plain file, so that renaming over it would do harm."""
    return path.exists() and not path.is_file()
