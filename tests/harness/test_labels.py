"""A row says what was measured, and a request that would change nothing is refused."""

import hashlib
import os
import shutil
import struct
import subprocess
import sys

import pytest

from hbsm4 import paths, results
from hbsm4.cli import main

pytestmark = pytest.mark.once

LMS = "lms-sha256-h5-w4"
QUICK = ["--operations", "verify", "-i1", "-j1"]


def rows_of(folder, *words):
    assert main(["bench", *QUICK, "--out", str(folder), *words]) == 0
    return results.load(folder)


@pytest.mark.parametrize(
    ("words", "core", "kernels"),
    [
        ([], "m4", "armv7em/fused_lms_sha256 armv7em/sha256_blocks"),
        (["-p", "sim-stm32l100c"], "m3", "armv7m/fused_lms_sha256 armv7m/sha256_blocks"),
        (["-o", "size"], "m4", "small/sha256_compact"),
        (["--portable"], "m4", "none"),
    ],
)
def test_a_row_names_its_core_and_kernels(words, core, kernels, tmp_path):
    (row,) = rows_of(tmp_path, LMS, *words)
    assert (row.core, row.kernels, row.mode, row.origin) == (core, kernels, "buffered", "library")


def test_streamed_rows_stand_beside_buffered_ones(tmp_path):
    rows_of(tmp_path, LMS)
    buffered, streamed = rows_of(tmp_path, LMS, "--stream")
    assert (buffered.mode, streamed.mode) == ("buffered", "streamed")
    assert buffered.image_sha256 != streamed.image_sha256
    assert 1 < streamed.cycles_expected / buffered.cycles_expected < 1.2


def test_the_digest_is_that_of_the_file_that_a_board_gets(tmp_path):
    name = "xmss-sha256-h2"
    rows = rows_of(tmp_path, name, "--operations", "keygen,sign,verify")
    assert main(["build", name, "--out", str(tmp_path)]) == 0
    flashed = (tmp_path / f"bin/crypto_sign_{name}_m4_speed.bin").read_bytes()
    assert {row.image_sha256 for row in rows} == {hashlib.sha256(flashed).hexdigest()}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        pytest.param(
            [LMS, "-o", "ram", "--mhz", "24", "--portable"],
            "-o ram would change nothing",
            marks=pytest.mark.needs("arm-none-eabi-gcc"),
        ),
        (["lms-shake256-h5-w4", "-o", "looped"], "-o looped would change nothing"),
        ([LMS, "-o", "looped", "-p", "sim-stm32l100c"], "-o looped would change nothing"),
        (["--set", "armed", "--set", "paper"], "give it a run of its own"),
        (["--set", "armed", "--all"], "give it a run of its own"),
    ],
)
def test_a_request_that_would_be_mislabelled_is_refused(words, cause, tmp_path, capsys):
    assert main(["bench", *QUICK, "--out", str(tmp_path), *words]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "results.csv").exists()


def test_among_others_such_a_scheme_is_skipped(tmp_path, capsys):
    (row,) = rows_of(tmp_path, "lms-shake256-h5-w4", LMS, "-o", "looped")
    assert "looped/fused_lms_sha256" in row.kernels.split()
    assert "lms-shake256-h5-w4 is skipped: -o looped would" in capsys.readouterr().err


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("clone")
    for name in ("common", "ldscripts", "mk", "mupq", f"crypto_sign/{LMS}"):
        shutil.copytree(paths.TREE / name, tmp_path / name)
    shutil.copy(paths.TREE / "Makefile", tmp_path)
    return tmp_path


def bench_in(clone, scheme):
    command = [sys.executable, "-m", "hbsm4", "bench", *QUICK, scheme]
    environment = os.environ | {"PYTHONPATH": str(clone / "mupq")}
    return subprocess.run(command, cwd=clone, env=environment, capture_output=True, text=True)


PLAIN_HASH = """
#include "hbs/hash.h"
typedef struct {{ uint32_t words[8], place, unused; }} state;
{declaration}(state *s)
{{
    for (int i = 0; i < 24; i++) s->words[i % 8] += (s->words[(i + 7) % 8] >> 7) * 0x9E3779B9u + i;
}}
static void init(void *s) {{ *(state *)s = (state){{{{1, 2, 3, 4, 5, 6, 7, 8}}, 0, 0}}; }}
static void absorb(void *any, const uint8_t *in, size_t length)
{{
    for (state *s = any; length-- > 0; s->place = (s->place + 1) % 32) {{
        ((uint8_t *)s->words)[s->place] ^= *in++;
        if (s->place == 31) {name}(s);
    }}
}}
static void finish(void *s, uint8_t *out, size_t length)
{{
    {name}(s);
    for (size_t i = 0; i < length; i++) out[i] = ((uint8_t *)s)[i];
}}
const hbs_hash hbs_mine = {{
    .init = init, .absorb = absorb, .finish = finish, .state_bytes = sizeof(state)}};
"""


@pytest.mark.parametrize(
    ("attribute", "name", "is_counted"),
    [
        ("noinline", "hbs_kernel_mine_permute", True),
        ("always_inline", "hbs_kernel_mine_permute", False),
        ("noinline", "stir", False),
    ],
)
def test_a_new_hash_is_shown_as_plain_c_with_whole_counts_or_none(
    attribute, name, is_counted, tmp_path, capsys
):
    declaration = f"__attribute__(({attribute})) static inline void {name}"
    (mine := tmp_path / "mine").mkdir()
    (mine / "mine.c").write_text(PLAIN_HASH.format(declaration=declaration, name=name))
    sizes = "state_bytes = 40", "block_bytes = 32", "digest_bytes = 32", "security_bits = 0"
    (mine / "hash.toml").write_text("\n".join(sizes))
    words = [*range(1, 9)]
    for i in range(24):
        words[i % 8] = (words[i % 8] + (words[(i + 7) % 8] >> 7) * 0x9E3779B9 + i) % 2**32
    (mine / "answers.rsp").write_text(f"Msg =\nMD = {struct.pack('<8I', *words).hex()}")
    (row,) = rows_of(tmp_path, "lms-mine-h5-w4", "--hash-dir", str(mine))
    assert "plain C" in capsys.readouterr().out
    assert row.kernels == "none"
    assert (bool(row.hash_calls), row.hashing_percent is not None) == (is_counted, is_counted)
    assert row.hash_calls != 0


def test_what_the_build_would_pass_over_is_refused(clone):
    kernel = clone / "common/hash/armv7m/fused_lms_shake256.c"
    for name in ("fused_lms_shake265.c", "lms_shake256.c"):
        kernel = kernel.rename(kernel.with_name(name))
        run = bench_in(clone, "lms-shake256-h5-w4")
        assert (run.returncode, f"no scheme would use the kernel {kernel}" in run.stderr) == (
            2,
            True,
        )
    kernel.rename(kernel.with_name("fused_lms_shake256.c"))

    header = clone / f"crypto_sign/{LMS}/m4/api.h"
    header.write_text(header.read_text().replace("HBS_KERNEL fused", "HBS_KERNEL my"))
    assert "the change would have no effect" in bench_in(clone, LMS).stderr
    header.with_name("mine.c").touch()
    assert "mine.c would not be built" in bench_in(clone, LMS).stderr
