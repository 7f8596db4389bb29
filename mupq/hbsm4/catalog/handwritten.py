"""Directories that follow pqm4's contract: other people's, and those of our baselines."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from hbsm4 import paths
from hbsm4.catalog.baselines import BASELINES
from hbsm4.catalog.header import is_generated
from hbsm4.catalog.names import parse
from hbsm4.catalog.scheme import Scheme
from hbsm4.catalog.selection import natural_order
from hbsm4.errors import UsageError

SIGN, KEM = "crypto_sign", "crypto_kem"
_ROOTS = ("mupq/pqclean/", "mupq/", "")
_OTHER_PROCESSORS = ("avx", "avx2", "sse", "vec", "aesni", "aarch64")
_FOR_ANY_PROCESSOR = ("clean", "ref", "opt", "opt-ct")
_SAFE_FOR_MAKE = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.+-]*")


@dataclass(frozen=True)
class Directory:
    path: Path
    kind: str
    """SIGN or KEM."""

    @property
    def name(self) -> str:
        return self.path.parent.name

    @property
    def implementation(self) -> str:
        return self.path.name

    @property
    def full_name(self) -> str:
        return f"{self.name}/{self.implementation}"

    @cached_property
    def is_baseline(self) -> bool:
        """Its results stand among the library's, and it takes the same flags."""
        is_there = self.name in BASELINES and self.path == paths.TREE / self.kind / self.name / "m4"
        return is_there and self._defines("HBS_BASELINE")

    @property
    def label(self) -> str:
        return self.name if self.is_baseline else self.full_name

    @property
    def has_fixed_keys(self) -> bool:
        """Its api.h says that its keypair only hands out keys, so that there is nothing to time."""
        return self._defines("HBS_FIXED_KEYS")

    def _defines(self, macro: str) -> bool:
        line = rf"(?m)^[^/\n]*#\s*define\s+{macro}\b".encode()
        return re.search(line, (self.path / "api.h").read_bytes()) is not None

    @property
    def place(self) -> str:
        """Its path within pqm4, from which its config.mk knows its images' names."""
        tail = f"{self.kind}/{self.full_name}"
        found = (root for root in _ROOTS if self.path.as_posix().endswith(f"/{root}{tail}"))
        return next(found, "") + tail

    @property
    def root(self) -> Path | None:
        """The checkout that it is in, if it is laid out as in one."""
        root = self.path.as_posix().removesuffix(f"/{self.place}")
        return None if root == self.path.as_posix() else Path(root)

    @property
    def sources(self) -> list[Path]:
        return sorted(self.path.glob("[!.]*.[csS]"))

    def check(self) -> None:
        """Refuses what make would stumble over. It never sees the names of the files."""
        for name in (self.name, self.implementation):
            if not _SAFE_FOR_MAKE.fullmatch(name):
                raise UsageError(
                    f"make cannot take the name {name!r} in {self.path}; "
                    "use only letters, digits and _ . + -"
                )

    def reference(self) -> "Directory | None":
        """The implementation of its scheme that gives test vectors on the host."""
        beside = [self.path.parent]
        if self.root:
            beside += [self.root / root / self.kind / self.name for root in _ROOTS]
        for path in (folder / name for name in _FOR_ANY_PROCESSOR for folder in beside):
            if (path / "api.h").is_file():
                return Directory(path, self.kind)
        return self if all(file.suffix == ".c" for file in self.sources) else None


def _kind(api: Path) -> str:
    placed = api.parent.parent.parent.name
    if placed in (SIGN, KEM):
        return placed
    return KEM if b"crypto_kem_" in api.read_bytes() else SIGN


def _directories(headers: Iterable[Path]) -> list[Directory]:
    found = [
        Directory(api.parent, _kind(api))
        for api in headers
        if api.is_file() and api.parent.name not in _OTHER_PROCESSORS and not is_generated(api)
    ]
    return sorted(found, key=lambda directory: natural_order(directory.full_name))


def _in_checkout(folder: Path) -> list[Directory]:
    patterns = [f"{root}{kind}/*/*/api.h" for root in _ROOTS for kind in (SIGN, KEM)]
    return _directories(api for pattern in patterns for api in folder.glob(pattern))


def in_tree() -> list[Directory]:
    """The baselines, and any that has been put under our own crypto_sign/ and crypto_kem/."""
    return _in_checkout(paths.TREE)


def baselines() -> list[Directory]:
    return [directory for directory in in_tree() if directory.is_baseline]


def ours(name: str) -> Scheme | Directory:
    """The baseline of this name, or else the library's set."""
    found = matching(name, baselines()) if name in BASELINES else []
    return found[0] if found else parse(name)


def under(folder: Path) -> list[Directory]:
    """The folder is an implementation, a scheme, a folder of schemes, or a checkout."""
    if not paths.expanded(folder).is_dir():
        raise UsageError(f"{folder} is not a folder; correct --scheme-dir")
    folder = paths.expanded(folder).resolve()
    found = _directories(folder.glob("api.h")) or _in_checkout(folder)
    for pattern in ("*/api.h", "*/*/api.h"):
        found = found or _directories(folder.glob(pattern))
    if not found:
        raise UsageError(
            f"{folder} has no hand-written api.h; --scheme-dir takes a folder such as "
            "crypto_sign/<scheme>/<implementation>, or one above that"
        )
    return found


def matching(word: str, among: Sequence[Directory]) -> list[Directory]:
    """The word is a scheme or scheme/implementation, or a pattern, in any letter case."""
    pattern = word.lower().rstrip("/")
    return [d for d in among if any(fnmatchcase(n.lower(), pattern) for n in (d.name, d.full_name))]
