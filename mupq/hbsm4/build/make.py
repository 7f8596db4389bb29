"""Runs make for one scheme, in a folder of the cache that looks like a checkout of pqm4."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from hbsm4 import catalog, paths
from hbsm4.build import failures
from hbsm4.build.config import Config, Entry
from hbsm4.catalog.handwritten import Directory
from hbsm4.errors import UsageError
from hbsm4.toolchain import for_make, mk

# Make cannot take a path with a space in it, so it sees the sources through links.
_TREE_LINK = "tree"


def name_of(scheme: Entry) -> str:
    """pqm4's name for its products."""
    return scheme.place.replace("/", "_")


def product(scheme: Entry, config: Config, goal: str, *settings: str) -> Path:
    """Schemes and builds share their objects, which mk/compile.py tells apart."""
    shared = paths.cache_dir("firmware") / _digest(paths.TREE, config.compiler)
    source = scheme.path if isinstance(scheme, Directory) else None
    here = shared / f"{name_of(scheme)[:100]}-{_digest(scheme.place, source, config)}"
    here.mkdir(parents=True, exist_ok=True)
    variables = [*config.make_variables, f"IMPLEMENTATION_PATH={scheme.place}", "SHARED=../"]
    with FileLock(here / "lock"):
        _stage(scheme, here)
        if config.programs:
            _link(here / "programs", config.programs)
            variables.append("PROGRAM_PATH=programs")
        run = _run_make(here, [*variables, *settings, goal])
        if run.returncode != 0:
            (here / goal).unlink(missing_ok=True)
            output = run.stdout.decode(errors="replace").strip()
            raise failures.explain(output, _TREE_LINK, scheme, config, here / goal)
    return here / goal


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _link(link: Path, target: Path) -> None:
    if not (link.is_symlink() and link.readlink() == target.resolve()):
        link.parent.mkdir(parents=True, exist_ok=True)
        if link.is_dir() and not link.is_symlink():  # the cache was copied with its links followed
            shutil.rmtree(link)
        link.unlink(missing_ok=True)
        link.symlink_to(target.resolve())


def _stage(scheme: Entry, folder: Path) -> None:
    _link(folder / _TREE_LINK, paths.TREE)
    if not isinstance(scheme, Directory):
        catalog.require_as_generated(scheme, paths.TREE)
        catalog.write_directory(scheme, folder)
        return
    scheme.check()
    _link(folder / scheme.place, scheme.path)
    if scheme.root:
        rules = f"mk/{name_of(scheme)}.mk"
        _link(folder / rules, scheme.root / rules)  # make passes over it if it leads nowhere


def _run_make(folder: Path, arguments: list[str]) -> subprocess.CompletedProcess[bytes]:
    make = shutil.which("make")
    if make is None:
        raise UsageError("make is not installed; install GNU make")
    allowed = mk.settings(paths.TREE / "mk/environment.mk")["ALLOWED_ENVIRONMENT"].split()
    python = f"PYTHON={for_make(sys.executable)}"
    return subprocess.run(
        [make, "--silent", "--file", f"{_TREE_LINK}/Makefile", python, *arguments],
        cwd=folder,
        env={name: os.environ[name] for name in allowed if name in os.environ} | {"LC_ALL": "C"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
