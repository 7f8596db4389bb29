"""What an export is asked to hold."""

from dataclasses import dataclass
from typing import NamedTuple

from hbsm4.catalog import Scheme

MAX_KEYS = 32
"""The mask of revoked keys is a uint32_t."""


class Key(NamedTuple):
    scheme: Scheme
    raw: bytes


def can_be_hardened(scheme: Scheme) -> bool:
    """Its verifier compares its roots with hbs_is_root."""
    return scheme.binding.folder in ("lms", "xmss", "slhdsa")


@dataclass(frozen=True)
class Request:
    schemes: tuple[Scheme, ...]
    verify_only: bool = False
    opt: str = "speed"
    keys: tuple[Key, ...] = ()
    """Public keys to embed, each of one of the schemes."""
    prefix: str = ""
    core: str = ""
    """The one that it is made for, or none for any."""
    fpu: bool = False
    """It may use the FPU's registers."""
    hardened: bool = False
    """It has hbs_verify_hardened. Each key must be of a set that `can_be_hardened`."""
    bare: bool = False
    """Its sets are LMS, and their keys and signatures lack HSS's count of levels."""

    @property
    def counts_bits(self) -> bool:
        """Whether its hardened verifier can ask SHA-256 how much it has taken in."""
        return self.hardened and all(key.scheme.binding.hash == "sha256" for key in self.keys)

    @property
    def limits(self) -> dict[str, int]:
        """The values for hbs/limits.h that admit every set."""
        each = [scheme.limits for scheme in self.schemes]
        maxima = {name: max(limits[name] for limits in each) for name in each[0] if "_MAX_" in name}
        if self.opt == "size":
            return (each[0] if len(each) == 1 else maxima) | {"HBS_MAX_PREPARED_BYTES": 0}
        return maxima
