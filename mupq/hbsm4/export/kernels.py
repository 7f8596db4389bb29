"""Which sources an export compiles on which processor.

The Makefile knows its core, and picks the flavours for it. An export cannot know, so it carries
each choice, and a guard in each file lets the preprocessor pick.
"""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from hbsm4.catalog import Scheme, manifest
from hbsm4.catalog.header import symbols
from hbsm4.errors import UsageError
from hbsm4.export import linkage
from hbsm4.export.request import Request
from hbsm4.toolchain import make

PORTABLE, ARMV6M, ARMV7M, ARMV7EM = NAMES = tuple(
    f"HBS_KERNELS_{name}" for name in ("PORTABLE", "ARMV6M", "ARMV7M", "ARMV7EM")
)
"""A processor that runs one also runs those before it."""
OF_CORE = {"m0plus": ARMV6M, "m3": ARMV7M, "m4": ARMV7EM}


@dataclass(frozen=True)
class Choice:
    """One value of HBS_KERNELS."""

    name: str
    sources: dict[Path, manifest.Source]
    fused: dict[Scheme, str]

    @property
    def needs(self) -> set[str]:
        return {need for source in self.sources.values() for need in source.needs}


def _candidates(folders: list[str], request: Request) -> dict[str, list[Path]]:
    """For each choice, the sources that make would build for one core of that architecture."""
    hash_folders = {s.binding.hash_folder for s in request.schemes if s.binding.hash_folder}

    def sources(core: str, setting: str) -> list[Path]:
        own = (
            make.sources_at(f, f"CORE={core}", f"OPT={request.opt}", setting) for f in hash_folders
        )
        return sorted(chain(make.sources_for(folders, core, request.opt, setting), *own))

    # The Cortex-M0+'s compact build has no assembly, and is smaller than the portable one.
    plain = sources("m0plus", f"PORTABLE={int(request.opt != 'size')}")
    tuned = {
        name: sources(core, f"NO_FPU={int(not request.fpu)}") for core, name in OF_CORE.items()
    }
    return {PORTABLE: plain} | tuned


def choices(request: Request) -> list[Choice]:
    folders = {"core", "hash", *(scheme.binding.folder for scheme in request.schemes)}
    roots = {"hbs_verify", "hbs_verify_external"}.union(
        *(symbols(scheme).values() for scheme in request.schemes)
    )
    if not request.verify_only:
        signers = (f"hbs_{scheme.binding.signing}" for scheme in request.schemes)
        roots |= {"hbs_sign", "hbs_key_range", "hbs_flash_open", *signers}
        folders.add("store")
    candidates = _candidates(sorted(folders), request)
    known = linkage.facts({path for sources in candidates.values() for path in sources})
    made = []
    for name, sources in candidates.items():
        stems = {path.stem for path in sources}
        fused = {s: f"hbs_{s.binding.kernel}" for s in request.schemes if s.binding.kernel in stems}
        made.append(Choice(name, linkage.needed([*roots, *fused.values()], sources, known), fused))
    room = request.limits["HBS_MAX_PREPARED_BYTES"]
    for path, source in (pair for choice in made for pair in choice.sources.items()):
        if (source.prepared_bytes or 0) > room:
            if manifest.COMMON not in path.parents:
                raise UsageError(f"{path} needs more room; set prepared_bytes in its hash.toml")
            raise manifest.stale(f"{path} prepares more bytes than the manifest says")
    return made


def made_for(request: Request, choices: list[Choice]) -> tuple[str, str]:
    """The first and the last choice that a Cortex-M may get, unless its user names another.

    Looped kernels and those that use the FPU are asked for by name, so they are not replaced.
    """
    sources = {choice.name: choice.sources for choice in choices}
    is_special = any(path.parent.name in ("looped", "fpu") for path in sources[ARMV7EM])
    if not request.core and not is_special:
        return PORTABLE, ARMV7EM
    wanted = OF_CORE[request.core] if request.core else ARMV7EM
    return next(name for name in NAMES if sources[name] == sources[wanted]), wanted


def condition(names: list[str]) -> str:
    return " || ".join(f"HBS_KERNELS == {name}" for name in names)
