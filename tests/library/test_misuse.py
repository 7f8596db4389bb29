"""A set or a signer that is filled in by hand gives HBS_BAD_ARGUMENT, or the right result."""

import ctypes as c
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

from hbsm4 import catalog, native
from hbsm4.catalog import named
from hbsm4.catalog.header import symbols
from hbsm4.catalog.names import standard_schemes
from hbsm4.native import library, types
from hbsm4.toolchain import hostcc
from support import sanitizers

pytestmark = pytest.mark.once

PRIVATE = 0xE000_0001
SCHEMES = [catalog.parse(name) for name in catalog.directories()]
HASHES = {symbols(scheme)["hash"] for scheme in SCHEMES}


def others(*kept):
    return sorted(HASHES - {f"hbs_{name}" for name in kept})


def but(own, least, most):
    return [number for number in range(least, most + 1) if number != own]


# The changes of one member that give another sound set. A private type code fixes no hash or shape.
LMS = {"height[0]": but(5, 1, 25), "w[0]": [1, 4, 8], "family": ["hbs_hss"], "fused": ["NULL"]}
VARIANT = {"type": [PRIVATE, 2**32 - 1]}
TAKEN = {
    "lms-sha256-h5-w2": LMS,
    "hss-sha256-h5-w4-h5-w4": {
        **{f"height[{level}]": but(5, 1, 25) for level in (0, 1)},
        **{f"w[{level}]": [1, 2, 8] for level in (0, 1)},
        "fused": ["NULL"],
    },
    "lms-gimli-h5-w4": {
        **{"height[0]": but(5, 1, 25), "w[0]": [1, 2, 8], "family": ["hbs_hss"]},
        **{"hash": others("gimli"), "n": [16, 24], "type": [PRIVATE], "ots_type": [PRIVATE]},
    },
    "xmss-sha256-h10": VARIANT | {"levels": [2]},  # these two share the OID 1
    "xmssmt-sha256-h20-d2": VARIANT | {"levels": [1]},
    "xmss-sha256-h5": VARIANT | {
        **{"hash": others("sha256"), "n": [16, 24], "levels": range(2, 13)},
        "height[0]": but(5, 1, 25), "w[0]": but(4, 1, 8),
    },
    "xmss-sha256-h5-simple": VARIANT | {
        **{"hash": others("sha256"), "levels": range(2, 13)},
        "height[0]": but(5, 1, 25), "w[0]": but(4, 1, 8),
        "signing": ["hbs_xmss_simplepre_signing"],
    },
    "xmssmt-chacha12-h20-d2": VARIANT | {
        **{"hash": others("blake256"), "levels": [1, 3, 4, 5, 6]},
        "height[0]": but(10, 6, 25),
        "verifier-only-suite": ["hbs_xmss_simple_suite"],
    },
    "slh-dsa-sha2-128f": VARIANT,
    "slh-dsa-sha2-192f": VARIANT,
    "slh-dsa-shake-128f": VARIANT,
    "ecdsa-p256": {},
    "sphincs256": {},
}  # fmt: skip


def symbols_header():
    tables = {
        table: {symbols(scheme)[member] for scheme in SCHEMES if member in symbols(scheme)}
        for table, member in (("families", "family"), ("suites", "suite"), ("hashes", "hash"))
    }
    tables["signings"] = {f"hbs_{scheme.binding.signing}" for scheme in SCHEMES}
    tables["kernels"] = {"hbs_fused_lms_sha256", "hbs_fused_lms_sha256_192", "no_chain"}
    lines = [*named.parts(SCHEMES), "static const hbs_fused no_chain;"]
    lines.append("extern const hbs_fused hbs_fused_lms_sha256, hbs_fused_lms_sha256_192;")
    for table, names in tables.items():
        rows = "".join(f', {{"{name}", &{name}}}' for name in sorted(names))
        lines.append(f'static const symbol {table}[] = {{{{"NULL", NULL}}{rows}}};')
    signers = (f"{{HBS_SIGNER({named.c_name(catalog.parse(name))})}}," for name in TAKEN)
    return "\n".join([*lines, "static const hbs_signer signers[] = {", *signers, "};\n"])


@pytest.fixture(scope="module")
def misused(tmp_path_factory):
    folder = tmp_path_factory.mktemp("misused")
    (folder / "symbols.h").write_text(symbols_header())
    sources = [Path(__file__).with_name("misused.c"), *sanitizers.hash_objects()]
    sources += sanitizers.sources_in("core", *{scheme.binding.folder for scheme in SCHEMES})
    command = [*hostcc.compiler(), *sanitizers.FLAGS, f"-I{folder}", *sources]
    subprocess.run([*command, "-o", folder / "misused"], check=True)

    def run(*arguments):
        result = subprocess.run([folder / "misused", *arguments], capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return run


@pytest.mark.parametrize("name", TAKEN)
def test_every_value_of_every_member(name, misused):
    found = defaultdict(list)
    for member, value in map(str.split, misused(str(list(TAKEN).index(name))).splitlines()):
        found[member].append(int(value) if value.isdigit() else value)
    assert found == {member: list(values) for member, values in TAKEN[name].items()}


def test_half_a_store_a_broken_hash_an_unbegun_verifier_and_a_family_without_admits(misused):
    assert misused() == ""


def test_every_set_of_the_catalog_may_be_filled_in_by_hand():
    toys = [catalog.parse("hss-sha256" + "-h25-w8" * 8), catalog.parse("xmssmt-sha512-h24-d12")]
    for scheme in [*standard_schemes(), *SCHEMES, *toys]:
        signer = native.Signer(scheme).struct
        signer.set = c.pointer(types.Set.from_buffer_copy(library.c_set(scheme)))
        sizes = library.load().hbs_sizes_of(c.byref(signer))
        assert sizes.signature == scheme.signature_bytes, scheme.name
