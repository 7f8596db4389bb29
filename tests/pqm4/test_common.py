"""--common: hand-written schemes on the user's own copies of the shared hashes."""

import subprocess
from pathlib import Path

import pytest

from hbsm4 import paths, results
from hbsm4.cli import main
from hbsm4.toolchain import elf, find_compiler
from support.toys import bench, keygen_row, out_of, toy

pytestmark = pytest.mark.once

LAMPORT = Path(__file__).with_name("schemes") / "crypto_sign/lamport/clean"
SHAKE = {"top": '#include "fips202.h"', "keygen": "uint8_t d[8]; shake128(d, 8, pk, 4);"}

# FIPS 202, with the state's bytes in an order that none of our flavours has.
KECCAK = """
#include "keccakf1600.h"
#define BYTE(i) ((unsigned char *)s)[(24 - (i) / 8) * 8 + (i) % 8]
#define A(x, y) s[24 - (x) % 5 - 5 * (y)]
static uint64_t rol(uint64_t v, unsigned n) { return v << n % 64 | v >> -n % 64; }
void KeccakF1600_StateXORBytes(uint64_t *s, const unsigned char *d, unsigned at, unsigned n)
{ for (; n--; at++) BYTE(at) ^= *d++; }
void KeccakF1600_StateExtractBytes(uint64_t *s, unsigned char *d, unsigned at, unsigned n)
{ for (; n--; at++) *d++ = BYTE(at); }
void KeccakF1600_StatePermute(uint64_t *s)
{
    for (unsigned round = 0, lfsr = 1; round < ROUNDS; round++) {
        uint64_t c[5], moved;
        for (int x = 0; x < 5; x++) c[x] = A(x, 0) ^ A(x, 1) ^ A(x, 2) ^ A(x, 3) ^ A(x, 4);
        for (int i = 0; i < 25; i++) A(i, i / 5) ^= c[(i + 4) % 5] ^ rol(c[(i + 1) % 5], 1);
        moved = A(1, 0);
        for (unsigned t = 0, x = 1, y = 0; t < 24; t++) {
            unsigned next = (2 * x + 3 * y) % 5;
            x = y, y = next;
            uint64_t was = A(x, y);
            A(x, y) = rol(moved, (t + 1) * (t + 2) / 2), moved = was;
        }
        for (int y = 0; y < 5; y++) {
            for (int x = 0; x < 5; x++) c[x] = A(x, y);
            for (int x = 0; x < 5; x++) A(x, y) = c[x] ^ (~c[(x + 1) % 5] & c[(x + 2) % 5]);
        }
        for (int j = 0; j < 7; j++, lfsr = (lfsr << 1 ^ (lfsr >> 7) * 0x171) & 255)
            A(0, 0) ^= (uint64_t)(lfsr & 1) << ((1 << j) - 1);
    }
}
"""
TURNS = 100_000
SPINNING = f"""
.syntax unified
.thumb
.global KeccakF1600_StatePermute, KeccakF1600_StateXORBytes, KeccakF1600_StateExtractBytes
.thumb_func
KeccakF1600_StatePermute:
    ldr r0, ={TURNS}
.balign 4
1:  subs r0, #1
    bne 1b
.thumb_func
KeccakF1600_StateXORBytes:
.thumb_func
KeccakF1600_StateExtractBytes:
    bx lr
"""
BROKEN = "#error this is for another HAL\n"


def folder_of(path, **files):
    """Two underscores stand for a dot."""
    path.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (path / name.replace("__", ".")).write_text(text)
    return path


def keccak(rounds):
    return f"#define ROUNDS {rounds}\n{KECCAK}"


@pytest.fixture
def checkout(tmp_path):
    """Laid out as pqm4 is, in a folder whose name make could not take."""
    top = tmp_path / "my pqm4"
    folder_of(
        top / "common",
        keccakf1600__S=SPINNING,
        cipher__c='#include "cipher.h"\nint cipher(void) { return core(); }',
        cipher__h="int cipher(void), core(void);",
        cipher__S=".syntax unified\n.global core\n.thumb_func\ncore: movs r0, #7\nbx lr\n",
        randombytes__c=BROKEN,
        keccaktest__c=BROKEN + "int main(void) {}",
        **{"hal-opencm3__c": BROKEN},
    )
    mupq = folder_of(
        top / "mupq/common",
        keccakf1600__c=keccak(24),
        cipher__c='#include "cipher.h"\nint cipher(void) { return 7; }',
        cipher__h="int cipher(void);",
        randombytes__h=BROKEN,
        fips202__h="void shake128(void *, unsigned, const void *, unsigned);",
        fips202__c="""#include "hal.h"
            #include "keccakf1600.h"
            extern unsigned long long hash_cycles;
            void shake128(void *out, unsigned n, const void *in, unsigned m) {
                uint64_t state[25] = {0}, before = hal_get_time();
                KeccakF1600_StatePermute(state);
            #ifdef PROFILE_HASHING
                hash_cycles += hal_get_time() - before;
            #endif
            }""",
    )
    (mupq / "nistseedexpander.c").symlink_to("../pqclean/common/nistseedexpander.c")
    return top


@pytest.fixture
def scheme(tmp_path):
    return toy(tmp_path, **SHAKE)


def test_a_checkouts_rows_stand_beside_ours_and_say_what_they_linked(checkout, tmp_path, capsys):
    uses_it = (
        '#if __has_include("cipher.h")\n#include "cipher.h"\n#else\n#define cipher() 7\n#endif\n'
    )
    scheme = toy(tmp_path, SHAKE["keygen"] + "if (cipher() != 7) return 1;", uses_it + SHAKE["top"])
    out = str(out_of(scheme))
    assert bench(scheme) == 0
    words = ["bench", "--scheme-dir", str(scheme), "-i1", "--nosize", "--out", out]
    assert main([*words, "--common", str(checkout)]) == 0
    ours, theirs = (row for row in results.load(out) if row.operation == "keygen")
    assert (ours.common, theirs.common) == ("", f"{checkout}/common; {checkout}/mupq/common")
    assert theirs.kernels == "common/cipher.S common/cipher.c common/fips202.c common/keccakf1600.S"
    assert ours.cycles_mean < 3 * TURNS < theirs.cycles_mean < 3.1 * TURNS
    assert theirs.hashing_percent > 98
    assert f"with the hashes of {theirs.common};" in capsys.readouterr().out

    assert main(["convert", "csv", "--results", out]) == 0
    table = capsys.readouterr().out
    assert ",ref," in table
    assert ",ref@common," in table


@pytest.mark.parametrize(
    ("given", "linked"),
    [
        (["common"], "keccakf1600.S"),
        (["mupq/common", "common"], "keccakf1600.S"),
        (["mupq/common"], "keccakf1600.c"),
    ],
)
def test_each_of_its_folders_may_be_named(given, linked, checkout, scheme):
    row = keygen_row(scheme, "--nostack", *(f"--common={checkout / name}" for name in given))
    assert row.kernels == f"common/fips202.c common/{linked}"


def test_our_sha3_runs_on_a_keccak_alone_and_the_host_checks_it(tmp_path, capsys):
    words = ["testvectors", "--scheme-dir", str(LAMPORT), "--common", str(tmp_path)]
    folder_of(tmp_path, keccakf1600__c=keccak(24))
    assert main(words) == 0
    folder_of(tmp_path, keccakf1600__c=keccak(23))
    assert main(words) == 1
    assert "is not that of lamport/clean on the host" in capsys.readouterr().out


def test_a_given_sha2_finds_the_compression_that_it_lacks(tmp_path):
    """FIPS 180-4's example: SHA-512 of "abc" begins ddaf35a1."""
    sha2 = """#include "crypto_hashblocks_sha512.h"
        #include "sha2.h"
        #include <string.h>
        extern const uint64_t hbs_sha512_initial[8];
        void sha512(uint8_t *out, const uint8_t *in, size_t n) {
            uint8_t block[130] = {[127] = 8 * n};
            for (int i = 0; i < 64; i++) out[i] = hbs_sha512_initial[i / 8] >> (56 - i % 8 * 8);
            memcpy(block, in, n), block[n] = 0x80;
            out[4] = crypto_hashblocks_sha512(out, block, sizeof block);
        }"""
    check = (
        'uint8_t d[64]; sha512(d, (void *)"abc", 3); if (memcmp(d, "\\xdd\\xaf\\x35\\xa1\\2", 5))'
    )
    scheme = toy(tmp_path, f"{check} return 1;", '#include "sha2.h"')
    given = folder_of(tmp_path / "given", sha2__c=sha2)
    assert "common/sha2.c" in keygen_row(scheme, "--nostack", "--common", str(given)).kernels


def test_a_profile_shows_the_given_code(checkout, scheme, capsys):
    words = ["profile", "toy", "keygen", "--scheme-dir", str(scheme), "--common", str(checkout)]
    assert main(words) == 0
    out = capsys.readouterr().out
    assert out.splitlines()[4].startswith("KeccakF1600_StatePermute")
    assert "crypto_sign_keypair" in out


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        (None, "is not a folder"),
        ({"randombytes__c": "", "test__c": "int main(void) {}"}, "has no .c or .S file"),
        ({"fips202__h": "", "keccakf1600__S": SPINNING}, "has no fips202.c to go with it"),
        ({"a b__c": ""}, "remove its spaces"),
        ({"a;b__c": ""}, "make cannot take the name"),
        ({"sha2__c": "int unused;"}, "would change nothing, as it links hbsm4's fips202.c"),
    ],
)
def test_a_bad_folder_gets_one_line(files, complaint, scheme, tmp_path, capsys):
    given = tmp_path / "given" if files is None else folder_of(tmp_path / "given", **files)
    assert bench(scheme, "--common", str(given)) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert complaint in line
    assert "hbsm4-common" not in line


def test_a_function_that_two_files_define_is_refused(checkout, scheme, tmp_path, capsys):
    given = folder_of(tmp_path / "given", faster__S=SPINNING)
    assert bench(scheme, "--common", str(given), "--common", str(checkout)) == 2
    assert "faster.S and keccakf1600.S both define" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["bench", "test", "build", "profile"])
def test_the_library_is_refused(command, checkout, capsys):
    words = [command, "lms-sha256-h5-w4", *["verify"] * (command == "profile")]
    assert main([*words, "--common", str(checkout)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "--common is for hand-written directories" in line


def test_the_library_is_skipped_beside_a_directory(checkout, scheme, capsys):
    assert bench(scheme, "lms-sha256-h5-w4", "--nostack", "--common", str(checkout)) == 0
    assert "lms-sha256-h5-w4 is skipped: --common is for" in capsys.readouterr().err
    assert {row.scheme for row in results.load(out_of(scheme))} == {"toy"}


def test_make_takes_a_checkout(checkout, tmp_path):
    toy(tmp_path / "crypto_sign", **SHAKE)
    (tmp_path / "pqm4").symlink_to(checkout)
    (tmp_path / "tree").symlink_to(paths.TREE)
    goal = "elf/crypto_sign_toy_ref_speed.elf"
    words = ["make", "-f", "tree/Makefile", *find_compiler().make_variables, goal]
    subprocess.run([*words, "COMMON_DIR=pqm4"], cwd=tmp_path, check=True, capture_output=True)
    linked = elf.defined_in(tmp_path / goal)
    assert "KeccakF1600_StatePermute" in linked
    assert not {"hbs_kernel_keccak1600_permute", "hbs_sponge_absorb"} & linked
    refused = subprocess.run([*words, "COMMON_DIR=none"], cwd=tmp_path, capture_output=True)
    assert b"none is not a folder; correct COMMON_DIR" in refused.stderr
