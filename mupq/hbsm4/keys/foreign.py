"""Other tools' private keys: hash-sigs', xmss-reference's, and PKCS #8."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field

from hbsm4.catalog import Scheme
from hbsm4.catalog.families import ecdsa, xmss
from hbsm4.catalog.names import standard_schemes
from hbsm4.keys import private
from hbsm4.keys.contents import Contents, key_start
from hbsm4.keys.formats import der, hss, pem, private_keys
from hbsm4.keys.formats.hss import WORD
from hbsm4.keys.problems import Encrypted, Malformed

_SPENT = "the key has no signatures left; make a new one"
_IDENTIFIER_BYTES = 16
_SEED_AND_I_BYTES, _MASTER_SEED_BYTES = 48, 32


@dataclass(frozen=True)
class Foreign:
    tool: str
    scheme: Scheme
    seed: bytes = field(repr=False)
    public_key: bytes
    """What the seed must give."""
    counter: int = 0
    """The tool's next index."""
    prehash: str | None = None

    @property
    def next(self) -> int:
        """Ours. We derive HSS's lower trees in our own way, so the top one-time key that has signed
        one of the tool's is left behind, with all the indices below it."""
        below = sum(self.scheme.heights[1:]) if self.scheme.family == "hss" else 0
        return -(-self.counter >> below) << below


def read(saved: bytes, public_key: Callable[[], bytes]) -> Foreign:
    """`public_key` is asked only if the file does not hold that."""
    if private.is_key_file(saved):
        raise Malformed("this is a key of hbsm4 already; see 'hbsm4 adopt --help'")
    if saved and not saved.strip(b"\xff"):  # hash-sigs leaves it so
        raise Malformed(_SPENT)
    found = _hash_sigs(saved, public_key) or _xmss_reference(saved) or _pkcs8(saved)
    if (end := found.scheme.signatures) and found.next >= end:
        if found.counter < end:
            raise Malformed("it is in its last subtree, which only its own tool can finish")
        raise Malformed(_SPENT)
    return found


def _hash_sigs(saved: bytes, public_key: Callable[[], bytes]) -> Foreign | None:
    """wolfBoot's file is the same, with the public key after it."""
    levels = private_keys.hash_sigs_levels(saved)
    counter, secret = saved[: private_keys.LEVELS.start], saved[private_keys.LEVELS.stop :]
    if not levels:
        return None
    scheme = hss.set_of(divmod(level, 16) for level in levels)
    if len(secret) == _MASTER_SEED_BYTES:
        secret = _top_seed_and_i(secret)
    seed, rest = secret[:_SEED_AND_I_BYTES], secret[_SEED_AND_I_BYTES:]
    if len(seed) != _SEED_AND_I_BYTES or len(rest) not in (0, scheme.public_key_bytes):
        raise Malformed("it begins like a key of hash-sigs, but has the wrong length")
    return Foreign("hash-sigs", scheme, seed, rest or public_key(), int.from_bytes(counter))


def _top_seed_and_i(master: bytes) -> bytes:
    """As hash-sigs derives them with SECRET_METHOD 0, which its older releases used."""

    def derived(which: int, seed: bytes) -> bytes:
        start = bytes(_IDENTIFIER_BYTES + WORD) + b"\xfe\xfe"
        return hashlib.sha256(start + bytes([which]) + seed).digest()

    return derived(1, derived(0, master)) + derived(2, derived(0, master))[:_IDENTIFIER_BYTES]


def _xmss_reference(saved: bytes) -> Foreign | None:
    """The public key; its type code again, the index, SK_SEED, SK_PRF, the root and SEED; and then
    perhaps traversal state. XMSS and XMSS^MT share codes, but never the index's length."""
    for scheme in standard_schemes():
        code, size, n = key_start(scheme), scheme.public_key_bytes, scheme.n
        if scheme.family in ("xmss", "xmssmt") and saved[:WORD] == saved[size:][:WORD] == code:
            index_bytes = xmss.index_bytes(scheme.heights)
            index, nodes = saved[size + WORD :][:index_bytes], saved[size + WORD + index_bytes :]
            if nodes[2 * n : 4 * n] == saved[WORD:size]:
                seed = nodes[: 2 * n] + nodes[3 * n : 4 * n]
                return Foreign("xmss-reference", scheme, seed, saved[:size], int.from_bytes(index))
            if index == b"\xff" * index_bytes and nodes[: 4 * n] == bytes(4 * n):
                raise Malformed(_SPENT)
    return None


def _pkcs8(saved: bytes) -> Foreign:
    blocks = [each for each in pem.blocks_of(Contents(saved).text or "") if "PRIVATE" in each[0]]
    if len(blocks) > 1:
        raise Malformed(f"it holds {len(blocks)} private keys; keep only the one that you mean")
    if blocks and "Proc-Type" in blocks[0][1]:
        raise Encrypted
    data = pem.decoded(*blocks[0]) if blocks else saved
    if not data.startswith(bytes([der.SEQUENCE])):
        raise Malformed("it is no whole private key of hash-sigs or xmss-reference, or in PKCS #8")
    oid, key = der.private_key_info(data)
    if oid == der.EC:
        return _ecdsa(data)
    if oid not in der.SLH_DSA:
        raise Malformed(f"this key is for {der.name_of_other(oid)}, which hbsm4 cannot import")
    scheme, prehash = der.SLH_DSA[oid]
    if len(key) != scheme.secret_key_bytes:
        raise Malformed(f"its key has {len(key)} bytes, and not {scheme.secret_key_bytes}")
    public_key = key[-scheme.public_key_bytes :]
    return Foreign("PKCS #8", scheme, key[: scheme.seed_bytes], public_key, prehash=prehash)


def _ecdsa(data: bytes) -> Foreign:
    from cryptography.exceptions import UnsupportedAlgorithm  # slow to import
    from cryptography.hazmat.primitives import serialization as forms
    from cryptography.hazmat.primitives.asymmetric import ec

    try:
        key = forms.load_der_private_key(data, None)
    except (ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, ec.EllipticCurvePrivateKey) or not isinstance(key.curve, ec.SECP256R1):
        raise Malformed("it is damaged, or its curve is not P-256, and hbsm4 has no other")
    point = key.public_key().public_bytes(forms.Encoding.X962, forms.PublicFormat.UncompressedPoint)
    seed = key.private_numbers().private_value - 1  # the library adds one, as FIPS 186-5 does
    return Foreign("PKCS #8", ecdsa.P256, seed.to_bytes(ecdsa.P256.seed_bytes), point)
