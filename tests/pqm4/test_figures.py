"""A hand-written scheme gets the right figure under the right label, or a reason and no row."""

import re

import pytest

from hbsm4 import catalog, results
from hbsm4.cli import main
from hbsm4.measure import programs
from support.toys import API, bench, keygen_row, out_of, spin, toy

pytestmark = pytest.mark.once

DEEP = """
__attribute__((noinline)) static void deep(void)
{{
    char frame[{}];
    __asm__ volatile("" : : "r"(frame) : "memory");
}}
"""
COMPILERS = [pytest.param("gcc", marks=pytest.mark.needs("arm-none-eabi-gcc")), "clang"]
PLATFORMS = [
    pytest.param([], id="sim"),
    pytest.param(["--flasher", "virtual"], id="board"),
    pytest.param(["-p", "mps2-an386"], id="qemu", marks=pytest.mark.needs("qemu-system-arm")),
]


@pytest.fixture(params=COMPILERS)
def compiler(request, monkeypatch):
    monkeypatch.setenv("HBSM4_COMPILER", request.param)
    return request.param


def failure(folder, capsys, *words, code=1):
    """Its one line, which only a backtrace may follow."""
    assert bench(folder, *words) == code
    out, err = capsys.readouterr()
    line, *frames = err.splitlines()
    assert out == ""
    assert all(re.match(r" +(0x\w{8}|inlined)  ", frame) for frame in frames), err
    assert not (out_of(folder) / "results.csv").exists()
    return line


@pytest.mark.parametrize("platform", PLATFORMS)
def test_the_stack_is_the_peak_of_any_round_even_if_it_is_never_written(platform, tmp_path, capsys):
    folder = toy(tmp_path, "static int calls; if (++calls == 3) deep();", DEEP.format(20_000))
    assert 20_000 < keygen_row(folder, "-i4", *platform).stack_bytes < 20_100
    capsys.readouterr()
    assert main(["convert", "csv", "--results", str(out_of(folder))]) == 0
    assert int(re.search(r"^toy,ref,(\d+)", capsys.readouterr().out, re.M)[1]) < 200  # painted


@pytest.mark.parametrize(
    "disguise",
    [
        "#define crypto_sign_keypair(pk, sk) (deep(), crypto_sign_keypair(pk, sk))",
        "static inline int wrapped(uint8_t *pk, uint8_t *sk) { char frame[9000];"
        ' __asm__ volatile("" : : "r"(frame) : "memory"); return crypto_sign_keypair(pk, sk); }\n'
        "#define crypto_sign_keypair wrapped",
    ],
    ids=["macro", "inline"],
)
def test_the_api_may_be_macros_and_inline_functions(disguise, tmp_path):
    folder = toy(tmp_path, top="#undef crypto_sign_keypair")
    (folder / "api.h").write_text(API.format(length="size_t") + DEEP.format(9000) + disguise)
    assert 9000 <= keygen_row(folder).stack_bytes < 9100


def test_hashes_that_nothing_times_have_no_share(tmp_path):
    folder, out = toy(tmp_path, spin(1000)), tmp_path / "out"
    assert main(["bench", "--scheme-dir", str(folder), "-i1", "--out", str(out)]) == 0
    assert {(row.hashing_percent, row.hash_calls) for row in results.load(out)} == {(None, None)}


def test_nostack_keeps_the_figure_of_the_same_image_alone(tmp_path):
    folder = toy(tmp_path, "deep();", DEEP.format(5000))
    first = keygen_row(folder)
    assert keygen_row(folder, "--nostack").stack_bytes == first.stack_bytes > 5000
    toy(tmp_path, "deep();", DEEP.format(6000))
    second = keygen_row(folder, "--nostack")
    assert (second.stack_bytes, second.image_sha256 == first.image_sha256) == (None, False)


def test_code_in_ram_is_not_timed_as_if_fetches_were_free(tmp_path, capsys):
    wide = r'__asm__ volatile(".rept 1000\nadd.w r0, r0, r1\n.endr" ::: "r0");'
    top = f'__attribute__((noinline, section(".ramfunc"))) void quick(void) {{ {wide} }}'
    folder = toy(tmp_path, "quick();", top)
    assert "quick runs from RAM" in failure(folder, capsys, code=2)
    assert keygen_row(folder, "--mhz", "24").cycles_mean > 2000


MASKED = '__asm__ volatile("cpsid i"); {} __asm__ volatile("cpsie i");'


def test_work_with_interrupts_masked_is_counted_in_full(tmp_path):
    folder = toy(tmp_path, MASKED.format(spin(5_000_000)))
    assert 15_000_000 < keygen_row(folder, "-i3").cycles_min < 15_001_000


@pytest.mark.parametrize(
    ("keygen", "platform"),
    [
        (MASKED.format(spin(20_000_000)), []),
        (MASKED.format(spin(20_000_000)), ["--flasher", "virtual"]),
        ("*(volatile uint32_t *)0xE000E010 = 0;" + spin(10_000), []),
        (spin(10_000) + "*(volatile uint32_t *)0xE000E018 = 0;", []),
    ],
    ids=["masked", "masked on a board", "stopped", "cleared"],
)
def test_cycles_that_the_counter_loses_fail_the_run(keygen, platform, tmp_path, capsys):
    assert "leave SysTick alone" in failure(toy(tmp_path, keygen), capsys, *platform)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("for (volatile int i = 0;; i++) {}", ["--timeout", "1"]),
        ("for (volatile int i = 0;; i++) {}", []),
        ('for (;;) hal_send_str("busy");', ["--timeout", "1"]),
        ('__asm__ volatile("1: b 1b");', []),
    ],
    ids=["loop", "default limit", "printing", "branch to itself"],
)
def test_a_hang_ends_with_the_name_of_its_function(body, words, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(programs, "DEFAULT_TIMEOUT_SECONDS", 1 if not words else 10**6)
    monkeypatch.setattr(programs, "_LIMIT_CYCLES_OF_UNKNOWN_WORK", 10**14 if words else 10**9)
    top = f'#include "hal.h"\n__attribute__((noinline)) void stuck(void) {{ {body} }}'
    folder = toy(tmp_path, "stuck();", top)
    assert re.search(
        r"\bstuck\b" if "hal_" not in body else "still", failure(folder, capsys, *words)
    )
    assert main(["test", "--scheme-dir", str(folder), *words]) == 1


@pytest.mark.parametrize(
    ("keygen", "cause"),
    [
        ("return -1;", "crypto_sign_keypair failed"),
        (
            "assert(pk == sk);",
            "assertion failed in crypto_sign_keypair: it is not so that pk == sk",
        ),
        ("abort();", "called exit or abort"),
        ('hal_send_str("sign cycles:\\n5");', "may not print lines"),
    ],
)
def test_a_failure_reads_as_one(keygen, cause, compiler, tmp_path, capsys):
    top = '#include <assert.h>\n#include <stdlib.h>\n#include "hal.h"'
    assert cause in failure(toy(tmp_path, keygen, top), capsys)


def test_nists_lengths_run(compiler, tmp_path):
    folder = toy(tmp_path, length="unsigned long long")
    assert keygen_row(folder, "-i2").runs == 2
    assert [main([name, "--scheme-dir", str(folder)]) for name in ("test", "testvectors")] == [0, 0]


GENERATOR = "int randombytes(unsigned char *out, unsigned n) { while (n--) *out++ = 4; return 0; }"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"randombytes__c": GENERATOR}, "its randombytes.c defines randombytes.*; remove"),
        ({"random__c": GENERATOR}, "its random.c defines randombytes"),
        ({"rng__c": "#include <openssl/evp.h>\n" + GENERATOR}, "its rng.c defines randombytes"),
        ({"kat__c": "int main(void) { return 0; }"}, "its kat.c defines main"),
        (
            {"randombytes__h": "int randombytes(uint8_t *, size_t);", "randombytes__c": GENERATOR},
            "its randombytes.c defines randombytes",
        ),
    ],
)
def test_what_the_framework_provides_is_not_taken_twice(files, cause, compiler, tmp_path, capsys):
    assert re.search(cause, failure(toy(tmp_path, **files), capsys, code=2))


def test_nists_randombytes_gets_its_length(compiler, tmp_path):
    header = "int randombytes(unsigned char *x, unsigned long long xlen);"
    keygen = "uint8_t b[40] = {0}; randombytes(b, 20); if (!(b[18] | b[19]) || b[20]) return 1;"
    assert bench(toy(tmp_path, keygen, randombytes__h=header), "--nostack") == 0


def test_an_api_h_without_prototypes_is_told_to_have_them(compiler, tmp_path, capsys):
    folder = toy(tmp_path)
    (folder / "api.h").write_text(API.format(length="size_t").partition("int crypto_")[0])
    assert "does not declare crypto_sign" in failure(folder, capsys, code=2)


LIBC_CHECKS = r"""
char text[8];
const char *volatile abc = "abc";
assert(strlen(abc) == 3 && strcmp(abc, "abd") < 0 && strcmp(abc, "ab") > 0 && abs(-*abc) == 'a');
assert(strncmp(abc, "abd", 2) == 0 && memchr(abc, 'c', 3) == abc + 2 && !memchr(abc, 'c', 2));
assert(strcmp(strcat(strcpy(text, abc), abc), "abcabc") == 0);
assert(memcmp(strncpy(text, abc, 5), "abc\0\0c", 6) == 0);
unsigned char *volatile held[8] = {0};
size_t size[8] = {0};
for (uint32_t turn = 0, x = 1; turn < 600; turn++, x = x * 69069 + 1) {  /* 600 KB in all */
    const unsigned at = x >> 29, bytes = 1 + (x >> 8) % 2000;
    for (size_t i = 0; i < size[at]; i++) assert(held[at][i] == at);
    if (turn % 2) {
        free(held[at]);
        held[at] = calloc(bytes, 1);
        for (size_t i = 0; i < bytes; i++) assert(held[at][i] == 0);
    } else {
        held[at] = realloc(held[at], bytes);
        for (size_t i = 0; i < bytes && i < size[at]; i++) assert(held[at][i] == at);
    }
    assert((uintptr_t)held[at] % 8 == 0);
    memset(held[at], at, size[at] = bytes);
}
for (int at = 0; at < 8; at++) free(held[at]);
held[0] = malloc(20000);
assert(held[0]);
free(held[0]);
"""


def test_the_fallbacks_c_library_does_what_newlib_does(compiler, tmp_path):
    top = "".join(f"#include <{name}.h>\n" for name in ("assert", "inttypes", "stdio", "stdlib"))
    top += 'void debug(void) { printf("%d", 1); }'
    folder = toy(tmp_path, LIBC_CHECKS, top)
    assert keygen_row(folder).cycles_mean > 600_000


@pytest.mark.parametrize(
    "parts",
    [
        {"top": "#include <math.h>"},
        {"top": "#include <stdio.h>", "keygen": 'printf("%d", *pk);'},
        {"top": "#include <stdlib.h>", "keygen": "*pk = rand();"},
        {"old__s": ".syntax divided\nnop\n"},
    ],
)
def test_the_fallback_names_the_package_for_what_it_lacks(parts, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("HBSM4_COMPILER", "clang")
    assert "libnewlib-arm-none-eabi" in failure(toy(tmp_path, **parts), capsys, code=2)


def test_a_directory_with_one_of_our_names_is_not_ours(tmp_path, capsys):
    name = "xmss-sha256-h2"
    folder = toy(tmp_path, name=f"{name}/m4")
    with (folder / "api.h").open("a") as header:  # as if it had begun as a copy of ours
        header.write(f"#define HBS_FOLDER {catalog.parse(name).binding.folder}\n")
    assert bench(folder, name, "--operations", "verify") == 0
    rows = {row.origin: row for row in results.load(out_of(folder))}
    assert (rows["directory"].signature_bytes, rows["directory"].kernels) == (4, "none")
    assert "armv7em/fused_xmss_sha256" in rows["library"].kernels.split()
    assert main(["test", "--scheme-dir", str(folder)]) == 0
    assert f"{name} - m4 (hand-written) SUCCESSFUL" in capsys.readouterr().out
