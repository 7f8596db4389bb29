"""RSA, Diffie-Hellman and ECDH, which are only measured: docs/design/baselines.md.

They are no sets of the C library. Each is a directory of ours that follows pqm4's contract.
"""

from typing import NamedTuple


class Baseline(NamedTuple):
    standard_name: str
    strength: int
    """Bits of security against a classical attacker: SP 800-57 part 1, table 2."""
    public_key_bytes: int
    secret_key_bytes: int
    signature_bytes: int
    """Or a KEM's ciphertext."""
    note: str
    """What must stand beside its figures."""


_RSA = "RSA signs with fixed throwaway keys, and its key generation is not measured."
_FFDHE = (
    "ffdhe2048 has a 256-bit exponent, and checks the peer's key with RFC 7919's range check. "
    "Its decaps is the agreement."
)
_ECDH = "ecdh-p256 checks that the peer's key is on the curve. Its decaps is the agreement."

BASELINES = {
    "rsa2048-pss": Baseline("RSASSA-PSS", 112, 256, 896, 256, _RSA),
    "rsa3072-pss": Baseline("RSASSA-PSS", 128, 384, 1344, 384, _RSA),
    "ffdhe2048": Baseline("ffdhe2048", 112, 256, 32, 256, _FFDHE),
    "ecdh-p256": Baseline("ECDH-P256", 128, 65, 32, 65, _ECDH),
}
