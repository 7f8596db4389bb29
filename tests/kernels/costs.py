"""Prints the tables of cycles in docs/design/kernels.md. It measures, and so is no test."""

import random

from hbsm4 import catalog
from hbsm4.catalog import hashes
from hbsm4.toolchain import find_compiler, make
from support.kernels import COMMON, Fused, Kernel

# A column's title, processor, compiler flag and flavours.
BUILDS = {
    "M4": ("cortex-m4", "-O3", make.flavours("m4", "speed")),
    "M3": ("cortex-m3", "-O3", make.flavours("m3", "speed")),
    "M0+": ("cortex-m0", "-O3", make.flavours("m0plus", "speed")),
    "`portable`": ("cortex-m4", "-O3", ["portable"]),
    "`small`": ("cortex-m4", "-Os", make.flavours("m4", "size")),
}
LOOPED = ("cortex-m4", "-O3", make.flavours("m4", "looped"))
HIGH_MHZ = 168
LARGEST_ARGUMENT = 512
SHA256_BLOCK_BYTES = 64
LENGTHS = (3, 3, 4)
"""Of the calls that show what one more costs. The first warms the caches."""


def image(build, scheme=None, **options):
    """Every hash of the build, and the fused kernels of a scheme's family. All would not fit."""
    cpu, flag, flavours = build
    family = scheme.binding.kernel.split("_")[1] if scheme else "none"
    sources = [
        source
        for source in make.sources(["hash", *(f"hashes/{n}" for n in hashes.folders())], flavours)
        if "fused_" not in str(source) or f"fused_{family}" in str(source)
    ]
    return Kernel(*sources, cpu=cpu, flags=[flag], **options)


def cycles(kernel, function, pointers, *numbers):
    buffers = [kernel.put(bytes(LARGEST_ARGUMENT)) for _ in range(pointers)]
    return kernel.call(function, *buffers, *numbers).cycles


def one_more(kernel, function, pointers):
    _, shorter, longer = (cycles(kernel, function, pointers, count) for count in LENGTHS)
    return longer - shorter


def one_block(kernel, function, pointers):
    return cycles(kernel, function, pointers, SHA256_BLOCK_BYTES)


PRIMITIVES = {
    "SHA-256, one more block": (one_more, "sha256_blocks", 2),
    "SHA-256, a block through the compact `absorb`": (one_block, "sha256_compact_absorb", 2),
    "SHA-512, one more block": (one_more, "sha512_blocks", 2),
    "Keccak-f[1600]": (cycles, "keccak1600_permute", 1),
    "Keccak-p[800, 22]": (cycles, "keccak800r22_permute", 1),
    "Keccak-p[800, 12]": (cycles, "keccak800r12_permute", 1),
    "Gimli": (cycles, "gimli_permute", 1),
    "ChaCha12, a block of key stream": (cycles, "chacha12_stream", 3),
    "SPHINCS-256, one more step": (one_more, "sphincs256_chain", 2),
    "SPHINCS-256, a node": (cycles, "sphincs256_node", 4),
}


def primitive_rows():
    for title, (measure, function, pointers) in PRIMITIVES.items():
        yield (
            title,
            *(
                measure(each, f"hbs_kernel_{function}", pointers)
                for each in map(image, BUILDS.values())
            ),
        )


def opened(kernel, scheme):
    fused = Fused(kernel, f"hbs_{scheme.binding.kernel}", LARGEST_ARGUMENT)
    fused.open(random.Random(0).randbytes(scheme.n), misalign=0)
    return fused


def step(kernel, scheme):
    """The hash calls and the cycles that one more step adds to a chain."""
    fused, calls = opened(kernel, scheme), []
    for steps in LENGTHS:
        fused.chain(bytes(scheme.n), 0, 0, steps)
        calls.append(fused.last)
    return calls[2].hash_calls - calls[1].hash_calls, calls[2].cycles - calls[1].cycles


def node(kernel, scheme):
    fused = opened(kernel, scheme)
    if not fused.members["node"]:
        return ""
    fused.node(bytes(scheme.n), bytes(scheme.n), 1, 1)
    return fused.last.cycles


def kernels(*flavours):
    """The name of each fused kernel that one of the flavours has, and a scheme that uses it."""
    names = [*catalog.directories(), "lms-sha256_192-h5-w4", "lms-shake256_192-h5-w4"]
    names += ["lms-ascon-h5-w4", "xmss-ascon-h5", "xmss-ascon-h5-simple", "slh-dsa-ascon-128s"]
    schemes = {scheme.binding.kernel: scheme for scheme in map(catalog.parse, names)}
    stems = {path.stem for name in flavours for path in COMMON.glob(f"hash*/**/{name}/fused_*")}
    return {f"`{stem.removeprefix('fused_')}`": schemes[stem] for stem in sorted(stems)}


def fused_rows():
    for name, scheme in kernels("armv7m").items():
        m4 = image(BUILDS["M4"], scheme)
        on_m3 = step(image(BUILDS["M3"], scheme), scheme)[1]
        on_m0 = step(image(BUILDS["M0+"], scheme), scheme)[1] if name in kernels("armv6m") else ""
        yield name, *step(m4, scheme), on_m3, on_m0, node(m4, scheme)


def high_clock_rows():
    def images(scheme=None):
        return (image(build, scheme, mhz=HIGH_MHZ) for build in (BUILDS["M4"], LOOPED))

    yield "SHA-256", *(one_more(each, "hbs_kernel_sha256_blocks", 2) for each in images())
    for name, scheme in kernels("looped").items():
        yield name, *(step(each, scheme)[1] for each in images(scheme))


def print_table(titles, rows):
    print("|", " | ".join(titles), "|")
    print("|---|" + "--:|" * (len(titles) - 1))
    for row in rows:
        print("|", " | ".join(f"{x:,}" if isinstance(x, int) else x for x in row), "|")
    print()


if __name__ == "__main__":
    print(f"Simulated cycles, with {find_compiler().name} for the C.\n")
    print_table(["Function", *BUILDS], primitive_rows())
    titles = ["Kernel", "Hashes in a step", "Step", "Step on the M3", "Step on the M0+", "Node"]
    print_table(titles, fused_rows())
    titles = [f"One more block or step at {HIGH_MHZ} MHz", "Unrolled", "Looped"]
    print_table(titles, high_clock_rows())
