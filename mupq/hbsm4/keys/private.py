"""The private key file. docs/reference/signing.md gives its format.

The file holds the key twice and changes in place, so every name of it sees every change, and a lock
on it holds under all of them. Both copies are on disk before a signature is made. A crash can tear
only one, and whichever survives a crash or later damage is past every released index.
"""

import fcntl
import hashlib
import os
import stat
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from hbsm4.files import is_special, sync, write_at
from hbsm4.keys import files
from hbsm4.keys.problems import Malformed

MAGIC = b"hbsm4key"
VERSION = 1
COPY_BYTES = 4096  # a page and a disk block, so that one torn write cannot reach both copies
COPIES = 2
FILE_BYTES = COPIES * COPY_BYTES
WITH_PREHASH = "-with-"
_HEADER = struct.Struct(">8sHQHHH")  # magic, version, generation, and the three fields' lengths
_CHECKED_BYTES = COPY_BYTES - hashlib.sha256().digest_size


@dataclass(frozen=True)
class Record:
    scheme: str
    """The set's name. A key for pre-hashed signatures adds its hash, as in RFC 9909's names."""
    public_key: bytes
    core: bytes = field(repr=False)
    """The part of the library's secret key that cannot be computed again."""
    generation: int = 0
    """How many times the file has changed."""

    def encode(self) -> bytes:
        """One copy."""
        fields = (self.scheme.encode(), self.public_key, self.core)
        header = _HEADER.pack(MAGIC, VERSION, self.generation, *map(len, fields))
        checked = b"".join([header, *fields]).ljust(_CHECKED_BYTES, b"\0")
        return checked + hashlib.sha256(checked).digest()


def is_key_file(saved: bytes) -> bool:
    return any(saved.startswith(MAGIC, copy * COPY_BYTES) for copy in range(COPIES))


def _decode_copy(copy: bytes) -> Record | None:
    checked, checksum = copy[:_CHECKED_BYTES], copy[_CHECKED_BYTES:]
    if not copy.startswith(MAGIC) or hashlib.sha256(checked).digest() != checksum:
        return None
    _, version, generation, name_bytes, public_bytes, core_bytes = _HEADER.unpack_from(checked)
    if version != VERSION:
        raise Malformed(f"its format is version {version}, and this hbsm4 knows 1; upgrade hbsm4")
    public_at = _HEADER.size + name_bytes
    core_at = public_at + public_bytes
    name = checked[_HEADER.size : public_at].decode(errors="replace")
    return Record(name, checked[public_at:core_at], checked[core_at:][:core_bytes], generation)


def _decode_copies(saved: bytes) -> list[Record | None]:
    if not saved:
        raise Malformed("the file is empty")
    if not is_key_file(saved):
        raise Malformed("this is not a private key from 'hbsm4 keygen'; give NAME.prv")
    if len(saved) > FILE_BYTES:
        raise Malformed(f"it is longer than a private key's {FILE_BYTES} bytes; was it converted?")
    return [_decode_copy(saved[copy * COPY_BYTES :][:COPY_BYTES]) for copy in range(COPIES)]


def _newest(copies: list[Record | None]) -> Record:
    intact = [copy for copy in copies if copy]
    if not intact:
        raise Malformed(
            "the private key is damaged or cut short. Do not restore an older copy, which would "
            "reuse one-time keys; use a part from 'hbsm4 split', or make a new key"
        )
    if len({copy.public_key for copy in intact}) > 1:
        raise Malformed("its two halves belong to different keys")
    return max(intact, key=lambda copy: copy.generation)


def decode(saved: bytes) -> Record:
    return _newest(_decode_copies(saved))


class KeyFile:
    """An open and locked key."""

    def __init__(self, path: Path, descriptor: int, writable: bool) -> None:
        self.path = path
        self._descriptor = descriptor
        self._writable = writable
        self._copies = _decode_copies(os.pread(descriptor, FILE_BYTES + 1, 0))
        self.record = _newest(self._copies)

    @property
    def damaged(self) -> bool:
        return None in self._copies

    def require_private(self) -> None:
        with files.blaming(self.path):
            if os.fstat(self._descriptor).st_mode & (stat.S_IRWXG | stat.S_IRWXO):
                raise Malformed("others may read or change this private key; run chmod 600 on it")

    @property
    def is_writable(self) -> bool:
        """The mode is honoured even for root, whom the system would let through."""
        return self._writable and bool(os.fstat(self._descriptor).st_mode & stat.S_IWUSR)

    def require_writable(self) -> None:
        with files.blaming(self.path):
            if not self.is_writable:
                raise Malformed("it is read-only, and this key must record each index that it uses")

    def save(self, core: bytes, beyond: int = 0) -> None:
        """Returns once both copies are on disk. Their generation is higher than `beyond`."""
        self.require_writable()
        generation = max(self.record.generation, beyond) + 1
        record = replace(self.record, core=core, generation=generation)
        # The copy in force goes last: until the other is whole, it may be the only good one.
        order = sorted(range(COPIES), key=lambda copy: self._copies[copy] == self.record)
        with files.blaming(self.path):
            for copy in order:
                write_at(self._descriptor, record.encode(), copy * COPY_BYTES)
                sync(self._descriptor)
            if os.fstat(self._descriptor).st_nlink == 0:
                raise Malformed("it was replaced or moved away while in use; try again")
        self.record, self._copies = record, [record] * COPIES


@contextmanager
def locked(path: Path, on_wait: Callable[[], None]) -> Iterator[KeyFile]:
    """Waits for every other user of the key. The lock ends with the process, however that ends."""
    with files.blaming(path):
        if is_special(path):
            raise Malformed("a private key must be a plain file")
        if not path.exists() and (meant := Path(f"{path}.prv")).exists():
            raise Malformed(f"there is no such file; did you mean {files.shown(meant)}?")
        try:
            descriptor, writable = os.open(path, os.O_RDWR), True
        except OSError:
            descriptor, writable = os.open(path, os.O_RDONLY), False
    try:
        with files.blaming(path):
            kind = fcntl.LOCK_EX if writable else fcntl.LOCK_SH
            try:
                fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
            except BlockingIOError:
                on_wait()
                fcntl.flock(descriptor, kind)
            key = KeyFile(path, descriptor, writable)
        yield key
    finally:
        os.close(descriptor)
