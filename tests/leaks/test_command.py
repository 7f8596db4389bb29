"""`hbsm4 leaks` on toys with planted leaks, and on the library."""

import re

import pytest

from hbsm4.cli import main
from support.toys import API, deep

pytestmark = pytest.mark.once

TOP = """\
#include <assert.h>
#include <string.h>
#include "api.h"
#include "crypto_declassify.h"
#include "randombytes.h"
static volatile uint32_t sink;
static const volatile uint8_t table[256] = {1};
static uint32_t word(const uint8_t *at) { uint32_t w; memcpy(&w, at, 4); return w; }
uint32_t by_hand(const uint8_t *secret);
"""
SIGNER = """\
int crypto_sign_keypair(uint8_t *pk, uint8_t *sk)
{
    randombytes(sk, 40); /* 24 secret bytes, a public seed and an index */
    memset(sk + 40, 0, 4);
    memcpy(pk, sk + 24, 16);
    KEYGEN
    return 0;
}
int crypto_sign(uint8_t *sm, length_t *smlen, const uint8_t *m, length_t mlen, const uint8_t *sk)
{
    SIGN
    memcpy(sm, sk, 4);
    *smlen = 4;
    return 0;
}
"""
KEM_API = """\
#include <stdint.h>
#define CRYPTO_PUBLICKEYBYTES 4
#define CRYPTO_SECRETKEYBYTES 4
#define CRYPTO_CIPHERTEXTBYTES 4
#define CRYPTO_BYTES 4
int crypto_kem_keypair(uint8_t *pk, uint8_t *sk);
int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);
"""
KEM = """\
static uint8_t sent;
int crypto_kem_keypair(uint8_t *pk, uint8_t *sk)
{
    randombytes(sk, 4);
    memcpy(pk, sk, 4);
    return 0;
}
int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk)
{
    randombytes(ss, 4);
    sink = table[pk[0]];
    sink = table[ss[0]]; /* address in encaps */
    sent = ct[0] = ss[0] ^ pk[0];
    return 0;
}
int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    sink = table[ct[0]];
    crypto_declassify(&sent, 1);
    if (ct[0] != sent)
        sink = table[sk[1]]; /* address in decaps */
    ss[0] = ct[0] ^ sk[0];
    return 0;
}
"""
BY_HAND = """\
.syntax unified
.thumb
.global by_hand
.type by_hand, %function
by_hand:
    ldr r1, [r0]
    vmov s3, r1
    vmov r2, s3
    cbz r2, 1f /* branch in sign */
    nop
1:  bx lr
"""


def directory(folder, api, source, **files):
    folder = folder / "toy" / "ref"
    folder.mkdir(parents=True)
    for name, text in {"api.h": api, "toy.c": TOP + source, **files}.items():
        (folder / name).write_text(text)
    return folder


def signer(folder, sign="", keygen="", **files):
    api = API.format(length="size_t").replace("PUBLICKEYBYTES 4", "PUBLICKEYBYTES 16")
    source = SIGNER.replace("KEYGEN", keygen).replace("SIGN", sign)
    return directory(folder, api.replace("SECRETKEYBYTES 4", "SECRETKEYBYTES 44"), source, **files)


def check(folder, capsys, *words):
    return main(["leaks", "toy", "--scheme-dir", str(folder), *words]), *capsys.readouterr()


def planted(folder):
    """The lines whose comments say what is to be found there."""
    return {
        (file.name, number, *found.groups())
        for file in folder.iterdir()
        for number, line in enumerate(file.read_text().splitlines(), 1)
        if (found := re.search(r"/\* ([\w-]+) in (\w+) \*/", line))
    }


def reported(out):
    lines = re.findall(r"^([\w-]+).* \(.*/(.+):(\d+)\): [\d,]+ in (\w+)$", out, re.MULTILINE)
    return {(file, int(line), kind, operation) for kind, file, line, operation in lines}


def test_each_planted_leak_is_named_by_its_line(tmp_path, capsys):
    sign = """
        uint8_t nonce[4];
        if (word(sk) == 0xdeadbeef) { sink = 1; sink = 2; sink = 3; sink = 4; } /* branch in sign */
        for (int i = 0; i < 24; i++)
            sink = table[sk[i]]; /* address in sign */
        randombytes(nonce, 4);
        sink = word(nonce) / (word(m) | 1); /* variable-time in sign */
        by_hand(sk + 4);"""
    folder = signer(tmp_path, sign, **{"by_hand.S": BY_HAND})
    status, out, _ = check(folder, capsys)
    assert (status, reported(out)) == (1, planted(folder))
    assert re.search(r"address in crypto_sign .*: 24 in sign", out)
    assert re.search(r"'cbz r2, .*\n    from crypto_sign \(.*toy.c:\d+\)", out)
    assert out.endswith("4 places depend on a secret.\n")


def test_public_data_may_steer_the_code(tmp_path, capsys):
    sign = """
        uint8_t *index = (uint8_t *)sk + 40, shown = sk[3] & 1;
        if (*index == 3) return -1;
        sink = table[++*index] + table[sk[24]] + table[sk[39]] + table[m[0]] + table[sm[0]];
        crypto_declassify(&shown, sizeof shown);
        sink = table[shown];"""
    status, out, _ = check(signer(tmp_path, sign), capsys)
    assert (status, out.splitlines()[-1]) == (0, "No leak found.")
    assert "3 sign" in out
    assert "bytes 24 to 43." in out


@pytest.mark.parametrize(
    "keygen",
    ["memset(sk, 7, 24);", "if (sk[0] & 1) { sink = 1; sink = 2; } /* branch in keygen */"],
)
def test_constants_in_a_key_are_secret_where_they_may_hide_one(tmp_path, capsys, keygen):
    folder = signer(tmp_path, "sink = table[sk[40]]; /* address in sign */", keygen)
    status, out, _ = check(folder, capsys, "-o", "debug")
    assert (status, reported(out)) == (1, planted(folder))


def test_a_kem_and_its_rejection(tmp_path, capsys):
    folder = directory(tmp_path, KEM_API, KEM)
    status, out, _ = check(folder, capsys)
    assert (status, reported(out)) == (1, planted(folder))


def test_a_scheme_finds_room(tmp_path, capsys):
    folder = signer(tmp_path, deep(150))
    status, out, _ = check(folder, capsys)
    assert status == 0
    assert "sim-nucleo-l4r5zi" in out
    assert "it fits -p sim-nucleo-l4r5zi" in check(folder, capsys, "-p", "sim")[2]


@pytest.mark.parametrize(
    ("sign", "words"),
    [
        ("sink = unknown;", r"toy\.c:\d+:\d+: error: .*unknown"),
        ("*(volatile int *)0x30000000 = 1;", r"no memory, in crypto_sign \(.*toy\.c:20\)"),
        ("assert(mlen == 0);", r"its sign failed: it halted; .*mlen == 0"),
        ("return -1;", "its sign did not return 0"),
    ],
)
def test_a_broken_directory_gets_no_verdict(tmp_path, capsys, sign, words):
    status, out, err = check(signer(tmp_path, sign), capsys)
    assert (status, out) == (1, "")
    assert re.search(words, err), err


def test_a_tall_tree_is_refused(capsys):
    assert main(["leaks", "lms-sha256-h20-w8"]) == 2
    assert "check one of height" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["hss-sha256-h5-w1-h5-w1", "slh-dsa-sha2-128f", "sphincs256"])
def test_the_library_declassifies_what_it_publishes(name, capsys):
    assert main(["leaks", name]) == 0, capsys.readouterr().out
