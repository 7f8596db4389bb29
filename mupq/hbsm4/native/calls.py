"""Key generation, signing and verification on the host."""

import ctypes as c
from collections.abc import Callable
from dataclasses import replace

from hbsm4.catalog import Scheme
from hbsm4.errors import Error
from hbsm4.native import library, types
from hbsm4.native.callbacks import IN_KEY, Bridge, Data, InKey, Node, Store, pieces_of
from hbsm4.native.types import Status

_MEANINGS = {
    Status.BAD_ARGUMENT: "the library cannot take this context, pre-hash, range or set",
    Status.BAD_KEY: "the secret key is damaged, or belongs to another scheme",
    Status.KEY_EXHAUSTED: "the key has no signatures left",
    Status.CHECK_FAILED: "the new signature did not verify, and was withheld",
    Status.MESSAGE_CHANGED: "the message changed while it was being signed",
}


class StatusError(Error):
    """The library refused a call."""

    def __init__(self, status: Status, meaning: str = "") -> None:
        super().__init__(meaning or _MEANINGS.get(status, status.name))
        self.status = status


def _context(context: bytes, prehash_oid: bytes | None) -> types.Context:
    if prehash_oid is not None and len(prehash_oid) != types.PREHASH_OID_BYTES:
        raise ValueError("a pre-hash OID has 11 bytes in DER")
    return types.Context(context, len(context), prehash_oid)


def on_digest(ecdsa: Scheme) -> Scheme:
    """The same set, whose message is then the 32 bytes of a SHA-256 digest."""
    return replace(ecdsa, binding=replace(ecdsa.binding, hash="given_digest"))


def verify(
    scheme: Scheme,
    public_key: bytes,
    message: Data,
    signature: Data,
    context: bytes = b"",
    prehash_oid: bytes | None = None,
    *,
    internal: bool = False,
) -> Status:
    """Status.OK if the signature is valid. Testing the result for truth raises TypeError.

    `internal` is for SLH-DSA: FIPS 205's slh_verify_internal, which has no context.
    """
    if internal and (not scheme.fors_trees or context or prehash_oid):
        raise ValueError("the internal interface is SLH-DSA's, and takes no context or pre-hash")
    lib, bridge, verifier = library.load(), Bridge(), types.Verifier()
    source = bridge.source(signature)
    public_key = bytes(public_key)  # the verifier points into it until the end
    with bridge.calling():
        status: Status = lib.hbs_verify_begin(
            c.byref(verifier),
            c.byref(library.c_set(scheme)),
            public_key,
            len(public_key),
            c.byref(_context(context, prehash_oid)),
            c.byref(source),
        )
    if status == Status.OK:
        if internal:
            lib.hbsm4_drop_context(c.byref(verifier))
        for piece in pieces_of(message):
            lib.hbs_verify_update(c.byref(verifier), bytes(piece), len(piece))
        with bridge.calling():
            status = lib.hbs_verify_finish(c.byref(verifier), c.byref(source))
    return status


class Signer:
    """hbs_signer. A secret key is a bytearray, which signing advances in place.

    The calls that read or move a stateful key's index need a store: sign, sign_stream, unused and
    narrow."""

    def __init__(
        self,
        scheme: Scheme,
        *,
        random: Callable[[int], bytes] | None = None,
        store: Store | InKey | None = None,
        batch: int = 1,
        cache: Callable[[Node], bytes | None] | None = None,
        check: bool = True,
    ) -> None:
        self.scheme = scheme
        self._lib = library.load()
        self._bridge = bridge = Bridge()
        self.struct = types.Signer(
            c.pointer(library.c_set(scheme)),
            library.address(f"hbs_{scheme.binding.signing}"),
            None if random is None else c.pointer(bridge.random(random)),
            self._store(store, batch),
            None if cache is None else c.pointer(bridge.cache(cache, scheme.n, scheme.stateful)),
            not check,
        )

    def _store(self, store: Store | InKey | None, batch: int) -> object:
        if store is IN_KEY:
            return c.pointer(types.Store.in_dll(self._lib, "hbs_store_in_key_marker"))
        return None if store is None else c.pointer(self._bridge.store(store, batch))

    def _call_with_store(self, function: str, secret_key: bytearray, *arguments: object) -> None:
        if self.scheme.stateful and not self.struct.store:
            raise StatusError(
                Status.BAD_ARGUMENT,
                f"{self.scheme.name} must never use an index twice; give the Signer a store=, or "
                "store=native.IN_KEY if you save the secret key before you use each signature",
            )
        self._call(function, self._key(secret_key), *arguments)

    def _call(self, function: str, *arguments: object) -> None:
        with self._bridge.calling():
            status = getattr(self._lib, function)(c.byref(self.struct), *arguments)
        if status != Status.OK:
            raise StatusError(status)

    def _key(self, secret_key: bytearray) -> c.Array[c.c_char]:
        if len(secret_key) != self.scheme.secret_key_bytes:
            raise StatusError(Status.BAD_KEY)
        return (c.c_char * len(secret_key)).from_buffer(secret_key)

    def _seed(self, seed: bytes) -> bytes:
        if len(seed) != self.scheme.seed_bytes:
            raise ValueError(f"a seed for {self.scheme.name} has {self.scheme.seed_bytes} bytes")
        return seed

    def keygen(self, seed: bytes | None = None) -> tuple[bytes, bytearray]:
        """The public and the secret key, from a seed or else from the signer's generator."""
        public_key = c.create_string_buffer(self.scheme.public_key_bytes)
        secret_key = bytearray(self.scheme.secret_key_bytes)
        if seed is None:
            if not self.struct.random:
                raise StatusError(Status.BAD_ARGUMENT, "give keygen a seed, or the Signer random=")
            self._call("hbs_keygen", public_key, self._key(secret_key))
        else:
            self._call("hbs_keygen_from_seed", public_key, self._key(secret_key), self._seed(seed))
        return public_key.raw, secret_key

    def sign(
        self,
        secret_key: bytearray,
        message: Data,
        context: bytes = b"",
        prehash_oid: bytes | None = None,
    ) -> bytes:
        signature = c.create_string_buffer(self.scheme.signature_bytes)
        about, source = _context(context, prehash_oid), self._bridge.source(message)
        self._call_with_store("hbs_sign", secret_key, c.byref(about), c.byref(source), signature)
        return signature.raw

    def sign_stream(
        self, secret_key: bytearray, message: Data, write: Callable[[bytes], object]
    ) -> None:
        source, sink = self._bridge.source(message), self._bridge.sink(write)
        self._call_with_store("hbs_sign_stream", secret_key, None, c.byref(source), c.byref(sink))

    def unused(self, secret_key: bytearray) -> tuple[int, int]:
        """The first unused index of a stateful key, and the end of its range."""
        first, end = c.c_uint64(), c.c_uint64()
        self._call_with_store("hbs_key_range", secret_key, c.byref(first), c.byref(end))
        return first.value, end.value

    def narrow(self, secret_key: bytearray, first: int, end: int) -> None:
        """Gives up every index outside first ... end - 1."""
        if not 0 <= first <= end < 2**64:
            raise StatusError(Status.BAD_ARGUMENT)
        self._call_with_store("hbs_key_narrow", secret_key, first, end)

    @property
    def core_bytes(self) -> int:
        """The leading bytes of a secret key that cannot be computed again."""
        return int(self._lib.hbs_key_core_bytes(c.byref(self.struct)))

    def seed(self, secret_key: bytearray) -> bytes:
        if self.scheme.fors_trees:
            return bytes(self._key(secret_key))[: self.scheme.seed_bytes]
        seed = c.create_string_buffer(self.scheme.seed_bytes)
        self._call("hbs_key_seed", self._key(secret_key), seed)
        return seed.raw

    def node(self, seed: bytes, name: Node) -> bytes:
        """Computes a subtree's root. Many threads may do so at once."""
        out = c.create_string_buffer(self.scheme.n)
        self._call("hbs_node_from_seed", self._seed(seed), c.byref(types.NodeName(*name)), out)
        return out.raw

    def parent(self, seed: bytes, name: Node, left: bytes, right: bytes) -> bytes:
        """The same node, from the two below it."""
        if not len(left) == len(right) == self.scheme.n:
            raise ValueError(f"a node of {self.scheme.name} has {self.scheme.n} bytes")
        out, c_name = c.create_string_buffer(self.scheme.n), c.byref(types.NodeName(*name))
        self._call("hbs_node_from_children", self._seed(seed), c_name, left, right, out)
        return out.raw
