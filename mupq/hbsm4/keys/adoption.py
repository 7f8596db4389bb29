"""Entering a stateful key file in the ledger, on the user's word for where it stands."""

from dataclasses import replace

from hbsm4.catalog import families
from hbsm4.keys import claims, files, ledger, private, signature
from hbsm4.keys.contents import PublicKey
from hbsm4.keys.key import Key, Reporter, advance, cache_of, ledger_entry
from hbsm4.keys.problems import Malformed
from hbsm4.native import Signer, interrupts
from hbsm4.native.callbacks import Node


def index_of(saved: bytes, key: Key) -> int:
    """The index of a signature, which must be this key's.

    That needs no message: the authentication path begins with the leaf beside the one that signed,
    which depends on the key's seed and on every bit of the index.
    """
    scheme = key.scheme
    found = signature.read(saved, PublicKey(key.record.public_key, (scheme,)))
    path_at = families.of(scheme).lowest_path_at(scheme)
    if path_at is None or found.index is None:
        raise Malformed(f"a signature of {scheme.name} does not show its index; give --next")
    if found.index < (scheme.signatures or 0):
        tree, leaf = divmod(found.index, 1 << scheme.heights[-1])
        name = Node(tree, len(scheme.heights) - 1, 0, leaf ^ 1)
        sibling = Signer(scheme).node(key.nodes().seed, name)
        if found.raw.startswith(sibling, path_at):
            return found.index
    raise Malformed("it is damaged, or another key made it; name the last signature of this key")


def adopt(
    file: private.KeyFile, key: Key, wanted: range, reporter: Reporter
) -> ledger.Range | None:
    """Leaves the file only the wanted indices. Returns the range that it took over, if any."""
    file.require_writable()
    with ledger_entry(key.record.public_key, reporter, create=True) as entry:
        ranges = entry.ranges()
        with files.blaming(file.path):
            old = claims.adoptable(ranges, key.unused, wanted, cache_of(file, key).next)
        first = claims.first_of_new(ranges, key.unused, wanted)
        own = old or ledger.Range(first, first, first, 0, file.path)
        with interrupts.held():
            entry.enter(key.scheme.name)
            advance(entry, file, key, replace(own, next=wanted.start, end=wanted.stop))
            entry.commit()
    return old
