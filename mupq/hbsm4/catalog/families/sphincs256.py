"""SPHINCS-256: Bernstein and others (2015)."""

from collections.abc import Iterable
from typing import ClassVar

from hbsm4.catalog.family import Family
from hbsm4.catalog.scheme import Binding, Scheme

# common/sphincs256/sphincs256.h derives these sizes.
SPHINCS256 = Scheme(
    name="sphincs256",
    family="sphincs256",
    hash="chacha12",
    n=32,
    public_key_bytes=1056,
    secret_key_bytes=1088,
    signature_bytes=41000,
    seed_bytes=1088,
    binding=Binding(
        folder="sphincs256",
        family="sphincs256",
        signing="sphincs256_signing",
        hash="blake512",
        hash_bytes=200,
    ),
    heights=(5,) * 12,
    widths=(4,) * 12,
    strength=256,
    lifetime=2**50,
)


class Sphincs256(Family):
    titles: ClassVar = {"sphincs256": "SPHINCS-256"}
    rank = 5

    def sets(self) -> Iterable[Scheme]:
        return [SPHINCS256]

    def our_name(self, word: str) -> str | None:
        return SPHINCS256.name if word == "sphincs-256" else None


FAMILY = Sphincs256()
