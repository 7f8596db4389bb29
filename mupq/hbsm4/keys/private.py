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
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from hbsm4.files import is_special, sync, write_at
from hbsm4.keys import encryption, files
from hbsm4.keys.problems import Malformed

MAGIC = b"hbsm4key"
PLAIN, ENCRYPTED = 1, 2
"""The format's versions."""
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
    is_sealed: bool = False
    """The core is still as it lies in an encrypted file."""
    cipher: encryption.Cipher | None = None
    """What encrypts the core when it is written."""

    def _beside_core(self) -> bytes:
        return self.generation.to_bytes(8) + self.scheme.encode() + b"\0" + self.public_key

    def unsealed(self, passphrase: str) -> "Record":
        core, cipher = encryption.unseal(self.core, self._beside_core(), passphrase)
        return replace(self, core=core, is_sealed=False, cipher=cipher)

    def encode(self) -> bytes:
        """One copy."""
        core = self.cipher.seal(self.core, self._beside_core()) if self.cipher else self.core
        version = ENCRYPTED if self.cipher or self.is_sealed else PLAIN
        fields = (self.scheme.encode(), self.public_key, core)
        header = _HEADER.pack(MAGIC, version, self.generation, *map(len, fields))
        checked = b"".join([header, *fields]).ljust(_CHECKED_BYTES, b"\0")
        return checked + hashlib.sha256(checked).digest()


def is_key_file(saved: bytes) -> bool:
    return any(saved.startswith(MAGIC, copy * COPY_BYTES) for copy in range(COPIES))


def _decode_copy(copy: bytes) -> Record | None:
    checked, checksum = copy[:_CHECKED_BYTES], copy[_CHECKED_BYTES:]
    if not copy.startswith(MAGIC) or hashlib.sha256(checked).digest() != checksum:
        return None
    _, version, generation, name_bytes, public_bytes, core_bytes = _HEADER.unpack_from(checked)
    if version not in (PLAIN, ENCRYPTED):
        raise Malformed(f"its format is version {version}, and this hbsm4 knows 2; upgrade hbsm4")
    public_at = _HEADER.size + name_bytes
    core_at = public_at + public_bytes
    name = checked[_HEADER.size : public_at].decode(errors="replace")
    core = checked[core_at:][:core_bytes]
    return Record(name, checked[public_at:core_at], core, generation, version == ENCRYPTED)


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

    def unseal(self, passphrase: str) -> None:
        """Also finishes a change of passphrase that was cut off, and left a copy as it had been."""
        sealed = self.record
        with files.blaming(self.path):
            self.record = sealed.unsealed(passphrase)
        behind = [copy for copy in range(COPIES) if self._copies[copy] != sealed]
        if behind and self.is_writable:
            self._write(sealed.encode(), behind)

    def _write(self, encoded: bytes, copies: Iterable[int]) -> None:
        with files.blaming(self.path):
            for copy in copies:
                write_at(self._descriptor, encoded, copy * COPY_BYTES)
                sync(self._descriptor)
                self._copies[copy] = _decode_copy(encoded)
            if os.fstat(self._descriptor).st_nlink == 0:
                raise Malformed("it was replaced or moved away while in use; try again")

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
        in_force = _newest(self._copies)
        order = sorted(range(COPIES), key=lambda copy: self._copies[copy] == in_force)
        self._write(record.encode(), order)
        self.record = record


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
