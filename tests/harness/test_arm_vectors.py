"""A spread of the known-answer vectors on the Arm build, assembly included."""

import pytest

from hbsm4 import catalog
from hbsm4.catalog.families import lms, xmss
from hbsm4.catalog.names import our_name
from hbsm4.measure.verifier import Case, verify
from support.rigs import rig
from support.vectors import as_hss, cases

MOST_OF_A_VERDICT = 3
SPREAD = [
    *(("lms", hash_) for hash_ in lms.STANDARD_HASHES),
    ("hss", "sha256"),
    ("hss", "shake256"),
    *((family, hash_) for hash_ in xmss.STANDARD_HASHES for family in ("xmss", "xmssmt")),
    ("slhdsa", "sha2-128"),
    ("slhdsa", "sha2-256"),
    ("slhdsa", "shake-128"),
    ("ecdsa-p256", "p256"),
]


def usable_cases(family, hash_):
    """By scheme. pqm4's API takes no context, and no key of another length."""
    found = {}
    for case in cases(f"verify-{family}"):
        name = {"P-256/SHA-256": "ecdsa-p256"}.get(case["params"]) or our_name(case["params"])
        wanted = f"-{hash_}-" in f"{name}-" or name.startswith(f"slh-dsa-{hash_}")
        if wanted and not case.get("ctx"):
            scheme, triple = catalog.parse(name), Case(*as_hss(case))
            if len(triple.public_key) == scheme.public_key_bytes:
                found.setdefault(scheme, []).append((triple, case["valid"]))
    return found


@pytest.mark.parametrize(("family", "hash_"), SPREAD)
def test_the_arm_build_gives_the_known_verdicts(family, hash_):
    found = usable_cases(family, hash_)

    def merit(scheme):
        """Both verdicts if there are any; then a height whose library other tests have built."""
        verdicts = {valid for _, valid in found[scheme]}
        return (True in verdicts, len(verdicts), max(scheme.heights, default=0) == 10)

    scheme = max(found, key=merit)
    valid = [case for case, verdict in found[scheme] if verdict][:MOST_OF_A_VERDICT]
    invalid = [case for case, verdict in found[scheme] if not verdict][:MOST_OF_A_VERDICT]
    invalid.append(valid[0]._replace(message=valid[0].message + b"\0"))

    verdicts = [verdict.valid for verdict in verify(rig(), scheme, valid + invalid)]
    assert verdicts == [True] * len(valid) + [False] * len(invalid)
