"""Where the C tree is, and where what is built from it goes."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import platformdirs

from hbsm4.errors import UsageError

_PACKAGE = Path(__file__).resolve().parent
INSTALLED = (_PACKAGE / "tree").is_dir()
TREE = _PACKAGE / "tree" if INSTALLED else _PACKAGE.parent.parent
"""The folder that holds the Makefile, common/ and crypto_sign/."""


def expanded(path: str | Path) -> Path:
    """As a shell does it: a ~ that names no user, as in Excel's ~$results.csv, is a character."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def cache_dir(purpose: str) -> Path:
    """A folder for files that can be made again, under HBSM4_CACHE or the user's cache folder."""
    folder = Path(os.environ.get("HBSM4_CACHE") or platformdirs.user_cache_dir("hbsm4")) / purpose
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(
            f"cannot make the cache {folder}: {error.strerror}; set HBSM4_CACHE to another folder"
        ) from None
    return folder


def state_dir() -> Path:
    """The folder for what cannot be made again, such as the ledger. It may not exist yet."""
    return expanded(os.environ.get("HBSM4_STATE") or platformdirs.user_state_dir("hbsm4"))


def ledger_dir() -> Path:
    return state_dir().absolute() / "ledger"


def sources_in(folders: Iterable[Path], flavours: Sequence[str]) -> list[Path]:
    """The Makefile's rule: a folder's own sources, and each stem from the first flavour with it.

    A flavour is a pattern below the folder, such as "armv7em/*.[cS]".
    """
    found: list[Path] = []
    for folder in folders:
        kernels = {path.stem: path for pattern in flavours[::-1] for path in folder.glob(pattern)}
        found += [*folder.glob("*.c"), *kernels.values()]
    return sorted(found)
