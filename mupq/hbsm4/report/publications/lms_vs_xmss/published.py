"""The paper's figures, under our names."""

from hbsm4.paths import DATA
from hbsm4.results.row import OPERATIONS
from hbsm4.text import csv_records

ROWS = {line["scheme"]: line for line in csv_records(DATA / "lms-vs-xmss-2020.csv")}
"""Tables 9 to 12."""

HASHES = {
    "sha256": "SHA-256",
    "shake256": "SHAKE256",
    "gimli": "Gimli",
    "keccak800r22": "Keccak-p[800, 22]",
    "keccak800r12": "Keccak-p[800, 12]",
}
XMSS_SUFFIXES = {"robust": "", "simple": "-simple", "simplepre": "-simplepre"}

_RUNNING_HASH_CALLS = {
    # Table 5, as printed: each figure includes those before it.
    "lms-sha256-h10-w4": (1_105_990, 2_216_417, 2_217_208),
    "xmss-sha256-h10-simple": (1_100_800, 2_202_194, 2_202_686),
    "hss-sha256-h5-w4-h5-w4": (34_566, 112_542, 113_493),
    "xmssmt-sha256-h10-d2-simple": (34_400, 104_371, 105_359),
}
HASH_CALLS = {
    scheme: dict(zip(OPERATIONS, (keygen, sign - keygen, verify - sign), strict=True))
    for scheme, (keygen, sign, verify) in _RUNNING_HASH_CALLS.items()
}

TABLE_6_MILLIONS = {
    # Two of its columns are of other runs than Table 10's.
    "lms-sha256-h10-w4": (3774.88, 3791.15, 2.65),
    "xmss-sha256-h10": (23631.70, 23642.03, 13.07),
    "xmss-sha256-h10-simple": (7792.23, 7796.39, 3.57),
    "xmss-sha256-h10-simplepre": (7586.15, 7596.24, 4.20),
}

HASHING_PERCENT = {
    # Table 7.
    "hss-sha256-h5-w4-h5-w4": (92, 92, 94),
    "xmssmt-sha256-h10-d2-simple": (85, 85, 85),
}


def cycles(scheme: str, operation: str) -> int | None:
    return int(ROWS[scheme][f"{operation}_cycles"]) if scheme in ROWS else None


def stack(scheme: str, operation: str) -> int:
    return int(ROWS[scheme][f"{operation}_stack"])


def having(**cells: object) -> list[str]:
    """The schemes whose rows have these cells, in the paper's order."""
    return [scheme for scheme, row in ROWS.items() if cells.items() <= row.items()]
