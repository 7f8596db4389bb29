"""Runs make, which owns the flags, the sources and the boards' settings, and asks it for them."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from hbsm4 import paths
from hbsm4.errors import UsageError
from hbsm4.toolchain import Compiler


def run(
    folder: Path, arguments: Sequence[str], variables: Mapping[str, str]
) -> subprocess.CompletedProcess[bytes]:
    """variables are its whole environment. A setting that it refuses is a UsageError."""
    make = shutil.which("make")
    if make is None:
        raise UsageError("make is not installed; install GNU make")
    finished = subprocess.run(
        [make, "--silent", "PRINT_REFUSALS=1", *arguments],
        cwd=folder,
        env={**variables, "LC_ALL": "C"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if refusal := _printed(finished.stdout).get("REFUSAL"):
        raise UsageError(refusal)
    return finished


def _printed(output: bytes) -> dict[str, str]:
    pairs = (line.partition("=") for line in os.fsdecode(output).split("\n"))
    return {name: value for name, _, value in pairs}


def values(names: Iterable[str], *settings: str, folder: Path | None = None) -> dict[str, str]:
    """What mk/describe.mk makes of these variables, given settings such as PLATFORM=name."""
    arguments = ["--file", str(paths.TREE / "mk/describe.mk"), "--include-dir", str(paths.TREE)]
    arguments += [f"NAMES={' '.join(names)}", *settings]
    finished = run(folder or paths.TREE, arguments, {"PATH": os.environ.get("PATH", os.defpath)})
    if finished.returncode != 0:
        complaint = " ".join(os.fsdecode(finished.stderr).split())
        raise UsageError(f"make cannot read the settings in {paths.TREE}: {complaint}")
    return _printed(finished.stdout)


def _words(name: str, *settings: str) -> list[str]:
    return shlex.split(values([name], *settings)[name])


@cache
def _allowed() -> list[str]:
    return _words("ALLOWED_ENVIRONMENT")


def environment() -> dict[str, str]:
    """The part of this process's that make and the compilers may see."""
    return {name: os.environ[name] for name in _allowed() if name in os.environ}


@cache
def has_fpu(core: str) -> bool:
    return bool(_words("HAS_FPU", f"CORE={core}"))


def flavours(core: str, opt: str) -> list[str]:
    """The folders of kernels that a build tries, in order. The last is `portable`."""
    return _words("FLAVOURS", f"CORE={core}", f"OPT={opt}")


def sources(folders: Iterable[str], flavours: Sequence[str]) -> list[Path]:
    """The files that are compiled from these folders of common/."""
    return _sources(folders, f"FLAVOURS={' '.join(flavours)}")


def sources_for(folders: Iterable[str], core: str, opt: str, *settings: str) -> list[Path]:
    """The same, for a core's own flavours, with settings such as NO_FPU=1."""
    return _sources(folders, f"CORE={core}", f"OPT={opt}", *settings)


def sources_at(folder: Path, *settings: str) -> list[Path]:
    """Those of a folder anywhere, for FLAVOURS or else for a CORE and an OPT."""
    chosen = values(["FLAVOURS", "UNUSABLE_KERNELS"], *settings)
    found = values(["SOURCES_HERE"], *(f"{k}={v}" for k, v in chosen.items() if k), folder=folder)
    return sorted(folder / name for name in found["SOURCES_HERE"].split())


def _sources(folders: Iterable[str], *settings: str) -> list[Path]:
    found = _words("SOURCES", f"FOLDERS={' '.join(folders)}", *settings)
    return sorted(paths.TREE / name for name in found)


def compile_command(core: str, compiler: Compiler) -> list[str]:
    """For a source of the library, with no level of optimisation. It runs in paths.TREE."""
    found = values(["CROSS_CC", "FIRMWARE_FLAGS"], f"CORE={core}", *compiler.make_variables)
    return shlex.split(f"{found['CROSS_CC']} {found['FIRMWARE_FLAGS']}")
