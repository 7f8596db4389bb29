"""Compiles C for this computer."""

import functools
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from hbsm4.errors import Error, UsageError


@functools.cache
def compiler() -> tuple[str, ...]:
    """HOST_CC, the system's compiler, or the one in the ziglang package."""
    try:
        if chosen := shlex.split(os.environ.get("HOST_CC", "")):
            return tuple(chosen)
    except ValueError:
        raise UsageError("HOST_CC has a quote that is not closed; correct or unset it") from None
    for name in ("cc", "gcc", "clang"):
        if found := shutil.which(name):
            return (found,)
    if importlib.util.find_spec("ziglang"):
        return (sys.executable, "-m", "ziglang", "cc", "-fno-sanitize=all")
    raise UsageError("hbsm4 needs a C compiler for this computer; install gcc or clang")


def build_library(library: Path, arguments: Sequence[str], source: str = "") -> None:
    """Compiles a shared library, which appears only once it is whole. source is standard input."""
    with tempfile.TemporaryDirectory(dir=library.parent, prefix=".new-") as folder:
        fresh = Path(folder) / library.name
        command = [*compiler(), "-shared", "-fPIC", "-pipe", *arguments, "-o", str(fresh)]
        try:
            result = subprocess.run(command, input=source, text=True, capture_output=True)
        except OSError as error:
            raise UsageError(f"cannot run {command[0]}: {error.strerror}; check HOST_CC") from None
        if result.returncode:
            raise Error(f"{command[0]} could not compile {library.name}:\n{result.stderr}")
        fresh.replace(library)
