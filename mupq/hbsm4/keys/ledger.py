"""The ledger: which file holds each range of a key's indices, and what the key has signed.

Each public key has an SQLite database of its own, so keys never wait for each other. It uses a
rollback journal, since a write-ahead log does not work on network storage.
docs/reference/signing.md gives the format.
"""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from hbsm4 import paths
from hbsm4.errors import UsageError
from hbsm4.files import shown, sync_folder

VERSION = 1
# SQLite's integers stop at 2^63, so numbers that can be larger are decimal text.
_TABLES = (
    "CREATE TABLE key (scheme TEXT NOT NULL, public_key BLOB NOT NULL)",
    """CREATE TABLE ranges (
        first_index TEXT PRIMARY KEY, next_index TEXT NOT NULL, end_index TEXT NOT NULL,
        generation TEXT NOT NULL, path BLOB NOT NULL
    ) WITHOUT ROWID""",
    """CREATE TABLE signatures (
        time TEXT NOT NULL, key_index TEXT UNIQUE,
        message_sha256 BLOB NOT NULL, signature_sha256 BLOB NOT NULL
    )""",
    "CREATE INDEX by_digest ON signatures (signature_sha256)",
)
_PRIMARY_CODE = 0xFF  # the rest of an error code only adds detail
_DAMAGE = (
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_ERROR,  # a table or a column is missing
    sqlite3.SQLITE_CONSTRAINT,  # an index that counts as unused has a signature
)
_WAIT_SECONDS = 0.2
"""How long SQLite waits for a lock at a time. Ctrl-C gets through between two such waits."""


@dataclass(frozen=True)
class Range:
    """One file's indices. Those from first up to next are spent, and end is not one of them."""

    first: int
    next: int
    end: int
    generation: int
    path: Path
    """Where the file was last used. It may have moved since."""


class Signed(NamedTuple):
    time: str
    key_index: int | None
    message_sha256: bytes
    signature_sha256: bytes


def path_for(public_key: bytes) -> Path:
    return paths.ledger_dir() / f"{hashlib.sha256(public_key).hexdigest()}.sqlite"


def _damaged(path: Path) -> UsageError:
    return UsageError(
        f"the ledger {shown(path)} is damaged; move it away, "
        "and see 'hbsm4 adopt --help' for each stateful file of this key"
    )


def _unusable(path: Path, cause: str | None) -> UsageError:
    return UsageError(
        f"the ledger {shown(path)} cannot be used ({cause}); "
        "HBSM4_STATE must name a folder that you can write, on durable storage with room"
    )


class Entry:
    """What the ledger has for one public key. No change lasts without `commit`."""

    def __init__(
        self, database: sqlite3.Connection, public_key: bytes, on_wait: Callable[[], None]
    ) -> None:
        self._database, self._public_key, self._on_wait = database, public_key, on_wait
        self._path = path_for(public_key)
        self.scheme: str | None = None
        """The name of the key's set, or None if the ledger does not know the key."""

    def _run(self, statement: str, *values: object) -> list[Any]:
        """Waits for as long as another process has the lock."""
        while True:
            try:
                return self._database.execute(statement, values).fetchall()
            except (sqlite3.DatabaseError, UnicodeDecodeError, MemoryError) as error:
                code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & _PRIMARY_CODE
                if code in _DAMAGE:
                    raise _damaged(self._path) from None
                if code != sqlite3.SQLITE_BUSY:
                    raise _unusable(self._path, str(error)) from None
            self._on_wait()
            self._on_wait = lambda: None

    def begin(self, *, lock: bool) -> None:
        self._run("PRAGMA synchronous = EXTRA")  # also syncs the journal's removal, which commits
        self._run("PRAGMA fullfsync = ON")  # for macOS
        self._run("BEGIN IMMEDIATE" if lock else "BEGIN")
        ((version,),) = self._run("PRAGMA user_version")
        if version > VERSION:
            raise UsageError(
                f"the ledger {shown(self._path)} is of version {version}, "
                f"and this hbsm4 knows {VERSION}; upgrade hbsm4"
            )
        if self._run("SELECT 1 FROM sqlite_master"):
            match self._run("SELECT scheme, public_key FROM key"):
                case [(str(scheme), self._public_key)]:
                    self.scheme = scheme
                case _:
                    raise _damaged(self._path)

    def commit(self) -> None:
        """Returns once the changes are on disk, and gives up the lock."""
        self._run("COMMIT")

    def enter(self, scheme: str) -> None:
        """Makes the key known, if it is not."""
        if self.scheme is None:
            for statement in (*_TABLES, f"PRAGMA user_version = {VERSION}"):
                self._run(statement)
            self._run("INSERT INTO key VALUES (?, ?)", scheme, self._public_key)
            self.scheme = scheme

    def ranges(self) -> list[Range]:
        """In order. They never overlap."""
        rows = self._run("SELECT * FROM ranges") if self.scheme else []
        try:
            found = [
                Range(
                    *(int(first), int(next_), int(end), int(generation)),
                    Path(os.fsdecode(path)),
                )
                for first, next_, end, generation, path in rows
            ]
        except (TypeError, ValueError):
            raise _damaged(self._path) from None
        found.sort(key=lambda each: each.first)
        bounds = [bound for each in found for bound in (each.first, each.next, each.end)]
        if bounds != sorted(bounds):
            raise _damaged(self._path)
        return found

    def put(self, new: Range) -> None:
        """Takes the place of the range with the same first index. An empty range is dropped."""
        self._run("DELETE FROM ranges WHERE first_index = ?", str(new.first))
        if new.first < new.end:
            self._run(
                "INSERT INTO ranges VALUES (?, ?, ?, ?, ?)",
                *map(str, (new.first, new.next, new.end, new.generation)),
                os.fsencode(new.path),
            )

    def record(self, index: int | None, message_sha256: bytes, signature: bytes) -> None:
        self._run(
            "INSERT INTO signatures VALUES (?, ?, ?, ?)",
            datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            None if index is None else str(index),
            message_sha256,
            hashlib.sha256(signature).digest(),
        )

    def has(self, signature: bytes, after_row: int = 0) -> bool:
        query = "SELECT 1 FROM signatures WHERE signature_sha256 = ? AND rowid > ?"
        return bool(self.scheme and self._run(query, hashlib.sha256(signature).digest(), after_row))

    def last_row(self) -> int:
        query = "SELECT ifnull(max(rowid), 0) FROM signatures"
        return int(self._run(query)[0][0]) if self.scheme else 0

    def is_spent(self, index: int) -> bool:
        query = "SELECT 1 FROM signatures WHERE key_index = ?"
        is_behind = any(each.first <= index < each.next for each in self.ranges())
        return is_behind or bool(self.scheme and self._run(query, str(index)))

    def signature_count(self) -> int:
        """For a key that numbers its signatures in order, wherever it made the earlier ones."""
        query = "SELECT max(rowid, ifnull(key_index + 1, 0)) FROM signatures"
        query += " ORDER BY rowid DESC LIMIT 1"
        return int(last[0][0]) if (last := self.scheme and self._run(query)) else 0

    def signatures(self) -> list[Signed]:
        """The oldest first."""
        rows = self._run("SELECT * FROM signatures ORDER BY rowid") if self.scheme else []
        try:
            return [
                Signed(str(time), index and int(index), b"" + message, b"" + signature)
                for time, index, message, signature in rows
            ]
        except (TypeError, ValueError):
            raise _damaged(self._path) from None


@contextmanager
def _opened(
    public_key: bytes, exists: bool, on_wait: Callable[[], None], *, lock: bool
) -> Iterator[Entry]:
    path = path_for(public_key)
    # SQLite opens a file that it may not write for reading, and "rw" never creates one.
    uri = f"{path.as_uri()}?mode=rw" if exists else "file::memory:"
    try:
        database = sqlite3.connect(uri, _WAIT_SECONDS, isolation_level=None, uri=True)
    except sqlite3.OperationalError as error:
        raise _unusable(path, str(error)) from None
    with closing(database):
        entry = Entry(database, public_key, on_wait)
        entry.begin(lock=lock)
        yield entry


@contextmanager
def reading(public_key: bytes) -> Iterator[Entry]:
    """Creates nothing. A ledger that is missing, or closed to this user, knows no key."""
    readable = os.access(path_for(public_key), os.R_OK)
    with _opened(public_key, readable, lambda: None, lock=False) as entry:
        yield entry


@contextmanager
def locked(
    public_key: bytes, on_wait: Callable[[], None], *, create: bool = False
) -> Iterator[Entry]:
    """Waits for every other writer. The lock ends with the process, however that ends.

    Only with `create` may the caller enter the key.
    """
    path = path_for(public_key)
    if create:
        prepare()
    try:
        exists = path.exists()
        if create and not exists:
            path.touch()  # SQLite would ignore a umask that lets a team write it
    except OSError as error:
        raise _unusable(path, error.strerror) from None
    with _opened(public_key, exists or create, on_wait, lock=True) as entry:
        yield entry


def prepare() -> None:
    """Makes the ledger's folder so that it survives a power cut, and checks that it is writable."""
    path = paths.ledger_dir()
    try:
        missing = [each for each in (path, *path.parents) if not each.exists()]
        path.mkdir(parents=True, exist_ok=True)
        for each in missing:
            sync_folder(each.parent)
    except OSError as error:
        raise _unusable(path, error.strerror) from None
    if not os.access(path, os.W_OK):
        raise _unusable(path, "it is read-only")


def set_of(public_key: bytes) -> str | None:
    """The name of the set that this raw key is of, if the ledger knows it. Creates nothing."""
    with reading(public_key) as entry:
        return entry.scheme
