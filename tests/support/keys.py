"""Keys on the host build, the same in every run."""

import hashlib
from functools import cache

from hbsm4 import catalog, native


def seed_for(scheme):
    return hashlib.shake_128(scheme.name.encode()).digest(scheme.seed_bytes)


@cache
def _generated(scheme):
    return native.Signer(scheme).keygen(seed_for(scheme))


def fresh_key(name, store=native.IN_KEY, **options):
    """A signer with these options, a public key, and an unused copy of its secret key."""
    scheme = catalog.parse(name)
    public_key, secret_key = _generated(scheme)
    return native.Signer(scheme, store=store, **options), public_key, bytearray(secret_key)


def index_of(scheme, signature):
    """The index that a stateful signature used, read from its bytes."""
    if scheme.family.startswith("xmss"):
        return int.from_bytes(
            signature[: 4 if scheme.family == "xmss" else -(-sum(scheme.heights) // 8)]
        )
    index, at = 0, 4
    for height, width in zip(scheme.heights, scheme.widths, strict=True):
        index = index << height | int.from_bytes(signature[at : at + 4])
        at += 36 + scheme.n * (2 + catalog.trees.chain_count(scheme.n, width) + height)
    return index
