"""A private key in use, and how its file, its cache and the ledger move on together."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from hbsm4 import catalog
from hbsm4.errors import UsageError
from hbsm4.keys import cache, claims, encryption, files, ledger, prehash, private
from hbsm4.keys.nodes import Nodes
from hbsm4.keys.problems import Malformed
from hbsm4.native import IN_KEY, Signer, StatusError


class Reporter:
    """Whom to tell what is going on, and to ask for a passphrase. This one is nobody."""

    def passphrase(self, name: str) -> str:
        raise UsageError(f"{name} is encrypted, and there is no passphrase")

    def new_passphrase(self, name: str) -> str:
        raise UsageError(f"there is no passphrase for {name}")

    def note(self, line: str) -> None:
        pass

    def progress(self, steps: int) -> AbstractContextManager[Callable[[int], None]]:
        return nullcontext(lambda _done: None)


class Key:
    """A private key's record, as the library understands it. A sealed one has no secret."""

    def __init__(self, record: private.Record) -> None:
        name, _, hash_name = record.scheme.partition(private.WITH_PREHASH)
        unknown = Malformed(
            f"its scheme {record.scheme!r} is unknown; upgrade hbsm4, or add --hash-dir"
        )
        try:
            self.scheme = catalog.parse(name)
        except UsageError:
            raise unknown from None
        if hash_name and hash_name not in prehash.HASHES:
            raise unknown
        self.prehash = hash_name or None
        self.record = record
        self._signer = Signer(self.scheme, store=IN_KEY)
        self.unused = range(0)
        """The indices that a stateful key has left."""
        if record.is_sealed:
            clear = encryption.clear_part(record.core)
            if len(clear) == encryption.RANGE.size:
                self.unused = range(*encryption.RANGE.unpack(clear))
            return
        try:
            if len(record.core) != self._signer.core_bytes:
                raise Malformed(f"it is not a key of {self.scheme.name}, as it claims")
            if self.scheme.stateful:
                self.unused = range(*self._signer.unused(self.secret_key()))
        except StatusError as error:
            raise Malformed(str(error)) from None

    @property
    def left(self) -> int:
        return self.unused.stop - self.unused.start  # len() stops at 2^63

    def secret_key(self, state: bytes = b"") -> bytearray:
        return bytearray(self.record.core + state).ljust(self.scheme.secret_key_bytes, b"\0")

    def narrowed(self, first: int, end: int) -> bytes:
        """The core of the same key with only these indices."""
        secret_key = self.secret_key()
        self._signer.narrow(secret_key, first, end)
        return bytes(secret_key[: len(self.record.core)])

    def nodes(self) -> Nodes:
        return Nodes(self.scheme, self._signer.seed(self.secret_key()))


def keep_cache(
    path: Path, nodes: Nodes, reporter: Reporter, state: bytes = b"", next_index: int = 0
) -> None:
    try:
        cache.save(cache.path_for(path), nodes, state, next_index)
    except UsageError as error:
        reporter.note(f"the node cache was not saved, so signing will be slower ({error})")


def cache_of(file: private.KeyFile, key: Key) -> cache.Cache:
    if key.record.is_sealed:  # only the seed shows that a cache is genuine
        return cache.Cache()
    return cache.load(cache.path_for(file.path), key.nodes())


def ledger_entry(
    public_key: bytes, reporter: Reporter, *, create: bool = False
) -> AbstractContextManager[ledger.Entry]:
    waiting = "another file of this key is in use; waiting"
    return ledger.locked(public_key, lambda: reporter.note(waiting), create=create)


@contextmanager
def opened(path: Path, reporter: Reporter) -> Iterator[tuple[private.KeyFile, Key]]:
    name = files.shown(path)
    with private.locked(path, lambda: reporter.note(f"{name} is in use; waiting")) as file:
        file.require_private()
        if file.damaged:
            reporter.note(f"one of the two copies in {name} is damaged; using the other")
        if file.record.is_sealed:
            file.unseal(reporter.passphrase(name))
        with files.blaming(path):
            key = Key(file.record)
        yield file, key


def require_indices(file: private.KeyFile, key: Key) -> None:
    if key.left == 0:
        raise UsageError(
            f"{files.shown(file.path)}: the key has no signatures left; make a new one"
        )
    file.require_writable()


def counted(entry: ledger.Entry, record: private.Record) -> int:
    """The signatures that a stateless key with a limit has made. Its file changes with each."""
    return max(entry.signature_count(), record.generation)


def granted(entry: ledger.Entry, file: private.KeyFile, key: Key, cached: int) -> ledger.Range:
    with files.blaming(file.path):
        return claims.granted(entry.ranges(), file, key.unused, cached)


def advance(entry: ledger.Entry, file: private.KeyFile, key: Key, to: ledger.Range) -> None:
    """Leaves the file the range's unspent indices: on disk now, and in the ledger at its commit.

    So the file is never behind the ledger, wherever a crash strikes.
    """
    entry.put(to)  # a ledger that is full or read-only fails here, before an index is spent
    file.save(key.narrowed(to.next, to.end), beyond=to.generation)
    entry.put(replace(to, generation=file.record.generation, path=file.path.resolve()))


def encrypt(file: private.KeyFile, key: Key, passphrase: str, reporter: Reporter) -> None:
    """Overwrites the file in place. The ledger then refuses a stateful key's earlier copies."""
    cipher = encryption.Cipher.new(passphrase, key.scheme.stateful)
    file.record = replace(file.record, cipher=cipher)
    if not key.left:
        file.save(key.record.core)
        return
    with ledger_entry(key.record.public_key, reporter) as entry:
        advance(entry, file, key, granted(entry, file, key, cache_of(file, key).next))
        entry.commit()
