"""Reading keys, signatures and messages within limits."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from hbsm4.errors import UsageError
from hbsm4.files import naming
from hbsm4.files import shown as shown
from hbsm4.keys.problems import Malformed

MAX_MEGABYTES = 4
MAX_BYTES = MAX_MEGABYTES << 20
PIECE_BYTES = 1 << 20
STANDARD_INPUT = Path("-")


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turns trouble with one file into a line that names it."""
    try:
        with naming(path):
            yield
    except Malformed as problem:
        raise UsageError(f"{shown(path)}: {problem}") from None


def open_input(path: Path) -> BinaryIO:
    if path == STANDARD_INPUT:
        if sys.stdin is None:
            raise Malformed("standard input is closed; name a file")
        return os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    return path.open("rb")


def read_up_to(file: BinaryIO, megabytes: int, what: str) -> bytes:
    if os.fstat(file.fileno()).st_size <= megabytes << 20:
        data = file.read((megabytes << 20) + 1)  # a pipe or a device has no size
        if len(data) <= megabytes << 20:
            return data
    raise Malformed(f"it is over {megabytes} MB, which is too large for {what}")


def read_small(path: Path) -> bytes:
    with open_input(path) as file:
        return read_up_to(file, MAX_MEGABYTES, "a key or signature")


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


def rereadable(file: BinaryIO, stack: ExitStack) -> BinaryIO:
    """A pipe's content goes into a temporary file."""
    if file.seekable() and file.tell() == 0:
        return file
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(file, copy)
    copy.seek(0)
    return copy


def from_the_start(file: BinaryIO, path: Path) -> Iterator[bytes]:
    """The pieces of a file that is rereadable."""
    with blaming(path):
        file.seek(0)
        yield from pieces(file)
