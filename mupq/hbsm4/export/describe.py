"""Compiles sources for Arm, with GCC or Clang, and reads the manifest's facts from the objects."""

import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile

from hbsm4 import paths
from hbsm4.catalog import hashes
from hbsm4.catalog.manifest import COMMON, Source, name_of
from hbsm4.errors import UsageError
from hbsm4.toolchain import find_compiler, hostcc, make
from hbsm4.toolchain.processors import available_processors

# Between them, these take both sides of each #if that decides what a source of an export defines,
# uses or includes. Nothing is optimised, so no call is lost. The least core comes first.
_CONFIGURATIONS = {
    "m3": "-DHBS_HASH_UNIT=1 -DHBS_HARDENED=1",
    "m4": "-D__OPTIMIZE__ -D__OPTIMIZE_SIZE__ -DHBS_ONLY_W=4 -DHBS_MAX_PREPARED_BYTES=0",
}
_FLAGS = "-O0 -g0 -DHBS_NAMED_SETS_ONLY=1"

_FIRMWARE_ONLY = ("hal", "pqm4", "baselines")
_FROM_THE_COMPILER = ("__", "memcpy", "memmove", "memset")
_FROM_A_DRIVER = "hbs_hash_unit"
# Of Tag_CPU_arch, in the Addenda to the ABI for the Arm Architecture. Clang records v6S-M as v6-M.
_ARMV6M, _ARMV7EM = (11, 12), 13
_SIZE_T_BYTES = 4


def library() -> dict[Path, Source]:
    """Every source of the library, in every flavour."""
    folders = (folder for folder in COMMON.iterdir() if folder.name not in _FIRMWARE_ONLY)
    return describe([path for folder in folders for path in folder.rglob("*.[cS]")])


def describe(sources: Sequence[Path]) -> dict[Path, Source]:
    compiler, environment = find_compiler(), make.environment()
    # Clang would record its command's processor in an object, whatever .arch says.
    always = _FLAGS + " -mno-default-build-attributes" * compiler.name.startswith("clang")
    commands = [
        [*make.compile_command(core, compiler), *always.split(), *flags.split()]
        for core, flags in _CONFIGURATIONS.items()
    ]

    def described(source: Path) -> Source:
        # Assembly is the same in every configuration, and declares what it needs beyond the least.
        is_m4s = source.parent.name in ("armv7em", "fpu", "looped") and COMMON not in source.parents
        tried = commands if source.suffix != ".S" else commands[1:] if is_m4s else commands[:1]
        each = [_compiled(source, command, environment) for command in tried]
        return each[0]._replace(
            defines=sorted({name for one in each for name in one.defines}),
            uses=sorted({name for one in each for name in one.uses}),
            includes=sorted({name for one in each for name in one.includes}),
        )

    with ThreadPoolExecutor(available_processors()) as pool:
        return dict(zip(sources, pool.map(described, sources), strict=True))


def _compiled(source: Path, command: list[str], environment: dict[str, str]) -> Source:
    with tempfile.TemporaryDirectory() as folder:
        product, rule = Path(folder, "source.o"), Path(folder, "source.d")
        words = ["-MMD", f"-MF{rule}", "-c", str(source), f"-o{product}"]
        run = subprocess.run(
            [*command, *words], cwd=paths.TREE, env=environment, capture_output=True, text=True
        )
        if run.returncode != 0:
            raise UsageError(f"{source} does not compile; correct it:\n{run.stderr.strip()}")
        read = {(paths.TREE / word).resolve() for word in hostcc.prerequisites(rule.read_text())}
        roots = {COMMON, *hashes.folders().values()}
        includes = [str(name_of(path)) for path in read - {source} if roots & {*path.parents}]
        with product.open("rb") as file:
            return _read(ELFFile(file), source)._replace(includes=includes)


def _read(elf: Any, source: Path) -> Source:
    table = elf.get_section_by_name(".symtab")
    shared = [table.get_symbol(i) for i in range(table["sh_info"], table.num_symbols())]
    defined = {symbol.name: symbol for symbol in shared if symbol["st_shndx"] != "SHN_UNDEF"}
    used = (symbol.name for symbol in shared if symbol.name not in {*defined, _FROM_A_DRIVER})
    prepared = None
    if source.stem.startswith("fused_") and (fused := defined.get(f"hbs_{source.stem}")):
        end = fused["st_value"] + fused["st_size"]  # prepared_bytes is the last member
        member = elf.get_section(fused["st_shndx"]).data()[end - _SIZE_T_BYTES : end]
        prepared = int.from_bytes(member, "little")
    return Source(
        defines=list(defined),
        uses=[name for name in used if not name.startswith(_FROM_THE_COMPILER)],
        needs=_needs(elf) if source.suffix == ".S" else (),
        prepared_bytes=prepared,
    )


def _needs(elf: Any) -> list[str]:
    """From the attributes that the directives .arch and .fpu leave."""
    (arm,) = elf.get_section_by_name(".ARM.attributes").iter_subsections("aeabi")
    tags = {tag.tag: tag.value for part in arm.subsubsections for tag in part.attributes}
    has = {
        "armv7m": tags.get("TAG_CPU_ARCH") not in _ARMV6M,
        "dsp": tags.get("TAG_CPU_ARCH") == _ARMV7EM,
        "fpu": tags.get("TAG_FP_ARCH"),
    }
    return [name for name, needed in has.items() if needed]
