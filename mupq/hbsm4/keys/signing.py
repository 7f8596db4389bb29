"""Signing one message with a key file."""

import hashlib
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hbsm4 import outputs
from hbsm4.catalog import Scheme
from hbsm4.errors import UsageError
from hbsm4.keys import cache, files, ledger, paths, private
from hbsm4.keys.contents import PublicKey
from hbsm4.keys.key import (
    Key,
    Reporter,
    advance,
    cache_of,
    counted,
    granted,
    keep_cache,
    ledger_entry,
    require_indices,
)
from hbsm4.keys.nodes import Nodes
from hbsm4.keys.options import Options
from hbsm4.keys.signature import read as read_signature
from hbsm4.native import IN_KEY, Signer
from hbsm4.native.callbacks import Data, pieces_of

MAX_STEPS_BEHIND = 64
"""A cached state further behind than this is built anew from the rows, which is then quicker."""


class Signed(NamedTuple):
    key_index: int | None
    left: int | None
    """None if the key has no limit."""


class Output(NamedTuple):
    """Where a signature goes, and in what form."""

    path: Path
    wrap: Callable[[bytes], bytes] = bytes
    """From the raw signature to the file's content, whose size must not depend on it."""
    unwrap: Callable[[bytes], bytes] = bytes
    """The other way round, for any file: what would be the signature."""


class Job:
    """One message to sign, and the file that is to hold the signature."""

    def __init__(
        self,
        scheme: Scheme,
        public_key: bytes,
        message: Data,
        options: Options,
        out: Output,
        force: bool = False,
        jobs: int | None = None,
    ) -> None:
        self._public_key = public_key
        self._message, self.options = message, options
        self._out, self._force, self.jobs = out, force, jobs
        self._size = len(out.wrap(bytes(scheme.signature_bytes)))
        self.scheme = options.scheme_for(scheme)
        self.random = None if options.deterministic else os.urandom
        self.verified_index: int | None = None
        """That of the signature which `verifies` last accepted."""
        self.message_sha256 = b""
        """Of the bytes that were signed."""

    def is_done(self) -> bool:
        """Whether the signature in place is valid for the message."""
        path, wrap, unwrap = self._out
        with files.blaming(path):
            if not path.is_file() or path.stat().st_size != self._size:
                return False
            signature = unwrap(found := path.read_bytes())
        if len(signature) != self.scheme.signature_bytes or wrap(signature) != found:
            return False
        return self.verifies(signature)

    def verifies(self, signature: bytes) -> bool:
        scheme, key = self.scheme, self._public_key
        if not self.options.verifies(scheme, key, self._message, signature):
            return False
        if scheme.stateful:
            self.verified_index = read_signature(signature, PublicKey(key, (scheme,))).index
        return True

    def draft(self) -> outputs.Draft:
        return outputs.Draft(
            self._out.path,
            self._may_replace,
            size=self._size,
            force=self._force,
            foreign="is not a signature that the ledger shows this key made; "
            "choose another name with -o, or add --force to replace it",
        )

    def _may_replace(self, found: bytes) -> bool:
        """An empty file, as mktemp makes it, has nothing to lose."""
        with ledger.reading(self._public_key) as entry:
            return not found or any(map(entry.has, (found, self._out.unwrap(found))))

    def release(self, draft: outputs.Draft, signature: bytes) -> None:
        draft.fill(self._out.wrap(signature))
        draft.publish()

    def pieces(self) -> Iterator[bytes]:
        """Hashes the first reading. The library notices if a later one differs."""
        state = None if self.message_sha256 else hashlib.sha256()
        for piece in pieces_of(self._message):
            if state:
                state.update(piece)
            yield piece
        if state:
            self.message_sha256 = state.digest()

    def sign(self, signer: Signer, secret_key: bytearray) -> bytes:
        data, context, oid = self.options.apply(self.pieces)
        return signer.sign(secret_key, data, context, oid)


def sign(file: private.KeyFile, key: Key, job: Job, reporter: Reporter) -> Signed | None:
    """Writes the signature. Returns None if the one there is already valid."""
    scheme = key.scheme
    if scheme.stateful:
        is_new = _sign_stateful(file, key, job, reporter)
        return Signed(key.unused.start, key.left - 1) if is_new else None
    if scheme.signature_limit:
        return _sign_counted(file, key, job, reporter)
    return Signed(None, None) if _sign_stateless(file, key, job, reporter) else None


def _stateless_signature(file: private.KeyFile, key: Key, job: Job, reporter: Reporter) -> bytes:
    if not key.scheme.fors_trees:
        return job.sign(Signer(job.scheme, random=job.random), key.secret_key())
    nodes = key.nodes()
    if nodes.are_worth_keeping:
        nodes.rows = cache_of(file, key).rows
        if not nodes.rows:
            nodes.compute(0, reporter.progress, job.jobs)
            keep_cache(file.path, nodes, reporter)
    with paths.on_every_core(nodes, reporter.progress, job.jobs) as find:
        return job.sign(Signer(job.scheme, random=job.random, cache=find), key.secret_key())


def _sign_stateless(file: private.KeyFile, key: Key, job: Job, reporter: Reporter) -> bool:
    """Nothing rests on the ledger here, so the key also signs where there can be none."""
    if job.is_done():
        return False
    with job.draft() as draft:
        signature = _stateless_signature(file, key, job, reporter)
        try:
            with ledger_entry(key.record.public_key, reporter, create=True) as entry:
                entry.enter(key.scheme.name)
                entry.record(None, job.message_sha256, signature)
                entry.commit()
        except UsageError as error:
            reporter.note(f"the signature was not recorded: {error}")
        job.release(draft, signature)
    return True


def _sign_counted(file: private.KeyFile, key: Key, job: Job, reporter: Reporter) -> Signed | None:
    """For a stateless key with a limit. The ledger counts the signature before it is released, and
    so does the file unless it is read-only, so that the count moves with the key."""
    if job.is_done():
        return None
    with ledger_entry(key.record.public_key, reporter, create=True) as entry, job.draft() as draft:
        number = counted(entry, file.record)
        if number >= key.scheme.lifetime:
            raise UsageError(
                f"{files.shown(file.path)}: the key has made the {key.scheme.lifetime:,} "
                "signatures that its set allows; make a new one"
            )
        signature = _stateless_signature(file, key, job, reporter)
        entry.enter(key.scheme.name)
        entry.record(number, job.message_sha256, signature)
        if file.is_writable:
            file.save(key.record.core, beyond=number)
        entry.commit()
        job.release(draft, signature)
    return Signed(None, key.scheme.lifetime - number - 1)


def _sign_stateful(file: private.KeyFile, key: Key, job: Job, reporter: Reporter) -> bool:
    """Locks the ledger, advances the key, signs, syncs the ledger, and only then releases."""
    if key.left == 0 and job.is_done():
        return False
    require_indices(file, key)
    index, core_bytes = key.unused.start, len(key.record.core)
    with ledger_entry(key.record.public_key, reporter) as entry:
        cached = cache_of(file, key)
        own = granted(entry, file, key, cached.next)
        if job.is_done():
            return False
        with job.draft() as draft:
            nodes, secret_key = _ready(key, cached, reporter, job.jobs)
            advance(entry, file, key, replace(own, next=index + 1))
            signer = Signer(job.scheme, random=job.random, store=IN_KEY, cache=nodes.find)
            signature = job.sign(signer, secret_key)
            entry.record(index, job.message_sha256, signature)
            entry.commit()
            job.release(draft, signature)
    keep_cache(file.path, nodes, reporter, bytes(secret_key[core_bytes:]), index + 1)
    return True


def _ready(
    key: Key, cached: cache.Cache, reporter: Reporter, jobs: int | None
) -> tuple[Nodes, bytearray]:
    """The nodes and the library's secret key for the next index."""
    index = key.unused.start
    nodes = key.nodes()
    nodes.rows = cached.rows
    nodes.forget_before(index)
    is_near = 0 <= index - cached.next < MAX_STEPS_BEHIND
    is_whole = len(key.record.core) + len(cached.state) == key.scheme.secret_key_bytes
    if is_near and is_whole:
        return nodes, key.secret_key(cached.state)
    nodes.compute(index, reporter.progress, jobs)
    return nodes, key.secret_key()
