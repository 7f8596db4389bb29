"""The setting and the schemes of wolfSSL's table for the STM32F439: docs/results-wolfssl.md."""

import re

from hbsm4.catalog.baselines import BASELINES

BOARD, MHZ = "nucleo-f439zi", 168

SCHEMES = (
    *(*BASELINES, "ecdsa-p256"),
    *("lms-sha256-h10-w2", "lms-sha256-h10-w4", "lms-sha256-h10-w8", "xmss-sha256-h10"),
    *("slh-dsa-sha2-128s", "slh-dsa-sha2-128f", "slh-dsa-sha2-128-24"),
)
"""Its classical ones, and what could replace its signatures."""

_POST_QUANTUM = re.compile(r"(?:(ml)[-_]?(kem|dsa)|(hqc))[-_]?(\d+)")


def post_quantum_name(name: str) -> str | None:
    """Such as ml-kem-768, however a directory spells it. None if it is no ML-KEM, ML-DSA or HQC."""
    parts = _POST_QUANTUM.fullmatch(name.lower())
    return "-".join(filter(None, parts.groups())) if parts else None
