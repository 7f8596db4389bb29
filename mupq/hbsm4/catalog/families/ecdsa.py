"""ECDSA on P-256, the classical baseline: FIPS 186-5."""

from collections.abc import Iterable
from typing import ClassVar

from hbsm4.catalog.family import Family
from hbsm4.catalog.hashes import HASHES
from hbsm4.catalog.scheme import Binding, Scheme

# An uncompressed point (SEC 1, section 2.3.3); the scalar and that point; r and s; and a seed with
# 64 bits more than the scalar (FIPS 186-5, appendix A.2.1).
P256 = Scheme(
    name="ecdsa-p256",
    family="ecdsa",
    hash="sha256",
    n=32,
    public_key_bytes=65,
    secret_key_bytes=97,
    signature_bytes=64,
    seed_bytes=40,
    binding=Binding(
        folder="ecdsa",
        family="ecdsa",
        signing="ecdsa_signing",
        hash="sha256",
        hash_bytes=HASHES["sha256"].state_bytes,
    ),
    standard_name="ECDSA-P256",
    nist_approved=True,
    baseline=True,
    strength=128,
)


class Ecdsa(Family):
    titles: ClassVar = {"ecdsa": "ECDSA"}
    rank = 4

    def sets(self) -> Iterable[Scheme]:
        return [P256]

    def key_start(self, scheme: Scheme) -> bytes:
        return b"\x04"


FAMILY = Ecdsa()
