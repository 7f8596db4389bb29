"""What the host needs to know of a linked image."""

import hashlib
import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

INPUTS_SYMBOL = "hal_inputs"
"""Where ldscripts/sections.ld leaves the rest of flash to the host."""
_TAG_SYMBOL = "hal_run_tag"

_ARCHIVE_MAGIC_BYTES, _MEMBER_HEADER_BYTES, _MEMBER_SIZE_FIELD = 8, 60, slice(48, 58)  # ar(5)


class SectionSizes(NamedTuple):
    """As binutils' size counts them."""

    text: int
    data: int
    bss: int


@dataclass(frozen=True)
class Footprint:
    code_bytes: int
    """Flash: code, constants and the initial values of data."""
    static_bytes: int
    """RAM, without the stack."""


def footprint(path: Path) -> Footprint:
    with path.open("rb") as file:
        used = [s for s in ELFFile(file).iter_sections() if s["sh_flags"] & SH_FLAGS.SHF_ALLOC]
    # Flags do not tell: code in RAM is not writable, and the constructors' table in flash is.
    in_ram = [s for s in used if s.name in (".data", ".bss")]
    return Footprint(
        code_bytes=sum(s["sh_size"] for s in used if s["sh_type"] != "SHT_NOBITS"),
        static_bytes=sum(s["sh_size"] for s in in_ram),
    )


def _members(archive: bytes) -> Iterator[bytes]:
    place = _ARCHIVE_MAGIC_BYTES
    while place < len(archive):
        start = place + _MEMBER_HEADER_BYTES
        size = int(archive[place:start][_MEMBER_SIZE_FIELD])
        yield archive[start : start + size]
        place = start + size + size % 2


def archive_sizes(path: Path) -> SectionSizes:
    """The totals of a static library's objects."""
    totals = dict.fromkeys(SectionSizes._fields, 0)
    for member in _members(path.read_bytes()):
        if member.startswith(b"\x7fELF"):
            for section in ELFFile(io.BytesIO(member)).iter_sections():
                flags = section["sh_flags"]
                if flags & SH_FLAGS.SHF_ALLOC:
                    in_ram = "bss" if section["sh_type"] == "SHT_NOBITS" else "data"
                    totals[in_ram if flags & SH_FLAGS.SHF_WRITE else "text"] += section["sh_size"]
    return SectionSizes(**totals)


def symbols(path: Path) -> dict[str, int]:
    return dict(_symbols(path.read_bytes()))


def defined_in(path: Path) -> frozenset[str]:
    """The global symbols that an object or an image defines, but for weak ones."""
    return _defined(path.read_bytes())


def undefined_in(path: Path) -> set[str]:
    table = _table(path.read_bytes())
    return (
        {s.name for s in table.iter_symbols() if s["st_shndx"] == "SHN_UNDEF"} if table else set()
    )


def _table(content: bytes) -> SymbolTableSection | None:
    table = ELFFile(io.BytesIO(content)).get_section_by_name(".symtab")
    return table if isinstance(table, SymbolTableSection) else None


@lru_cache(maxsize=8)
def _symbols(content: bytes) -> dict[str, int]:
    table = _table(content)
    return {symbol.name: symbol["st_value"] for symbol in table.iter_symbols()} if table else {}


@lru_cache(maxsize=256)
def _defined(content: bytes) -> frozenset[str]:
    table = _table(content)
    if table is None:
        return frozenset()
    found = map(table.get_symbol, range(table["sh_info"], table.num_symbols()))  # past the locals
    return frozenset(
        symbol.name
        for symbol in found
        if symbol["st_shndx"] != "SHN_UNDEF" and symbol["st_info"]["bind"] == "STB_GLOBAL"
    )


def image_digest(path: Path) -> str:
    """The SHA-256 of the contents of flash: of the .bin file, which has no paths and no symbols."""
    return hashlib.sha256(flash_image(path)).hexdigest()


def input_capacity(path: Path) -> int:
    """The bytes of flash that are left for inputs."""
    known = symbols(path)
    return known[f"{INPUTS_SYMBOL}_end"] - known[INPUTS_SYMBOL]


def flash_image(path: Path, inputs: bytes = b"", tag: bytes = b"") -> bytes:
    """The contents of flash from its first address: the image, with the inputs behind it."""
    with path.open("rb") as file:
        elf = ELFFile(file)
        start = next(s["sh_addr"] for s in elf.iter_sections() if s.name == ".vectors")
        pieces = [(s["p_paddr"], s.data()) for s in elf.iter_segments("PT_LOAD")]
    known = symbols(path)
    pieces += [(known[_TAG_SYMBOL], tag), (known[INPUTS_SYMBOL], inputs)]
    image = bytearray()
    for address, data in pieces:
        # A linker may load the file's own headers in front of the first section.
        offset, data = max(address - start, 0), data[max(start - address, 0) :]
        if data:
            image += bytes(max(offset - len(image), 0))
            image[offset : offset + len(data)] = data
    return bytes(image)
