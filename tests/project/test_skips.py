"""The rules of tests/conftest.py, tried on a small suite."""

import shutil
import subprocess
import sys

import pytest

from hbsm4.paths import TREE

SUITE = """
import pytest

pytestmark = pytest.mark.once

@pytest.mark.needs("sh")
@pytest.mark.parametrize("number", range(8))
def test_runs(number):
    pass

def test_with_vectors():
    pytest.skip("../shared/vectors is missing")

{mark}
@pytest.mark.needs("sh", "no-such-tool")
@pytest.mark.parametrize("number", range({skipped}))
def test_with_a_tool(number):
    assert False
"""


def run_suite(folder, flags, skipped, mark=""):
    for name in ("pyproject.toml", "tests/conftest.py"):
        shutil.copy(TREE / name, folder)
    (folder / "test_suite.py").write_text(SUITE.format(skipped=skipped, mark=mark))
    command = [sys.executable, "-m", "pytest", *flags, "test_suite.py"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("skipped", "flags", "code", "said"),
    [
        (2, [], 0, "no-such-tool is not installed"),
        (1, ["--no-skips"], 1, "no test may be skipped here. Skipped: no-such-tool"),
        (1, ["--few-skips"], 0, "8 passed, 2 skipped"),
        (2, ["--few-skips"], 1, "2 of 11 tests were skipped"),
        (2, ["--few-skips", "--numprocesses=1"], 1, "2 of 11 tests were skipped"),
    ],
)
def test_skips_are_named_and_counted(skipped, flags, code, said, tmp_path):
    run = run_suite(tmp_path, flags, skipped)
    assert run.returncode == code, run.stdout + run.stderr
    assert said in run.stdout


def test_what_is_marked_once_runs_again_only_if_it_was_skipped(tmp_path):
    flags, mark = ["--once-passed=passed.txt"], "pytestmark = pytest.mark.once"
    assert "8 passed, 2 skipped" in run_suite(tmp_path, flags, 1, mark).stdout
    assert "= 2 skipped in" in run_suite(tmp_path, flags, 1, mark).stdout
