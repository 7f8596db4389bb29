"""SHA-256 for flash with wait states: two loops, and callers that fit in the cache beside them.

The STM32F407's instruction cache holds 1 KB and drops the line that was used longest ago. So the
loops stay in it only while the code between two compressions takes no more than the rest.
"""

from collections.abc import Callable
from functools import partial

from asmgen.assembler import Assembler
from asmgen.sha2.looped import blocks, lms, loops, slhdsa, xmss, xmss_seeded

FILES: dict[str, Callable[[], Assembler]] = {
    "hash/looped/sha256_loops.S": loops.kernel,
    "hash/looped/sha256_blocks.S": blocks.kernel,
} | {
    f"hash/looped/fused_{name}.S": partial(generate, name, n)
    for name, generate, n in [
        ("lms_sha256", lms.kernel, 32),
        ("lms_sha256_192", lms.kernel, 24),
        ("slhdsa_sha2_128", slhdsa.kernel, 16),
        ("slhdsa_sha2_192", slhdsa.kernel, 24),
        ("slhdsa_sha2_256", slhdsa.kernel, 32),
        ("xmss_sha256", xmss.kernel, 32),
        ("xmss_sha256_192", xmss_seeded.truncated, 24),
        ("xmss_simple_sha256", xmss_seeded.simple, 32),
    ]
}
