"""Builds for the host under AddressSanitizer and UndefinedBehaviorSanitizer."""

import atexit
import functools
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from hbsm4.native import library
from hbsm4.toolchain import hostcc

FLAGS = ["-std=c99", "-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
FLAGS += ["-Wall", "-Wextra", "-Werror", "-DHBS_LANES=1", *library.INCLUDES]


def sources_in(*folders, flavour="host"):
    files = library.sources((flavour, "portable"))
    return [file for file in files if file.relative_to(library.COMMON).parts[0] in folders]


@functools.cache
def hash_objects():
    """The hashes do not depend on a scheme's maxima."""
    folder = Path(tempfile.mkdtemp(prefix="sanitized-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    empty = [*hostcc.compiler(), *FLAGS, "-x", "c", "-", "-o", folder / "empty"]
    if subprocess.run(empty, input=b"int main(void) { return 0; }\n").returncode != 0:
        pytest.skip("the host compiler's AddressSanitizer or UBSan library is not installed")
    together = ["-r", "-nostdlib", "-o", folder / "hashes.o", *sources_in("hash", "hashes")]
    subprocess.run([*hostcc.compiler(), *FLAGS, *together], check=True)
    return list(folder.glob("*.o"))
