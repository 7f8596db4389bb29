"""Builds the C library for the host, once for each state of its sources, and loads it."""

import ctypes as c
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from hbsm4 import paths
from hbsm4.catalog import Scheme, hashes
from hbsm4.catalog.hashes import Hash
from hbsm4.catalog.header import symbols
from hbsm4.errors import Error, UsageError
from hbsm4.native import digests, extensions, types
from hbsm4.native.types import Status
from hbsm4.toolchain import hostcc, make

COMMON = paths.TREE / "common"
INCLUDES = (f"-I{COMMON / 'include'}", f"-I{COMMON}")
FLAGS = ("-std=c99", "-O2", "-fno-semantic-interposition", "-DHBS_LANES=1")
FLAVOURS = ("host", "portable")
FIRMWARE_ONLY = ("hal", "store", "pqm4", "link", "baselines")

_P, _SIZE, _U64 = c.c_void_p, c.c_size_t, c.c_uint64
_PROTOTYPES = {
    "hbs_verify_begin": (Status, _P, _P, _P, _SIZE, _P, _P),
    "hbs_verify_update": (None, _P, _P, _SIZE),
    "hbs_verify_finish": (Status, _P, _P),
    "hbs_verify": (Status, _P, _SIZE, _P, _SIZE, _P, _SIZE, _P, _SIZE),
    "hbsm4_drop_context": (None, _P),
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
    folders = {path.parent.name for path in COMMON.glob("*/*.c")}.difference(FIRMWARE_ONLY)
    folders |= {str(folder.relative_to(COMMON)) for folder in hashes.OUR_FOLDERS.iterdir()}
    return make.sources(sorted(folders), flavours)


def _built(files: Sequence[Path], libraries: Sequence[str] = ()) -> c.CDLL:
    """Every failure is a UsageError, so that none can pass for a verdict on a signature."""
    try:
        folder = paths.cache_dir("native")
        return c.CDLL(str(hostcc.cached_library(folder, [*FLAGS, *INCLUDES], files, libraries)))
    except OSError as error:
        if libraries:
            raise UsageError(
                f"the hash's C is not whole: {str(error).partition(': ')[2]}; portable/ needs each "
                "of its kernels"
            ) from None
        raise UsageError(
            f"cannot use the cached C library: {error}; delete it, or set HBSM4_CACHE to a folder "
            "where programs may be written and run"
        ) from None
    except UsageError:
        raise
    except Error as error:
        cure = "correct the hash's C" if libraries else "set HOST_CC to a working C compiler"
        raise UsageError(f"{cure}; {str(error).strip()}") from None


def _carried(path: Path) -> c.CDLL:
    try:
        if hostcc.is_whole(path):
            return c.CDLL(str(path))
        cause = "it is damaged"
    except OSError as error:
        cause = str(error)
    raise UsageError(f"cannot use the C library {path} ({cause}); install hbsm4 again, from source")


@cache
def load() -> c.CDLL:
    """A wheel carries it beside this file."""
    here = Path(__file__).parent
    carried = next(here.glob("*.so"), None)
    library = _carried(carried) if carried else _built([*sources(), *sorted(here.glob("*.c"))])
    for name, (result, *arguments) in _PROTOTYPES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    extensions.restrict(library)
    return library


@cache
def with_hash(hash_: Hash) -> c.CDLL:
    """The library. For a user's hash it is one more, which is held to its known answers."""
    if hash_.folder is None or not hash_.is_users:
        return load()
    library = _built(
        make.sources_at(hash_.folder, f"FLAVOURS={' '.join(FLAVOURS)}"), [load()._name]
    )
    digests.require_answers(library, hash_)
    return library


def address(symbol: str, library: c.CDLL | None = None) -> int:
    """A user's hash need not link the library, so its symbols are sought there too."""
    return c.addressof(
        c.c_char.in_dll(library if library and hasattr(library, symbol) else load(), symbol)
    )


def c_set(scheme: Scheme) -> types.Set:
    """The scheme's hbs_set, with the host's fused kernel if there is one."""
    is_folder = scheme.binding.hash_folder is not None
    return _set_in(with_hash(hashes.hash_named(scheme.hash)) if is_folder else load(), scheme)


@cache
def _set_in(library: c.CDLL, scheme: Scheme) -> types.Set:
    pointers = {member: address(symbol, library) for member, symbol in symbols(scheme).items()}
    kernel = f"hbs_{scheme.binding.kernel}"
    if hasattr(library, kernel):
        pointers["fused"] = address(kernel, library)
    made = types.Set(**pointers, **scheme.set_members)
    made.named = c.addressof(made)
    return made
