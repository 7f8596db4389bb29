"""Entering a stateful key file in the ledger, on the user's word for where it stands."""

from dataclasses import replace

from hbsm4.catalog import Scheme
from hbsm4.catalog.families import xmss
from hbsm4.keys import claims, files, hss, ledger, private, signature
from hbsm4.keys.key import Key, Reporter, advance, cache_of, ledger_entry
from hbsm4.keys.problems import Malformed
from hbsm4.keys.public import PublicKey
from hbsm4.native import Signer, interrupts
from hbsm4.native.callbacks import Node


def _lowest_path_at(scheme: Scheme) -> int:
    """Where a signature has the authentication path of its lowest tree."""
    if hss.is_lms(scheme):
        end = scheme.signature_bytes
    else:  # the index and the randomiser, then layers of one size, from the lowest up
        head = xmss.index_bytes(scheme.heights) + scheme.n
        end = head + (scheme.signature_bytes - head) // len(scheme.heights)
    return end - scheme.heights[-1] * scheme.n


def index_of(saved: bytes, key: Key) -> int:
    """The index of a signature, which must be this key's.

    That needs no message: the authentication path begins with the leaf beside the one that signed,
    which depends on the key's seed and on every bit of the index.
    """
    scheme = key.scheme
    found = signature.read(saved, PublicKey(key.record.public_key, (scheme,)))
    if found.index is not None and found.index < (scheme.signatures or 0):
        tree, leaf = divmod(found.index, 1 << scheme.heights[-1])
        name = Node(tree, len(scheme.heights) - 1, 0, leaf ^ 1)
        sibling = Signer(scheme).node(key.nodes().seed, name)
        if found.raw.startswith(sibling, _lowest_path_at(scheme)):
            return found.index
    raise Malformed("it is damaged, or another key made it; name the last signature of this key")


def adopt(
    file: private.KeyFile, key: Key, wanted: range, reporter: Reporter
) -> ledger.Range | None:
    """Leaves the file only the wanted indices. Returns the range that it took over, if any."""
    file.require_writable()
    with ledger_entry(key, reporter, create=True) as entry:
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
