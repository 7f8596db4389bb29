"""The wheel works from an environment of its own, away from the checkout."""

import os
import re
import subprocess
import sys
import sysconfig
import tomllib
import zipfile

import pytest

from hbsm4.paths import TREE

pytestmark = pytest.mark.once

SCHEME = "lms-sha256-h5-w4"


def test_every_dependency_is_pinned_for_the_launchers():
    project = tomllib.loads((TREE / "pyproject.toml").read_text())["project"]
    pinned = re.findall(r"(?m)^([\w.-]+)==", (TREE / "requirements/run.txt").read_text())
    needed = {re.match(r"[\w.-]+", line)[0].lower() for line in project["dependencies"]}
    assert needed <= {name.lower() for name in pinned}


def assert_carries_the_c_tree(wheel):
    carried = set(zipfile.ZipFile(wheel).namelist())
    folders = ("common", "crypto_sign", "ldscripts", "mk", "mupq/crypto_sign")
    sources = [path for name in folders for path in (TREE / name).rglob("*.*")]
    needed = {f"hbsm4/tree/{path.relative_to(TREE)}" for path in sources}
    needed.add("hbsm4/tree/crypto_kem/ecdh-p256/m4/api.h")
    assert needed | {"hbsm4/tree/Makefile", "hbsm4/cli/bench.py"} <= carried
    assert {name.split("/")[0].split("-")[0] for name in carried} == {"hbsm4"}


def test_an_installed_copy_measures_signs_verifies_and_exports(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*command):
        result = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    # With no flag, the wheel is built from the source distribution, so this tests both.
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", TREE)
    (wheel,) = tmp_path.glob("dist/*.whl")
    assert_carries_the_c_tree(wheel)
    run(sys.executable, "-m", "venv", "--without-pip", "env")
    pip = [sys.executable, "-m", "pip", "--python", "env/bin/python", "install"]
    run(*pip, "--no-deps", "--no-index", "--no-compile", wheel)
    # Borrow the dependencies. A folder added this way does not bring its link to the checkout.
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert run("env/bin/python", "-c", "import hbsm4; print(hbsm4.__file__)").startswith(
        str(packages)
    )

    def files():
        return {path for path in packages.rglob("*") if "__pycache__" not in path.parts}

    before = files()
    (tmp_path / "firmware.bin").write_bytes(b"firmware")
    path, environment["PATH"], environment["HOST_CC"] = environment["PATH"], "", "none"
    run("env/bin/hbsm4", "keygen", SCHEME, "key")
    run("env/bin/hbsm4", "sign", "key.prv", "firmware.bin")
    run("env/bin/hbsm4", "verify", "key.pub", "firmware.bin")
    environment["PATH"], environment["HOST_CC"] = path, os.environ.get("HOST_CC", "")
    assert run("env/bin/hbsm4", "pkcs11").endswith(".so\n")
    run("env/bin/hbsm4", "export", SCHEME, "--key", "key.pub", "--out", "hbs")
    run("env/bin/hbsm4", "bench", SCHEME, "--operations", "verify", "-i", "2", "-o", "size")
    run("env/bin/hbsm4", "new", "--hash", "mine")
    study = 'hash_dirs = "mine"\nschemes = "lms-mine-h5-w1"\nopt = "size"\nmessages = 2\n'
    (tmp_path / "mine.toml").write_text(f'{study}tables.time.figures = "verify"')
    assert "lms-mine-h5-w1 (research)" in run("env/bin/hbsm4", "study", "mine.toml")
    assert "hbs_verify_embedded" in (tmp_path / "hbs/include/hbs.h").read_text()
    assert SCHEME in (tmp_path / "benchmarks/results.csv").read_text()
    assert files() == before
