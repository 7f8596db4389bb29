"""Which sources an export compiles on which core.

The Makefile chooses a flavour at link time. An export cannot know its core, so it carries each
choice, and a guard in each file lets the preprocessor pick.
"""

from dataclasses import dataclass
from pathlib import Path

from hbsm4 import paths
from hbsm4.catalog import Scheme
from hbsm4.catalog.header import symbols
from hbsm4.export import linkage
from hbsm4.export.request import Request
from hbsm4.toolchain import mk


@dataclass(frozen=True)
class Choice:
    """One value of HBS_KERNELS."""

    name: str
    sources: set[Path]
    fused: dict[Scheme, str]

    @property
    def uses_fpu(self) -> bool:
        return any(".fpu" in path.read_text() for path in self.sources if path.suffix == ".S")


def _flavours(opt: str) -> dict[str, list[str]]:
    """For each value of HBS_KERNELS, the patterns of its sources in the Makefile's order."""
    orders = mk.settings(paths.TREE / "mk" / "flavours.mk")

    def patterns(core: str, files: str) -> list[str]:
        order = orders[f"FLAVOURS_{core}_{opt}"]
        return [f"{flavour}/{files}" for flavour in (*order.split(), "portable")]

    return {
        "HBS_KERNELS_M4": patterns("m4", "*.[cS]"),
        "HBS_KERNELS_M3": patterns("m3", "*.[cS]"),
        # The C of a fast flavour calls its assembly. Compact C stands alone, and suits any core.
        "HBS_KERNELS_PORTABLE": patterns("m3", "*.c") if opt == "size" else ["portable/*.c"],
    }


def choices(request: Request) -> list[Choice]:
    folders = {"core", "hash", *(scheme.binding.folder for scheme in request.schemes)}
    roots = {"hbs_verify"}.union(*(symbols(scheme).values() for scheme in request.schemes))
    if not request.verify_only:
        signers = (f"hbs_{scheme.binding.signing}" for scheme in request.schemes)
        roots |= {"hbs_sign", "hbs_key_range", "hbs_flash_open", *signers}
        folders.add("store")
    made = []
    for name, flavours in _flavours(request.opt).items():
        sources = paths.sources_in((linkage.COMMON / folder for folder in folders), flavours)
        sources = [path for path in sources if path.stem != "check"]  # its sets are all named
        kernels = {scheme: f"hbs_{scheme.binding.kernel}" for scheme in request.schemes}
        stems = {f"hbs_{path.stem}" for path in sources}
        fused = {scheme: kernel for scheme, kernel in kernels.items() if kernel in stems}
        made.append(Choice(name, linkage.needed([*roots, *fused.values()], sources), fused))
    return made


def condition(names: list[str]) -> str:
    return " || ".join(f"HBS_KERNELS == {name}" for name in names)
