"""The hashes that a scheme's name can hold: the standards', and those that are folders.

docs/reference/hashes.md describes a folder. Ours are in common/hashes. A user's are named in the
environment, so that a command's worker processes know them too.
"""

import difflib
import os
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hbsm4 import paths
from hbsm4.errors import UsageError
from hbsm4.files import shown

VARIABLE = "HBSM4_HASH_DIRS"
OUR_FOLDERS = paths.TREE / "common" / "hashes"
DESCRIPTION = "hash.toml"
NAME = re.compile(r"[a-z][a-z0-9_]{0,31}")
NAME_RULE = "a hash's name is a small letter, and up to 31 more of those, digits or underscores"


@dataclass(frozen=True)
class Hash:
    name: str
    function: str
    """The C library calls it hbs_<function>."""
    n: int
    """The bytes of its output that a set keeps."""
    state_bytes: int
    """Of its state in C, which hbs/limits.h must have room for."""
    number: int
    """Part of the type codes of research sets, so it never changes and is never reused."""
    strength: int
    """The most bits of security against preimages that it has: for a sponge, half its capacity."""
    title: str
    block_bytes: int
    simplepre_function: str | None = None
    """What XMSS's simplepre variant hashes with, if it has that form."""
    digest_bytes: int | None = None
    """Of a folder's hash that cannot give any amount."""
    prepared_bytes: int = 0
    """The room of a folder's fused kernels, if that is not the families' usual."""
    folder: Path | None = None
    edition: int = 0
    """A checksum of a user's files, so that what was built from others is not taken for it."""

    @property
    def is_users(self) -> bool:
        return self.folder is not None and self.folder.parent != OUR_FOLDERS

    def answers(self, function: str) -> Path:
        assert self.folder
        return self.folder / ("answers.rsp" if function == self.function else "simplepre.rsp")


CHACHA12_NUMBER = 11
"""Taken by the one set of families/xmss.py that has that hash."""
_READ = (".c", ".h", ".S", ".inc", ".rsp")
_USERS_NUMBERS = range(128, 256)
_RESERVED = (
    *("sha2", "shake", "chacha12", "blake256", "blake512"),
    *("lms", "hss", "xmss", "slhdsa", "sphincs256", "ecdsa", "hash", "set", "sign", "verify"),
)
"""The library has a use of its own for these, in names or after hbs_."""

HASHES = {
    entry.name: entry
    for entry in (
        Hash("sha256", "sha256", 32, 104, 1, 256, "SHA-256", 64, "sha256"),
        Hash("sha512", "sha512", 64, 208, 2, 512, "SHA-512", 128),
        Hash("shake128", "shake128", 32, 208, 3, 128, "SHAKE128", 168),
        Hash("shake256_512", "shake256", 64, 208, 4, 256, "SHAKE256/512", 136),
        Hash("sha256_192", "sha256", 24, 104, 5, 256, "SHA-256/192", 64),
        Hash("shake256", "shake256", 32, 208, 6, 256, "SHAKE256", 136),
        Hash("shake256_192", "shake256", 24, 208, 7, 256, "SHAKE256/192", 136),
    )
}
"""The standards'."""


@cache
def _described(folder: Path) -> Hash:
    from hbsm4.catalog.choices import Choices  # slow to import

    if not (folder / DESCRIPTION).is_file():
        raise UsageError(
            f"{shown(folder)} has no {DESCRIPTION}; name a hash's own folder, which "
            "'hbsm4 new --hash NAME' starts"
        )
    name, said = folder.name, Choices.read(folder / DESCRIPTION)
    said.allow(
        [
            *("title", "state_bytes", "block_bytes", "security_bits"),
            *("digest_bytes", "prepared_bytes", "simplepre", "number"),
        ]
    )
    simplepre = said.get("simplepre", str, "")
    if simplepre and not NAME.fullmatch(simplepre):
        raise said.mistake("simplepre", f"simplepre names an hbs_hash, and {NAME_RULE}")
    numbers = range(1, _USERS_NUMBERS[0]) if folder.parent == OUR_FOLDERS else _USERS_NUMBERS
    usual = _USERS_NUMBERS[zlib.crc32(name.encode()) % len(_USERS_NUMBERS)]
    return Hash(
        name,
        name,
        n=32,
        state_bytes=said.number("state_bytes", range(8, 209, 8)),  # the default of hbs/limits.h
        number=said.number("number", numbers, usual),
        strength=said.number("security_bits", range(1025)),
        title=said.get("title", str, name),
        block_bytes=said.number("block_bytes", range(1, 257)),
        simplepre_function=simplepre or None,
        digest_bytes=said.number("digest_bytes", range(32, 257), 0) or None,
        prepared_bytes=said.number("prepared_bytes", range(8, 417, 8), 0),
        folder=folder,
        edition=0 if folder.parent == OUR_FOLDERS else _checksum(folder),
    )


def _checksum(folder: Path) -> int:
    files = sorted(path for path in folder.rglob("*") if path.suffix in _READ and path.is_file())
    return zlib.crc32(b"".join(bytes(path) + path.read_bytes() for path in files))


def forget() -> None:
    """The folders are read again when they are next asked for."""
    _described.cache_clear()
    _folders.cache_clear()


@cache
def _folders(users: str) -> dict[str, Path]:
    found = {folder.name: folder for folder in sorted(OUR_FOLDERS.iterdir())}
    for folder in (Path(word).resolve() for word in users.split(os.pathsep) if word):
        if not folder.is_dir():
            raise UsageError(f"{shown(folder)} is not a folder; correct --hash-dir")
        require_free(folder, found)
        found[folder.name] = folder
    return found


def require_free(folder: Path, others: Mapping[str, Path] | None = None) -> None:
    """A folder's name is its hash's."""
    name, others = folder.name, others or folders()
    if not NAME.fullmatch(name):
        raise UsageError(f"{shown(folder)} is to name a hash, but {NAME_RULE}; choose another")
    if name in HASHES or name in _RESERVED or others.get(name, folder) != folder:
        raise UsageError(
            f"{shown(folder)} is to name a hash, but {name!r} is taken; choose another"
        )


def folders() -> dict[str, Path]:
    return _folders(os.environ.get(VARIABLE, ""))


def find(name: str) -> Hash | None:
    if name in HASHES:
        return HASHES[name]
    return _described(folders()[name]) if name in folders() else None


def every() -> dict[str, Hash]:
    return HASHES | {name: _described(folder) for name, folder in folders().items()}


def users() -> list[Hash]:
    return [hash_ for hash_ in every().values() if hash_.is_users]


def hash_named(name: str, given: str = "") -> Hash:
    """given is the name of a scheme, for the advice."""
    if found := find(name):
        return found
    known = [*HASHES, *folders()]
    close = difflib.get_close_matches(name, known, n=1)
    cure = f"the hashes are {', '.join(known)}, and --hash-dir adds your own"
    if close:
        cure = f"did you mean '{(given or name).replace(name, close[0])}'?"
    raise UsageError(f"no {'scheme' if given else 'hash'} matches '{given or name}'; {cure}")
