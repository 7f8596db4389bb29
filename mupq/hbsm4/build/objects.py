"""Which kernels an image has really linked, and whether they are those that were asked for."""

from pathlib import Path

from hbsm4 import paths
from hbsm4.build.config import Config, Entry
from hbsm4.build.failures import NoEffect
from hbsm4.build.make import TREE_LINK, objects_of
from hbsm4.catalog import Scheme, families
from hbsm4.errors import UsageError
from hbsm4.toolchain import elf

_FUSED = "fused_"


def kernels(image: Path) -> tuple[str, ...]:
    """Each as flavour/stem. A kernel is a file of assembly, or a fused one in C on top of such."""
    return tuple(sorted(f"{source.parent.name}/{source.stem}" for source in _linked(image)))


def _linked(image: Path) -> list[Path]:
    symbols = elf.defined_in(image)
    return [
        source
        for source, path in _in_flavours(image).items()
        if (source.suffix == ".S" or source.stem.startswith(_FUSED))
        and symbols & elf.defined_in(path)
    ]


def _in_flavours(image: Path) -> dict[Path, Path]:
    found = objects_of(image).items()
    return {source: path for source, path in found if source.match(f"{TREE_LINK}/common/*/*/*")}


def require_kernels(image: Path, scheme: Entry, config: Config) -> None:
    if isinstance(scheme, Scheme):
        _require_well_named(image, scheme)
    if config.opt == "ram" and not any(source.suffix == ".S" for source in _linked(image)):
        raise NoEffect("-o ram would change nothing, as it links no kernel; use -o speed")
    if config.opt == "looped" and all(s.parent.name != "looped" for s in _linked(image)):
        raise NoEffect("-o looped would change nothing, as it links no looped kernel; use -o speed")


def _require_well_named(image: Path, scheme: Scheme) -> None:
    """Make finds a fused kernel by its file's name, and would pass over any other in silence."""
    wanted, objects = scheme.binding.kernel, _in_flavours(image)
    known = {kernel for family in families.every() for kernel in family.kernels()}
    strays = [
        path
        for path in (paths.TREE / "common/hash").rglob(f"{_FUSED}*.[csS]")
        if path.stem not in known or path.suffix == ".s" or path.parent.name == "hash"
    ]
    if wanted and all(source.stem != wanted for source in objects):
        symbol = f"hbs_{wanted}"
        strays += [
            paths.TREE.joinpath(*source.parts[1:])
            for source, path in objects.items()
            if symbol.encode() in path.read_bytes() and symbol in elf.defined_in(path)
        ]
    if strays:
        raise UsageError(
            f"no scheme would use the kernel {strays[0]}; a fused kernel is a .S or .c file in a "
            f"flavour's folder, with a name such as {wanted or 'fused_lms_sha256'}"
        )
