"""RSA's throwaway keys and the prime of ffdhe2048, as C."""

import hashlib
import math
import textwrap
from itertools import count

from asmgen.assembler import WORD_BITS, WORD_MASK, banner

RSA_SIZES = (2048, 3072)
RSA_KEYS = 2
RSA_EXPONENT = 65537
_SMALL_ODD_NUMBERS = math.lcm(*range(3, 1 << 13, 2))
_LINE = 96


def _prime(bits: int, label: str) -> int:
    """The first that Fermat's test passes, from a hash of the label with its top two bits set."""
    start = int.from_bytes(hashlib.shake_256(label.encode()).digest(bits // 8)) | 3 << bits - 2 | 1
    sieved = (p for p in count(start, 2) if math.gcd(p, _SMALL_ODD_NUMBERS) == 1)
    return next(p for p in sieved if p % RSA_EXPONENT != 1 and pow(2, p - 1, p) == 1)


def rsa_secret_key(p: int, q: int) -> bytes:
    """As common/baselines/rsa.c reads it."""
    size = (p.bit_length() + 7) // 8
    parts = p, q, pow(RSA_EXPONENT, -1, p - 1), pow(RSA_EXPONENT, -1, q - 1), pow(q, -1, p)
    return (p * q).to_bytes(2 * size) + b"".join(part.to_bytes(size) for part in parts)


def ffdhe2048() -> int:
    """RFC 7919, appendix A.1. The series for e is summed with 64 bits to spare."""
    e = sum((1 << 1918 + 64) // math.factorial(k) for k in range(320)) >> 64
    return 2**2048 - 2**1984 + (e + 560316) * 2**64 - 1


def _initialiser(numbers: list[str]) -> str:
    return textwrap.fill(
        "{" + ", ".join(numbers) + "}", _LINE, initial_indent=" " * 4, subsequent_indent=" " * 5
    )


class RsaKeys:
    def render(self, generator: str) -> str:
        summary = "RSA keys that everybody knows. They are for measuring, and protect nothing."
        lines = [banner(summary, generator), '#include "baselines/rsa.h"', ""]
        lines.append("/* clang-format off */")
        lines.append("const uint8_t hbs_rsa_throwaway_keys[RSA_KEYS][CRYPTO_SECRETKEYBYTES] = {")
        for bits in RSA_SIZES:
            lines.append(f"#if HBS_MODULUS_BITS == {bits}")
            for number in range(RSA_KEYS):
                key = rsa_secret_key(*(_prime(bits // 2, f"{bits} {number} {x}") for x in "pq"))
                lines.append(_initialiser([f"{byte:#04x}" for byte in key]) + ",")
            lines.append("#endif")
        return "\n".join([*lines, "};", ""])


class FfdhePrime:
    def render(self, generator: str) -> str:
        prime = ffdhe2048()
        words = [f"{prime >> at & WORD_MASK:#010x}" for at in range(0, 2048, WORD_BITS)]
        lines = [banner("The prime of ffdhe2048 (RFC 7919, appendix A.1).", generator)]
        lines += ['#include "baselines/ffdhe.h"', "", "/* clang-format off */"]
        lines += ["const uint32_t hbs_ffdhe_prime[LONG_WORDS] =", _initialiser(words) + ";"]
        return "\n".join([*lines, ""])
