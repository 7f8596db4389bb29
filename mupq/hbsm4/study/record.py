"""What it takes to repeat a study, and how a repetition differs from it."""

import importlib.metadata
import json
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from hbsm4 import __version__, paths
from hbsm4.errors import UsageError
from hbsm4.files import read_limited, shown
from hbsm4.study.measuring import Findings
from hbsm4.study.plan import Setting, Study
from hbsm4.toolchain import make

FILE_NAME, PATCH = "record.json", "uncommitted.patch"
_OUR_SOURCES = ("Makefile", "common", "crypto_sign", "ldscripts", "mk", "mupq")
_SOURCES = (".c", ".h", ".S", ".s", ".inc", ".py", ".mk", ".ld", ".toml", ".rsp")
"""A new file of another kind is named, but not copied: it might be a key."""
_COMPARED = ("configurations", "images", "figures")
_MAX_BYTES = 64 << 20


def _git(folder: Path, *words: str) -> str:
    command = ["git", "--no-optional-locks", "-C", str(folder), *words]
    return subprocess.run(command, capture_output=True, check=False).stdout.decode(errors="replace")


def _checkout(folder: Path, parts: Sequence[str]) -> tuple[dict[str, Any], str]:
    """The commit and the changes to these parts of a folder, and those changes as a patch."""
    if not shutil.which("git") or not _git(folder, "ls-files", "--", *parts):
        return {"commit": None}, ""
    diff = ("diff", "--no-ext-diff", "--no-color", "--src-prefix=a/", "--dst-prefix=b/")
    changed = _git(folder, *diff, "--relative", "--name-only", "-z", "HEAD", "--", *parts)
    new = _git(folder, "ls-files", "-z", "--others", "--exclude-standard", "--", *parts)
    patch = _git(folder, *diff, "--relative", "HEAD", "--", *parts)
    for name in new.split("\0"):
        if Path(name).suffix in _SOURCES:
            patch += _git(folder, *diff, "--no-index", "--", "/dev/null", name)
    commit = _git(folder, "rev-parse", "--verify", "--quiet", "HEAD").strip() or None
    return {"commit": commit, "uncommitted": sorted({*(changed + new).split("\0")} - {""})}, patch


def _hbsm4() -> tuple[dict[str, Any], str]:
    if not paths.INSTALLED:
        return _checkout(paths.TREE, _OUR_SOURCES)
    with suppress(importlib.metadata.PackageNotFoundError):
        origin = importlib.metadata.distribution("hbsm4").read_text("direct_url.json")  # PEP 610
        return {"commit": json.loads(origin or "{}").get("vcs_info", {}).get("commit_id")}, ""
    return {"commit": None}, ""


def _configuration(setting: Setting, messages: int) -> dict[str, Any]:
    target, config = setting.rig.target, setting.rig.config
    groups = ("FIRMWARE_FLAGS", "HASH_FLAGS", "LIBRARY_FLAGS", "LTO_FLAGS")
    flags = make.values(groups, *config.make_variables)
    return {
        "bench": shlex.join([*setting.flags, f"--iterations={messages}"]),
        "source": target.source,
        "platform": target.name,
        "mhz": target.mhz,
        "compiler": config.compiler.name,
        "flags": {name: flags[name] for name in groups} | {"CFLAGS_EXTRA": config.cflags},
        "seed": config.seed if setting.rig.takes_seed else None,
        "message_bytes": config.message_bytes,
    }


def _outcome(study: Study, found: Findings) -> dict[str, Any]:
    settings = study.settings.items()
    return {
        "configurations": {name: _configuration(each, study.messages) for name, each in settings},
        "images": found.images,
        "figures": {str(key): value.number for key, value in found.values.items()},
    }


def files(study: Study, found: Findings) -> dict[str, bytes]:
    sources = {"hbsm4": _hbsm4()}
    sources |= {name: _checkout(folder, ["."]) for name, folder in study.folders.items()}
    record = {
        "version": __version__,
        "sources": {name: state for name, (state, _) in sources.items()},
        "study": study.text.splitlines(),
        **_outcome(study, found),
    }
    patches = [patch for _, patch in sources.values()]
    texts = {FILE_NAME: json.dumps(record, indent=1) + "\n", PATCH: patches[0]}
    texts |= {f"uncommitted-{number}.patch": patch for number, patch in enumerate(patches[1:], 1)}
    return {name: text.encode() for name, text in texts.items() if text}


def read(folder: Path) -> dict[str, dict[str, Any]]:
    """The parts that a repetition must match."""
    path = folder / FILE_NAME
    if not path.is_file():
        raise UsageError(
            f"{shown(path)} does not exist, so there is nothing to check; name the study's folder "
            "with --out, or run it first without --check"
        )
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        record = json.loads(read_limited(path, _MAX_BYTES))
        return {part: {**record[part]} for part in _COMPARED}
    raise UsageError(f"{shown(path)} is damaged; restore it, or run the study again with --force")


def differences(
    recorded: dict[str, dict[str, Any]], study: Study, found: Findings
) -> Iterator[str]:
    def compare(name: str, old: object, new: object) -> Iterator[str]:
        if isinstance(old, dict) and isinstance(new, dict):
            for key in old | new:
                yield from compare(f"{name} {key}", old.get(key), new.get(key))
        elif old != new:
            yield f"{name}: recorded {json.dumps(old)}, now {json.dumps(new)}"

    for part, now in _outcome(study, found).items():
        yield from compare(part.removesuffix("s"), recorded[part], now)
