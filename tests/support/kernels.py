"""Builds kernels into a tiny image and calls them in the simulator, as the library would."""

import atexit
import functools
import random
import shutil
import struct
import tempfile
from pathlib import Path

from hbsm4.paths import TREE
from hbsm4.simulator import Machine
from support import cross

COMMON = TREE / "common"
PARTS = {"cortex-m4": "stm32f407", "cortex-m3": "stm32l100", "cortex-m0": "stm32g071"}
LEAST_CPU = {"armv6m": "cortex-m0", "armv7m": "cortex-m3", "small": "cortex-m3"}
LEAST_CPU |= dict.fromkeys(["armv7em", "looped", "fpu"], "cortex-m4")
"""That a flavour runs on."""
GUARD = bytes(range(0xA0, 0xB0))
FUSED_AT, SET_BYTES = 12, 52  # of an hbs_set on Arm

# zig's run-time library is one object of 200 KB, and these images leave nothing out. So Clang is
# made to call memcpy and its kin by their C names, and gets the HAL's.
WITHOUT_ZIGS_LIBRARY = ["-nostdlib", "-meabi", "gnu", "-fno-builtin", COMMON / "hal/memory.c"]

LINKER_SCRIPT = """
SECTIONS {
    .text 0x08000000 : { *(.text*) *(.rodata*) *(.ramfunc*) }
    .data 0x20000000 : { *(.data*) *(.bss*) }
    /DISCARD/ : { *(.ARM.exidx*) }
}
"""


@functools.cache
def build(sources, cpu="cortex-m4", flags=()):
    """The image of these files, given by their paths under common/."""
    folder = Path(tempfile.mkdtemp(prefix="kernel-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    # Without -g, zig strips the symbols from an image that is built with -Os.
    flags = ["-O2", "-g", "-std=c99", f"-I{COMMON}", f"-I{COMMON / 'include'}", *flags]
    files = [COMMON / source for source in sources]
    if cross.chosen() == "clang":
        flags += WITHOUT_ZIGS_LIBRARY
    core = cpu.removeprefix("cortex-")
    return cross.link(folder / "kernel.elf", LINKER_SCRIPT, *flags, *files, core=core)


class Kernel:
    """An image in a machine. Every call checks that it keeps the callee-saved registers."""

    def __init__(self, *sources, cpu="cortex-m4", flags=(), **machine_options):
        self.elf = build(sources, cpu, tuple(flags))
        self.machine = Machine(self.elf, PARTS[cpu], **machine_options)
        self.read, self.write = self.machine.read, self.machine.write
        self.saved = [f"r{number}" for number in range(4, 12)]
        if self.machine.cpu.state.fpu_enabled:
            self.saved += [f"s{number}" for number in range(16, 32)]
        self.random = random.Random(0)

    def put(self, data, misalign=0):
        """The address of fresh RAM with this content, `misalign` bytes past a multiple of 8."""
        return self.machine.allocate(bytes(misalign) + bytes(data)) + misalign

    def word(self, place, index=0):
        address = self.machine.address_of(place) + 4 * index
        return int.from_bytes(self.read(address, 4), "little")

    def call(self, function, *arguments, trace=False):
        before = {name: self.random.getrandbits(32) for name in self.saved}
        for name, value in before.items():
            self.machine.registers[name] = value
        call = self.machine.call(function, *arguments, max_cycles=10**8, trace=trace)
        changed = [name for name in before if self.machine.registers[name] != before[name]]
        assert not changed, f"{call.function} changed {', '.join(changed)}"
        return call


class Buffer:
    """Reusable RAM at any alignment, which notices a write outside its content."""

    def __init__(self, kernel, capacity):
        self.kernel = kernel
        self.start = kernel.put(capacity + 8 + 2 * len(GUARD))
        self.address, self.size = self.start, 0

    def fill(self, data, misalign=0):
        self.kernel.write(self.start + misalign, GUARD + data + GUARD)
        self.address, self.size = self.start + misalign + len(GUARD), len(data)
        return self.address

    def content(self):
        whole = self.kernel.read(self.address - len(GUARD), self.size + 2 * len(GUARD))
        assert whole.startswith(GUARD) and whole.endswith(GUARD), "a write outside the buffer"
        return whole[len(GUARD) : -len(GUARD)]


class Hash:
    """An hbs_hash in a kernel's image. `last` is the cost of the last absorb."""

    def __init__(self, kernel, symbol, capacity=2048):
        self.kernel = kernel
        self.init, self.absorb, self.finish, self.size = (kernel.word(symbol, i) for i in range(4))
        self.state, self.data = Buffer(kernel, self.size), Buffer(kernel, capacity)

    def digest(self, pieces, length, misalign=0):
        state = self.state.fill(self.kernel.random.randbytes(self.size))
        self.kernel.call(self.init, state)
        for piece in pieces:
            address = self.data.fill(piece, misalign)
            self.last = self.kernel.call(self.absorb, state, address, len(piece))
        self.kernel.call(self.finish, state, self.data.fill(bytes(length), misalign), length)
        self.state.content()
        return self.data.content()


class Fused:
    """An hbs_fused in a kernel's image (common/hash/fused.h). `last` is the last call's cost."""

    MEMBERS = ("open_tree", "open_leaf", "chain", "node", "chains", "open_key")
    MAX_N = 64

    def __init__(self, kernel, symbol, prepared_bytes):
        self.kernel = kernel
        self.members = {name: kernel.word(symbol, i) for i, name in enumerate(self.MEMBERS)}
        self.seed, self.out, self.left, self.right = (Buffer(kernel, self.MAX_N) for _ in range(4))
        self.prepared = Buffer(kernel, prepared_bytes)
        self.prepared.fill(kernel.random.randbytes(prepared_bytes))
        self.place = kernel.put(7 * 4)
        self.trace = False

    def _call(self, member, *arguments):
        if self.members[member]:
            function = self.members[member]
            self.last = self.kernel.call(function, self.place, *arguments, trace=self.trace)
            self.prepared.content()

    def open(self, seed, layer=0, tree=0, type=0, leaf=0, misalign=1):
        pointers = self.seed.fill(seed, misalign), self.prepared.address
        words = (*pointers, layer, tree >> 32, tree & 0xFFFFFFFF, type, leaf)
        self.kernel.write(self.place, struct.pack("<7I", *words))
        self._call("open_key")
        self._call("open_tree")
        self._call("open_leaf")

    def move(self, type, leaf, open_leaf=False):
        """Changes type and leaf, and tells the kernel only if asked to."""
        self.kernel.write(self.place + 5 * 4, struct.pack("<2I", type, leaf))
        if open_leaf:
            self._call("open_leaf")

    def chain(self, value, chain, first, steps, misalign=0):
        self._call("chain", self.out.fill(value, misalign), chain, first, steps)
        return self.out.content()

    def node(self, left, right, height, index, misalign=0, into="out"):
        """`into` may be "left" or "right", to have the parent replace a child."""
        self.out.fill(bytes(len(left)), misalign)
        children = self.left.fill(left, misalign), self.right.fill(right, misalign)
        out = getattr(self, into)
        self._call("node", out.address, *children, height, index)
        return out.content()
