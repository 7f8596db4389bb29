"""Which kernels an image has really linked, and whether they are those that were asked for."""

from pathlib import Path

from hbsm4 import paths
from hbsm4.build import common
from hbsm4.build.config import Config, Entry
from hbsm4.build.failures import NoEffect
from hbsm4.build.make import COMMON_LINK, HASHES_LINK, TREE_LINK, objects_of
from hbsm4.catalog import Scheme, families, hashes
from hbsm4.catalog.hash_folders import FUSED
from hbsm4.catalog.names import listed_schemes
from hbsm4.errors import Refused, UsageError
from hbsm4.files import shown
from hbsm4.toolchain import elf

_HASH_UNIT = "hash_unit"
_COMMON_ARCHIVES = ("obj/common/plain.a", "obj/common/hashing.a")  # of mk/directory.mk
_OUR_HASHES = ("fips202", "sha2", "keccakf1600", "crypto_hashblocks_sha512")


def kernels(image: Path) -> tuple[str, ...]:
    """Each as flavour/stem. A kernel is a file of assembly, or a fused one in C on top of such.

    The files of --common are among them, as common/name, and so is a hash unit's driver.
    """
    ours = (f"{source.parent.name}/{source.stem}" for source in _linked(image))
    given = (f"{common.NAME}/{s.name}" for s in _shared(image) if s.is_relative_to(COMMON_LINK))
    return tuple(sorted([*ours, *given]))


def _shared(image: Path) -> list[Path]:
    """With --common, the sources of pqm4's shared functions that were linked, theirs or ours."""
    members = objects_of(image.parent.parent / _COMMON_ARCHIVES[image.stem.endswith("_hashing")])
    if not members:
        return []
    symbols = elf.defined_in(image).difference(*map(elf.defined_in, objects_of(image).values()))
    givers: dict[str, Path] = {}
    for source, path in members.items():
        for symbol in sorted(symbols & elf.defined_in(path)):
            first = givers.setdefault(symbol, source)  # assembly, before the C of its name
            if first.stem != source.stem:
                raise Refused(
                    f"{first.name} and {source.name} both define {symbol}; with --common, a file "
                    "replaces only the one of its name, so rename it or remove one"
                )
    return [*dict.fromkeys(givers.values())]


def _linked(image: Path) -> list[Path]:
    symbols = elf.defined_in(image)
    return [
        source
        for source, path in _in_flavours(image).items()
        if (source.suffix == ".S" or source.stem.startswith((FUSED, _HASH_UNIT)))
        and symbols & elf.defined_in(path)
    ]


def _in_flavours(image: Path) -> dict[Path, Path]:
    found = objects_of(image).items()
    patterns: tuple[str, ...] = (f"{TREE_LINK}/common/*/*/*", f"{TREE_LINK}/common/pqm4/aes/*/*")
    patterns += (
        f"{TREE_LINK}/common/hashes/*/*/*",
        f"{HASHES_LINK}/*/*/*",
        f"{HASHES_LINK}/*/{FUSED}*",
    )
    return {source: path for source, path in found if any(map(source.match, patterns))}


def require_kernels(image: Path, scheme: Entry, config: Config) -> None:
    if isinstance(scheme, Scheme):
        _require_well_named(image, scheme)
    if config.common:
        _require_given(image)
    if config.opt == "ram" and not any(source.suffix == ".S" for source in _linked(image)):
        raise NoEffect("-o ram would change nothing, as it links no kernel; use -o speed")
    if config.opt == "looped" and all(s.parent.name != "looped" for s in _linked(image)):
        raise NoEffect("-o looped would change nothing, as it links no looped kernel; use -o speed")


def require_used(image: Path, folder: Path) -> None:
    """Each kernel that was compiled from a hash's folder must have a caller, or be a fused one."""
    prefixes = (f"{HASHES_LINK}/{folder.name}", f"{TREE_LINK}/common/hashes/{folder.name}")
    own = {
        folder / source.relative_to(prefix): path
        for source, path in objects_of(image).items()
        for prefix in prefixes
        if source.is_relative_to(prefix)
    }
    called = set().union(*map(elf.undefined_in, own.values()))
    for source, path in own.items():
        defined = elf.defined_in(path)
        is_root = any(name == f"hbs_{folder.name}" for name in defined) or source.parent == folder
        if source.stem.startswith(FUSED):
            if f"hbs_{source.stem}" not in defined:
                raise UsageError(
                    f"nothing would link {shown(source)}; define hbs_{source.stem} in it"
                )
        elif not is_root and not defined & called:
            others = (p for p in folder.glob("*/*.[cS]") if p not in own and p.stem != source.stem)
            text = b"".join(other.read_bytes() for other in others)  # their callers may be there
            if not any(name.encode() in text for name in defined):
                raise UsageError(
                    f"nothing links {shown(source)}; give a kernel the name and the symbols of the "
                    "file in portable/ that it replaces, or of a fused one, such as "
                    f"{FUSED}lms_{folder.name}"
                )


def _require_given(image: Path) -> None:
    """A scheme that needs no shared hash at all is the same in every build, and is let pass."""
    shared = _shared(image)
    ours = [source.name for source in shared if source.stem in _OUR_HASHES]
    if ours and not any(source.is_relative_to(COMMON_LINK) for source in shared):
        raise NoEffect(
            f"--common would change nothing, as it links hbsm4's {ours[0]} and no file of yours; "
            "give files with pqm4's names, or leave it out"
        )


def _require_well_named(image: Path, scheme: Scheme) -> None:
    """Make finds a fused kernel by its file's name, and would pass over any other in silence."""
    wanted, objects = scheme.binding.kernel, _in_flavours(image)
    pairs = ((family, hash_) for family in families.every() for hash_ in hashes.HASHES.values())
    known = {kernel for family, hash_ in pairs for kernel in family.kernels(hash_)}
    known |= {listed.binding.kernel or "" for listed in listed_schemes().values()}
    strays = [
        path
        for path in (paths.TREE / "common/hash").rglob(f"{FUSED}*.[csS]")
        if path.stem not in known or path.suffix == ".s" or path.parent.name == "hash"
    ]
    if (
        wanted
        and not scheme.binding.hash_folder
        and all(source.stem != wanted for source in objects)
    ):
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
