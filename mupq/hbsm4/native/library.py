"""Builds the C library for the host, once for each state of its sources, and loads it."""

import ctypes as c
from functools import cache
from pathlib import Path

from hbsm4 import paths
from hbsm4.catalog import Scheme
from hbsm4.catalog.header import symbols
from hbsm4.errors import Error, UsageError
from hbsm4.native import extensions, types
from hbsm4.native.types import Status
from hbsm4.toolchain import hostcc, make

COMMON = paths.TREE / "common"
INCLUDES = (f"-I{COMMON / 'include'}", f"-I{COMMON}")
FLAGS = ("-std=c99", "-O2", "-fno-semantic-interposition", "-DHBS_LANES=1")
FLAVOURS = ("host", "portable")
FIRMWARE_ONLY = ("hal", "store", "pqm4", "link")

_P, _SIZE, _U64 = c.c_void_p, c.c_size_t, c.c_uint64
_PROTOTYPES = {
    "hbs_verify_begin": (Status, _P, _P, _P, _SIZE, _P, _P),
    "hbs_verify_update": (None, _P, _P, _SIZE),
    "hbs_verify_finish": (Status, _P, _P),
    "hbs_verify": (Status, _P, _SIZE, _P, _SIZE, _P, _SIZE, _P, _SIZE),
    "hbs_sizes_of": (types.Sizes, _P),
    "hbs_keygen": (Status, _P, _P, _P),
    "hbs_keygen_from_seed": (Status, _P, _P, _P, _P),
    "hbs_sign": (Status, _P, _P, _P, _P, _P),
    "hbs_sign_stream": (Status, _P, _P, _P, _P, _P),
    "hbs_key_range": (Status, _P, _P, _P, _P),
    "hbs_key_narrow": (Status, _P, _P, _U64, _U64),
    "hbs_key_core_bytes": (_SIZE, _P),
    "hbs_key_seed": (Status, _P, _P, _P),
    "hbs_node_from_seed": (Status, _P, _P, _P, _P),
    "hbs_node_from_children": (Status, _P, _P, _P, _P, _P, _P),
}


def sources(flavours: tuple[str, ...] = FLAVOURS) -> list[Path]:
    """Every C file of the library, taking each kernel from the first flavour that has it."""
    folders = (path.parent.name for path in COMMON.glob("*/*.c"))
    return make.sources(sorted(set(folders).difference(FIRMWARE_ONLY)), flavours)


def _build() -> Path:
    files = [*sources(), Path(__file__).with_name("counting.c")]
    return hostcc.cached_library(paths.cache_dir("native"), [*FLAGS, *INCLUDES], files)


@cache
def load() -> c.CDLL:
    """Every failure is a UsageError, so that none can pass for a verdict on a signature."""
    try:
        library = c.CDLL(str(_build()))
    except OSError as error:
        raise UsageError(
            f"cannot use the cached C library: {error}; delete it, or set HBSM4_CACHE to a folder "
            "where programs may be written and run"
        ) from None
    except UsageError:
        raise
    except Error as error:
        raise UsageError(f"set HOST_CC to a working C compiler; {str(error).strip()}") from None
    for name, (result, *arguments) in _PROTOTYPES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    extensions.restrict(library)
    return library


def address(symbol: str) -> int:
    return c.addressof(c.c_char.in_dll(load(), symbol))


@cache
def c_set(scheme: Scheme) -> types.Set:
    """The scheme's hbs_set, with the host's fused kernel if there is one."""
    pointers = {member: address(symbol) for member, symbol in symbols(scheme).items()}
    kernel = f"hbs_{scheme.binding.kernel}"
    if hasattr(load(), kernel):
        pointers["fused"] = address(kernel)
    made = types.Set(**pointers, **scheme.set_members)
    made.named = c.addressof(made)
    return made
