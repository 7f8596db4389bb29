"""Making a key file, from a new seed or by splitting. The ledger has it before it appears."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from hbsm4 import outputs
from hbsm4.catalog import Scheme
from hbsm4.errors import UsageError
from hbsm4.files import PRIVATE_MODE, PUBLIC_MODE
from hbsm4.keys import ledger, private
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
from hbsm4.native import Signer, interrupts


def _key_draft(path: Path) -> outputs.Draft:
    return outputs.Draft(path, None, size=private.FILE_BYTES, mode=PRIVATE_MODE)


def _unborn(indices: range, path: Path) -> ledger.Range:
    """The range of a file that has yet to appear."""
    return ledger.Range(indices.start, indices.start, indices.stop, 0, path.resolve())


def generate(
    scheme: Scheme,
    path: Path,
    public_files: dict[Path, Callable[[bytes], bytes]],
    reporter: Reporter,
    jobs: int | None = None,
    hash_name: str | None = None,
) -> Key:
    """Writes the private key, and each public file from the public key; or else none of them.

    With `hash_name`, the key is for signatures with that pre-hash.
    """
    for each in (path, *public_files):  # fail before the long part
        _key_draft(each).discard()
    ledger.prepare()

    seed = os.urandom(scheme.seed_bytes)
    nodes = Nodes(scheme, seed)
    nodes.compute(0, reporter.progress, jobs)
    signer = Signer(scheme, cache=nodes.find)
    public_key, secret_key = signer.keygen(seed)
    name = f"{scheme.name}{private.WITH_PREHASH}{hash_name}" if hash_name else scheme.name
    key = Key(private.Record(name, public_key, bytes(secret_key[: signer.core_bytes])))

    contents = {each: encode(public_key) for each, encode in public_files.items()}
    with interrupts.held():
        with ledger_entry(key, reporter, create=True) as entry:
            entry.enter(scheme.name)
            entry.put(_unborn(key.unused, path))
            entry.commit()
        _publish_all(path, key.record.encode() * private.COPIES, contents)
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
    with ledger_entry(key, reporter) as entry:
        cached = cache_of(file, key)
        kept = replace(granted(entry, file, key, cached.next), end=moved.start)
        with _key_draft(path) as draft, interrupts.held():
            entry.put(kept)  # the ledger takes its space too
            try:
                advance(entry, file, key, kept)
                entry.put(_unborn(moved, path))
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
