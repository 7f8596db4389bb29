"""Where the C tree is, and where what is built from it goes."""

import os
from pathlib import Path

import platformdirs

from hbsm4.errors import UsageError

_PACKAGE = Path(__file__).resolve().parent
INSTALLED = (_PACKAGE / "tree").is_dir()
TREE = _PACKAGE / "tree" if INSTALLED else _PACKAGE.parent.parent
"""The folder that holds the Makefile, common/ and crypto_sign/."""
DATA = _PACKAGE / "data"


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
