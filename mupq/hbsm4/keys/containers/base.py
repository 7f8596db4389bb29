"""What every kind of container comes to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from hbsm4.catalog.families import ecdsa
from hbsm4.keys.contents import PublicKey
from hbsm4.keys.formats import der
from hbsm4.keys.problems import Malformed, Mismatch
from hbsm4.native.callbacks import Data

MAX_SIGNATURES = 16
ECDSA_WITH_SHA256 = "1.2.840.10045.4.3.2"  # RFC 5758


@dataclass(frozen=True)
class Signed:
    """One signature of a container."""

    signature: bytes
    admit: Callable[[PublicKey], PublicKey]
    """Gives the key as this signature needs it. Raises Mismatch if it is not the signer's."""
    message: Callable[[Data], Data]
    """What was signed, from the content. Raises Mismatch if the container contradicts that."""
    checked: str
    """In words, for the verdict."""
    is_digest: bool = False
    """ECDSA takes the message for its digest."""


@dataclass(frozen=True)
class Container:
    kind: str
    signatures: Sequence[Signed]
    content: bytes | None
    """None if that is a file of its own."""
    stands_alone: bool = False
    """Its content is no file that a user would have."""


def limit(count: int) -> None:
    if count > MAX_SIGNATURES:
        raise Malformed(f"it has {count:,} signatures, and hbsm4 tries at most {MAX_SIGNATURES}")


def of_families(*families: str) -> Callable[[PublicKey], PublicKey]:
    def admit(key: PublicKey) -> PublicKey:
        if not (schemes := tuple(s for s in key.schemes if s.family in families)):
            raise Mismatch(f"its signature is {families[0].upper()}, and the key is {key.name}")
        return replace(key, schemes=schemes)

    return admit


def of_algorithm(oid: str) -> Callable[[PublicKey], PublicKey]:
    """For a signature's AlgorithmIdentifier. Raises Malformed if hbsm4 does not have it."""
    if oid == ECDSA_WITH_SHA256:
        return of_families(ecdsa.P256.family)
    if family := der.FAMILIES.get(oid):
        return of_families(family, *["hss"] * (family == "lms"))
    if oid not in der.SLH_DSA:
        raise Malformed(f"it is signed with {der.name_of_other(oid)}, which hbsm4 does not have")
    scheme, prehash = der.SLH_DSA[oid]

    def admit(key: PublicKey) -> PublicKey:
        if scheme not in key.schemes:
            raise Mismatch(f"its signature is {scheme.name}, and the key is {key.name}")
        if key.has_oid and key.prehash != prehash:
            kinds = ("pre-hashed", "pure") if prehash else ("pure", "pre-hashed")
            raise Mismatch("its signature is {}, and the key's OID is for {} ones".format(*kinds))
        return replace(key, prehash=prehash)

    return admit
