"""The C runtime through ctypes. The structures mirror runtime/cpu.h and runtime/machine.h."""

import ctypes
import functools
import importlib.util
import sys
from ctypes import POINTER, Structure, c_char_p, c_uint16, c_uint32, c_uint64, c_void_p
from enum import IntEnum, IntFlag
from pathlib import Path
from typing import Any

from hbsm4.errors import UsageError
from hbsm4.paths import cache_dir
from hbsm4.toolchain import hostcc

RUNTIME = Path(__file__).parent / "runtime"
SP, LR, PC, NO_REGISTER = 13, 14, 15, 16
MEMORY_OFFSET = 1 << 16
MAX_BANKS, MEMORY_CCM = 4, 10
MAX_FRAMES = 1 << 20
RECENT, FORCED = 1500, 1 << 8
Serve = ctypes.CFUNCTYPE(None, ctypes.c_int)


class Event(IntEnum):
    NONE = 0
    DEADLINE = 1
    NO_STEP = 2
    WATCH = 3
    TRAP = 4
    UNALIGNED = 5
    BAD_ADDRESS = 6
    STACK_OVERFLOW = 7
    FPU_OFF = 8
    ARM_STATE = 9
    UNICORN_ERROR = 10
    OTHER_MODE = 11
    REWRITTEN = 12
    ENTERED = 13
    RETURNED = 14
    STOPPED = 15


class Special(IntEnum):
    """The registers that Unicorn keeps for both engines."""

    PRIMASK = 0
    FAULTMASK = 1
    BASEPRI = 2
    FPSCR = 3


class Arrival(IntEnum):
    ARRIVED = 0
    JUMP_REPORTED = 1
    JUMP_PENDING = 2


class Link(IntEnum):
    JUMP = 0
    CALL = 1
    LOCAL = 2
    INTERRUPT = 3
    INDIRECT = 4


class Observed(IntFlag):
    """What translated code has to report to the runtime as it runs."""

    WAITS = 1
    INSTRUCTIONS = 2
    TAINT = 4


def fields(*groups: tuple[Any, str]) -> list[tuple[str, Any]]:
    return [(name, kind) for kind, names in groups for name in names.split()]


class UnitState(Structure):
    _fields_ = fields(
        (c_void_p, "translation"),
        (POINTER(c_uint32), "links"),
        (c_char_p, "code"),
        (c_uint32, "base code_bytes"),
        (c_uint16, "hashing uses_fpu"),
        (c_uint64, "heat"),
    )


class Node(Structure):
    _fields_ = fields(
        (c_uint32, "parent unit first_child next_sibling return_to sp"), (c_uint64, "cycles calls")
    )


class Frame(Structure):
    _fields_ = fields((c_uint32, "link origin return_to unit"))


class Tally(Structure):
    _fields_ = fields(
        (c_uint64, "runs skips jumps landings parted slow crowded saved unaligned waits")
    )


class State(Structure):
    _fields_ = fields(
        (c_uint32 * 16, "r"),
        (c_uint32 * 32, "s"),
        (c_uint32, "n z c v q ge branch_from exit lowest_sp stack_limit fpu_active"),
        (c_uint32, "traps_unaligned last_memory code_bus uses_ccm"),
        (c_uint32 * 2, "flash ram ccm"),
        (c_uint32 * 2 * MAX_BANKS, "banks"),
        (c_uint32 * MAX_BANKS, "bank_memory"),
        (c_uint32 * 2, "plain_flash"),
        (c_uint32, "unaligned_cycles odd_word_cycles skipped_cycles crowded_cycles"),
        (c_uint64, "hash_calls"),
        (c_void_p, "ran touched notes"),
        (c_uint64, "cycles deadline hashing_cycles unit_since trace interpreted patience"),
        (c_uint64, "systick_zero"),
        (c_void_p, "steps unit_of"),
        (POINTER(UnitState), "units"),
        (c_void_p, "tallies nodes taint"),
        (c_uint32, "node node_count node_limit unit arrival return_to"),
        (c_uint32, "event event_pc event_address fpu_enabled observed tracing exception"),
        (c_uint32, "wait_states line_shift code_lines data_lines ram_fetch_cycles"),
        (c_uint32, "bus_address bus_size bus_writes bus_value"),
        (Serve, "serve"),
        (c_void_p, "frames"),
        (c_uint32, "depth link guarded_depth guarded_levels"),
        (c_void_p, "sightings recent"),
        (c_uint32, "serial stop_serial noted forced_it"),
    )


def cache() -> Path:
    return cache_dir("simulator")


@functools.cache
def library() -> ctypes.CDLL:
    """The runtime, compiled on first use against the library in the unicorn package."""
    package = importlib.util.find_spec("unicorn")
    if package is None or package.origin is None:
        raise UsageError("the simulator needs the unicorn package; run 'pip install unicorn'")
    unicorn = Path(package.origin).parent
    shared = next(path for path in (unicorn / "lib").iterdir() if path.suffix != ".a")
    ctypes.CDLL(str(shared), ctypes.RTLD_GLOBAL)
    flags = ["-O2", "-fno-semantic-interposition", f"-I{unicorn / 'include'}"]
    flags += ["-undefined", "dynamic_lookup"] if sys.platform == "darwin" else []
    return ctypes.CDLL(str(hostcc.cached_library(cache(), flags, sorted(RUNTIME.glob("*.c")))))
