"""The C library under AddressSanitizer and UndefinedBehaviorSanitizer."""

import subprocess
from pathlib import Path

import pytest

from hbsm4 import catalog
from hbsm4.toolchain import hostcc
from support.sanitizers import FLAGS, hash_objects, sources_in

pytestmark = pytest.mark.once

TOY_SETS = {"xmssmt-chacha12-h14-d2": catalog.families.xmss.on_chacha12(14)}


@pytest.mark.parametrize(
    ("name", "stride", "flavour"),
    [
        ("lms-sha256_192-h5-w2", 1, "host"),
        ("hss-sha256_192-h5-w2-h5-w2", 7, "host"),
        ("lms-sha256-h5-w2", 7, "small"),
        ("hss-sha256_192-h5-w1-h5-w4", 97, "small"),
        ("xmssmt-sha256-h4-d2", 97, "host"),
        ("xmssmt-sha256_192-h4-d2", 97, "small"),
        ("xmss-sha512-h2", 997, "small"),
        ("xmss-keccak800r12-h2-simple", 97, "host"),
        ("lms-gimli-h5-w1", 997, "host"),
        ("slh-dsa-sha2-128f", 997, "host"),
        ("slh-dsa-sha2-192f", 9973, "host"),
        ("slh-dsa-ascon-n16-h4-d2-a3-k5-w3", 97, "host"),
        ("ecdsa-p256", 1, "host"),
        ("sphincs256", 9973, "host"),
        ("xmssmt-chacha12-h14-d2", 997, "host"),
    ],
)
def test_cut_input_failed_reads_and_reloaded_keys(name, stride, flavour, tmp_path):
    scheme = TOY_SETS.get(name) or catalog.parse(name)
    header = catalog.write_directory(scheme, tmp_path) / "api.h"
    sources = [
        Path(__file__).with_name("sanitized.c"),
        *sources_in("core", scheme.binding.folder, flavour=flavour),
    ]
    lanes = ["-UHBS_LANES"] * (flavour != "host")
    command = [*hostcc.compiler(), *FLAGS, *lanes, "-include", header, *sources, *hash_objects()]
    subprocess.run([*command, "-o", tmp_path / "sanitized"], check=True)
    result = subprocess.run([tmp_path / "sanitized", str(stride)], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
