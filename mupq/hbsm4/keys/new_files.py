"""Making a key file, new, imported or split off. The ledger has it before it appears."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from hbsm4 import outputs
from hbsm4.catalog import Scheme
from hbsm4.errors import UsageError
from hbsm4.files import PRIVATE_MODE, PUBLIC_MODE, shown
from hbsm4.keys import encryption, ledger, private
from hbsm4.keys.foreign import Foreign
from hbsm4.keys.key import (
    Key,
    Reporter,
    advance,
    cache_of,
    granted,
    keep_cache,
    ledger_entry,
    require_indices,
)
from hbsm4.keys.nodes import Nodes
from hbsm4.keys.problems import Malformed
from hbsm4.native import Signer, interrupts


def _key_draft(path: Path) -> outputs.Draft:
    return outputs.Draft(path, None, size=private.FILE_BYTES, mode=PRIVATE_MODE)


def _whole_range(entry: ledger.Entry, key: Key, path: Path) -> ledger.Range:
    """An import may be repeated only if its file is gone and has not signed, as after a crash. The
    higher generation then stops that file, should it have been moved away."""
    own = ledger.Range(0, key.unused.start, key.unused.stop, 0, path.resolve())
    if not (ranges := entry.ranges()):
        return own
    old = ranges[0]
    if (old.next, old.end) != (own.next, own.end) or old.path.exists():
        raise Malformed(f"the ledger has this key already, as {shown(old.path)}; use that file")
    return replace(own, generation=old.generation + 1)


def generate(
    scheme: Scheme,
    path: Path,
    public_files: dict[Path, Callable[[bytes], bytes]],
    reporter: Reporter,
    jobs: int | None = None,
    hash_name: str | None = None,
    *,
    encrypt: bool = False,
    origin: Foreign | None = None,
) -> Key:
    """Writes the private key, and each public file from the public key; or else none of them.

    With `hash_name`, the key is for signatures with that pre-hash. With `origin`, it is that key
    and no new one.
    """
    for each in (path, *public_files):  # fail before the long part
        _key_draft(each).discard()
    ledger.prepare()
    cipher = None
    if encrypt:
        cipher = encryption.Cipher.new(reporter.new_passphrase(shown(path)), scheme.stateful)

    seed = origin.seed if origin else os.urandom(scheme.seed_bytes)
    nodes = Nodes(scheme, seed)
    nodes.compute(0, reporter.progress, jobs)
    signer = Signer(scheme, cache=nodes.find)
    public_key, secret_key = signer.keygen(seed)
    name = f"{scheme.name}{private.WITH_PREHASH}{hash_name}" if hash_name else scheme.name
    core = bytes(secret_key[: signer.core_bytes])
    key = Key(private.Record(name, public_key, core, cipher=cipher))
    if origin and origin.public_key != public_key:
        raise Malformed(
            "its seed does not give its public key, so it is damaged, or belongs to another public "
            "key, or its tool derives keys in another way; keep signing with that tool"
        )
    if origin and origin.next:
        key = Key(replace(key.record, core=key.narrowed(origin.next, key.unused.stop)))

    contents = {each: encode(public_key) for each, encode in public_files.items()}
    with interrupts.held():
        with ledger_entry(key.record.public_key, reporter, create=True) as entry:
            entry.enter(scheme.name)
            own = _whole_range(entry, key, path)
            entry.put(own)
            entry.commit()
        record = replace(key.record, generation=own.generation)
        _publish_all(path, record.encode() * private.COPIES, contents)
        if nodes.are_worth_keeping:
            keep_cache(path, nodes, reporter, bytes(secret_key[signer.core_bytes :]))
    return key


def _publish_all(path: Path, key_file: bytes, public_files: dict[Path, bytes]) -> None:
    """The private key goes first: alone it is still a whole key, which holds its public one."""
    with ExitStack() as stack, ExitStack() as undo:
        drafts = []
        for name, content in {path: key_file, **public_files}.items():
            mode = PRIVATE_MODE if name == path else PUBLIC_MODE
            drafts.append(stack.enter_context(outputs.Draft(name, None, mode=mode)))
            drafts[-1].fill(content)
        for draft in drafts:
            undo.callback(draft.withdraw)
            draft.publish()
        undo.pop_all()


def split(file: private.KeyFile, key: Key, path: Path, count: int, reporter: Reporter) -> range:
    """Moves the last count indices into a new file, and returns them.

    The source gives them up on disk first, so a crash can lose them but never leave them in both.
    """
    require_indices(file, key)
    if not 0 < count <= key.left:
        raise UsageError(f"--count is from 1 to {key.left}, the signatures that the key has left")
    moved = range(key.unused.stop - count, key.unused.stop)
    record = replace(key.record, core=key.narrowed(moved.start, moved.stop), generation=0)
    with ledger_entry(key.record.public_key, reporter) as entry:
        cached = cache_of(file, key)
        kept = replace(granted(entry, file, key, cached.next), end=moved.start)
        with _key_draft(path) as draft, interrupts.held():
            entry.put(kept)  # the ledger takes its space too
            try:
                advance(entry, file, key, kept)
                entry.put(ledger.Range(moved.start, moved.start, moved.stop, 0, path.resolve()))
                entry.commit()
                draft.fill(record.encode() * private.COPIES)
                draft.publish()
            except UsageError as error:
                lost = f"indices {moved.start} to {moved.stop - 1} may be lost for good"
                raise UsageError(f"{error}; {lost}") from None
    nodes = key.nodes()
    nodes.rows = cached.rows
    nodes.forget_before(moved.start)
    keep_cache(path, nodes, reporter)
    return moved
