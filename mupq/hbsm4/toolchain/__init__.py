"""Finds the cross compiler: GCC if there is one, or else the Clang inside PyPI's ziglang."""

import importlib.util
import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from hbsm4 import paths
from hbsm4.errors import UsageError

_DEFAULT_PREFIX = "arm-none-eabi"


@dataclass(frozen=True)
class Compiler:
    name: str
    """As results give it, such as "gcc 12.2.1"."""
    make_variables: tuple[str, ...]


def find_compiler(kind: str | None = None) -> Compiler:
    """The compiler of the given kind, or of HBSM4_COMPILER's, or the best that is installed."""
    kind = kind or os.environ.get("HBSM4_COMPILER")
    prefix = os.environ.get("CROSS_PREFIX")
    if not kind:
        kind = "gcc" if prefix or shutil.which(f"{_DEFAULT_PREFIX}-gcc") else "clang"
    if kind not in ("gcc", "clang"):
        raise UsageError(f"HBSM4_COMPILER is {kind!r}; set it to gcc or clang, or unset it")
    found = _gcc((prefix or _DEFAULT_PREFIX).removesuffix("-")) if kind == "gcc" else _clang()
    return replace(found, make_variables=found.make_variables + _opencm3())


def _opencm3() -> tuple[str, ...]:
    """The user's libopencm3, if there is one, for a make that runs in another folder."""
    folder = os.environ.get("OPENCM3_DIR")
    if not folder:
        return ()
    return ("OPENCM3_DIR=" + str(paths.expanded(folder).absolute()).replace("$", "$$"),)


def _gcc(prefix: str) -> Compiler:
    program = shutil.which(f"{prefix}-gcc")
    if program is None:
        raise UsageError(
            f"{prefix}-gcc is not installed; install gcc-arm-none-eabi, or correct or unset "
            "CROSS_PREFIX and HBSM4_COMPILER"
        )
    if os.sep in prefix:
        prefix = str(Path(prefix).absolute())  # make runs in another folder
    return Compiler(
        f"gcc {_version(program, '-dumpfullversion')}",
        ("COMPILER=gcc", f"CROSS_PREFIX={for_make(prefix)}"),
    )


def _clang() -> Compiler:
    package = importlib.util.find_spec("ziglang")
    if package is None or package.origin is None:
        raise UsageError(
            "there is no compiler for Arm; install gcc-arm-none-eabi, or run 'pip install ziglang'"
        )
    zig = str(Path(package.origin).with_name("zig"))
    return Compiler(
        f"clang {_version(zig, 'cc', '--version')}", ("COMPILER=clang", f"ZIG={for_make(zig)}")
    )


def for_make(path: str) -> str:
    """As the value of a variable that a recipe hands to the shell."""
    return shlex.quote(path).replace("$", "$$")


def _version(*command: str) -> str:
    answer = subprocess.run(command, capture_output=True, text=True, check=False)
    version = re.search(r"\d+(\.\d+)+", answer.stdout)
    if answer.returncode != 0 or version is None:
        raise UsageError(f"{command[0]} does not tell its version; is it a working compiler?")
    return version[0]
