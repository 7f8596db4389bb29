import os
import subprocess
import sys

from hbsm4.paths import TREE


def test_the_example_boots_what_it_should_and_refuses_the_rest():
    environment = os.environ | {"PYTHONPATH": str(TREE / "mupq")}
    command = [sys.executable, TREE / "examples" / "secure-boot" / "demo.py"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "warning" not in result.stderr
    assert result.stdout.count("No skip makes it accept.") == 3
    verdicts = [line.strip() for line in result.stdout.splitlines() if line.startswith("    ")]
    started = ["bootloader: the signature is valid", "application: running"]
    refused = ["the signature is invalid"] * 2 + ["a newer version has run"]
    assert verdicts == 2 * started + [f"bootloader: refused: {why}" for why in refused] + started
