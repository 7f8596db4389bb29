"""Runs make for one scheme, in a folder of the cache that looks like a checkout of pqm4."""

import hashlib
import json
import shutil
import sys
from pathlib import Path

from filelock import FileLock

from hbsm4 import catalog, paths
from hbsm4.build import failures
from hbsm4.build.config import Config, Entry, is_ours
from hbsm4.catalog.handwritten import Directory
from hbsm4.catalog.hashes import OUR_FOLDERS
from hbsm4.catalog.trees import TIER_HEIGHT
from hbsm4.errors import Error, UsageError
from hbsm4.toolchain import for_make, make

# Make cannot take a path with a space in it, so it sees the sources through links.
TREE_LINK = "hbsm4-tree"
COMMON_LINK = "hbsm4-common"
HASHES_LINK = "hbsm4-hashes"
ONLY_FOR_DIRECTORIES = (
    "--common is for hand-written directories: the library's kernels have their hashes fused in"
)


def name_of(scheme: Entry) -> str:
    """pqm4's name for its products."""
    return scheme.place.replace("/", "_")


def product(scheme: Entry, config: Config, goal: str, *settings: str) -> Path:
    """Schemes and builds share their objects, which mk/compile.py tells apart."""
    if config.common and is_ours(scheme):
        raise failures.NoEffect(ONLY_FOR_DIRECTORIES)
    if config.tier_height not in (TIER_HEIGHT, getattr(scheme, "tier_height", None)):
        raise failures.NoEffect("--tier-height would change nothing, as it has no tiers; drop it")
    if config.no_fused and isinstance(scheme, Directory):
        raise failures.NoEffect("--no-fused is for the library's schemes; leave it out")
    shared = paths.cache_dir("firmware") / _digest(paths.TREE, config.compiler)
    source = scheme.path if isinstance(scheme, Directory) else scheme.binding.hash_folder
    here = shared / f"{name_of(scheme)[:100]}-{_digest(scheme.place, source, config)}"
    here.mkdir(parents=True, exist_ok=True)
    variables = [*config.make_variables, f"IMPLEMENTATION_PATH={scheme.place}", "SHARED=../"]
    with FileLock(here / "lock"):
        _stage(scheme, here)
        if config.programs:
            _link(here / "programs", config.programs)
            variables.append("PROGRAM_PATH=programs")
        for link, folder in (_common_links(config) | hash_link(scheme)).items():
            _link(here / link, folder)
        variables.append(f"HASH_DIRS={' '.join(hash_link(scheme))}")
        variables.append(f"GIVEN_FOLDERS={' '.join(_common_links(config))}")
        arguments = ["--file", f"{TREE_LINK}/Makefile", *variables, *settings, goal]
        try:
            _make(here, arguments, goal, scheme, config)
        except Error:
            (here / goal).unlink(missing_ok=True)
            raise
    return here / goal


def hash_link(scheme: Entry) -> dict[str, Path]:
    """For a user's hash."""
    folder = None if isinstance(scheme, Directory) else scheme.binding.hash_folder
    is_users = folder and not folder.is_relative_to(OUR_FOLDERS)
    return {f"{HASHES_LINK}/{folder.name}": folder} if folder and is_users else {}


def _common_links(config: Config) -> dict[str, Path]:
    return {f"{COMMON_LINK}/{place}.d": folder for place, folder in enumerate(config.common)}


def _make(folder: Path, arguments: list[str], goal: str, scheme: Entry, config: Config) -> None:
    def unlinked(text: str) -> str:
        for link, path in (_common_links(config) | hash_link(scheme)).items():
            text = text.replace(link, str(path))
        return text.replace(f"{TREE_LINK}/", f"{paths.TREE}/")

    try:
        python = f"PYTHON={for_make(sys.executable)}"
        run = make.run(folder, [python, *arguments], make.environment())
    except UsageError as refusal:
        raise UsageError(unlinked(str(refusal))) from None
    if run.returncode != 0:
        output = unlinked((run.stdout + run.stderr).decode(errors="replace").strip())
        raise failures.explain(output, objects_of(folder / goal), scheme, config)


def objects_of(product: Path) -> dict[Path, Path]:
    """By their sources, as mk/compile.py lists them. Empty if the build did not get as far."""
    try:
        listed = json.loads(product.with_name(f".{product.name}.objects").read_bytes())
    except (OSError, ValueError):
        return {}
    return {Path(source): Path(path) for source, path in listed.items()}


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
    _link(folder / TREE_LINK, paths.TREE)
    if not isinstance(scheme, Directory):
        catalog.require_as_generated(scheme, paths.TREE)
        catalog.write_directory(scheme, folder)
        return
    scheme.check()
    _link(folder / scheme.place, scheme.path)
    if scheme.root:
        rules = f"mk/{name_of(scheme)}.mk"
        _link(folder / rules, scheme.root / rules)  # make passes over it if it leads nowhere
